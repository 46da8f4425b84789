/* What the readers of the formats share. Each adds what it finds to the umx_binary. */
#ifndef UMX_BINARY_READER_H
#define UMX_BINARY_READER_H

#include "base/list.h"
#include "binary/span.h"
#include "gpus/target.h"

#define UMX_BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define UMX_COMPRESSED_MAGIC "CCOB"
#define UMX_OFFLOAD_MAGIC "\x10\xff\x10\xad"

enum { UMX_MAX_CODE_OBJECTS = 1 << 18, UMX_MAX_ENTRIES = 4096 };

struct umx_stored_bundle {
    umx_bundle shown;
    const char *file; /**< The thin archive's member that holds it, or NULL. */
};

struct umx_stored_code {
    umx_code_object shown;
    struct umx_target_id target, built_for;
};

struct umx_binary {
    struct umx_source source;
    struct umx_stored_bundle *bundles;
    struct umx_stored_code *objects;
    size_t bundle_count, object_count;
    unsigned traits;
    struct umx_strings names, kpack_paths;

    /* Only while it is being read: */
    const char *path;          /**< NULL if it is in memory. */
    const char *member, *file; /**< The archive member and file that are being read. */
    int depth;                 /**< How deeply archives are nested at this point. */
    /** The bytes by which bundles have exceeded the limit on their compression ratio. */
    uint64_t excess;
};

typedef umx_status umx_reader(umx_binary *binary, struct umx_span span);

/** Returns the reader for a file's format, or NULL if the format is unknown. @p start holds the
 *  file's first sizeof UMX_BUNDLE_MAGIC bytes. */
umx_reader *umx_reader_of(const char *start);

/** Reads a span that holds any of the formats.
 *  @param known  Set to whether it starts as one of them does. If not, that is no failure. */
umx_status umx_read_any(umx_binary *binary, struct umx_span span, bool *known);

umx_status umx_read_elf(umx_binary *binary, struct umx_span span);
umx_status umx_read_archive(umx_binary *binary, struct umx_span span);
umx_status umx_read_kpack_archive(umx_binary *binary, struct umx_span span);
umx_status umx_read_kpack_reference(umx_binary *binary, struct umx_span span);

/** Reads a table of LLVM's offload entries, and adds what it shows to the traits. */
umx_status umx_read_entries(umx_binary *binary, struct umx_span span);

/** Reads bundles, plain or compressed, that fill the span. */
umx_status umx_read_bundles(umx_binary *binary, struct umx_span span);

/** Reads offload images that fill the span, as one bundle. */
umx_status umx_read_images(umx_binary *binary, struct umx_span span);

/** Read one bundle, or one series of consecutive images, at the start of the span. They set @p used
 *  to its size. */
umx_status umx_read_bundle(umx_binary *binary, struct umx_span span, uint64_t *used);
umx_status umx_read_image_run(umx_binary *binary, struct umx_span span, uint64_t *used);

/** Counts the zeros at the start of the span. It fails if there are more than any alignment
 *  needs. */
umx_status umx_read_padding(struct umx_span span, uint64_t *zeros);

/** Starts a new bundle at @p span. The code objects that are added next belong to it. */
umx_status umx_add_bundle(umx_binary *binary, umx_container container, struct umx_span span);
umx_bundle *umx_last_bundle(umx_binary *binary);

/** Adds @p code, of which the caller sets the format, version, offset and size. */
umx_status umx_add_code(umx_binary *binary, umx_code_object code, const struct umx_target *target,
                        const struct umx_target *built_for);

/** Reads the header of the code object in @p payload, and adds the code object to the current
 *  bundle.
 *  @param label   The target that its container gives it, or NULL if the container gives none.
 *  @param offset  Its offset from the start of its bundle. */
umx_status umx_read_code(umx_binary *binary, struct umx_span payload,
                         const struct umx_target *label, uint64_t offset);

/** Whether an entry id or a triple is for an AMD GPU. One for NVIDIA is noted in the traits. */
bool umx_sort_triple(umx_binary *binary, const char *triple);

#endif
