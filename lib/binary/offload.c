/* LLVM's OffloadBinary records, which OpenMP and the new offload driver embed. */
#include "base/error.h"
#include "binary/reader.h"

#include <inttypes.h>

enum { HAS_NO_IMAGE = 1, MAX_STRINGS = 256, VALUE_BYTES = 128 };

struct header {
    uint32_t magic, version;
    uint64_t size, entries_offset;
    uint64_t entries; /* The number of entries. In version 1, it is the size of the only entry. */
};

struct entry {
    uint16_t image_kind, offload_kind;
    uint32_t flags;
    uint64_t strings_offset, string_count, image_offset, image_size;
};

struct labels {
    char triple[VALUE_BYTES], arch[VALUE_BYTES];
};

static umx_status read_labels(struct umx_span record, unsigned version, const struct entry *entry,
                              struct labels *labels)
{
    if (entry->string_count > MAX_STRINGS)
        return umx_fail(UMX_ERR_INVALID, "damaged: it claims over %d strings", MAX_STRINGS);
    for (uint64_t i = 0; i < entry->string_count; i++) {
        struct {
            uint64_t key, value, value_size; /* Version 1 has no size. */
        } row = {.value_size = VALUE_BYTES};
        size_t stride = version == 1 ? 16 : sizeof row;
        char key[8];
        UMX_TRY(
            umx_span_read(record, entry->strings_offset + i * stride, &row, stride, "a string"));
        UMX_TRY(umx_span_text(record, row.key, key, sizeof key, "a string"));
        char *value = strcmp(key, "triple") == 0 ? labels->triple
                      : strcmp(key, "arch") == 0 ? labels->arch
                                                 : NULL;
        size_t size = row.value_size < VALUE_BYTES ? row.value_size + 1 : VALUE_BYTES;
        if (value)
            UMX_TRY(umx_span_text(record, row.value, value, size, "a string"));
    }
    return UMX_OK;
}

/* A "run" is a series of consecutive records. They count as one bundle, which is added at the first
 * record that is for an AMD GPU. */
struct run {
    struct umx_span span;
    bool started;
};

static umx_status read_entry(umx_binary *binary, struct run *run, struct umx_span record,
                             unsigned version, uint64_t offset)
{
    struct entry entry;
    struct labels labels = {"", ""};
    struct umx_span image;
    struct umx_target target;
    UMX_TRY(umx_span_read(record, offset, &entry, sizeof entry, "its entry"));
    if (version > 1 && entry.flags & HAS_NO_IMAGE)
        return UMX_OK;
    UMX_TRY(read_labels(record, version, &entry, &labels));
    UMX_TRY(umx_span_part(record, entry.image_offset, entry.image_size, "its image", &image));
    if (!umx_sort_triple(binary, labels.triple))
        return UMX_OK;
    bool labelled = umx_target_parse(labels.arch, &target);
    char start[4];
    UMX_TRY(umx_span_peek(image, start, sizeof start));
    if (!labelled && umx_starts_with(start, "BC")) /* A device library, good for any target. */
        return UMX_OK;
    if (!run->started)
        UMX_TRY(umx_add_bundle(binary, UMX_CONTAINER_OFFLOAD, run->span));
    run->started = true;
    return umx_read_code(binary, image, labelled ? &target : NULL, image.start - run->span.start);
}

static umx_status read_record(umx_binary *binary, struct run *run, struct umx_span span,
                              uint64_t *size)
{
    struct header header;
    UMX_TRY(umx_span_read(span, 0, &header, sizeof header, "its header"));
    if (header.version < 1 || header.version > 2)
        return umx_fail(UMX_ERR_UNSUPPORTED, "version %u is damaged, or newer than umx",
                        header.version);
    uint64_t count = header.version == 1 ? 1 : header.entries;
    if (header.size < sizeof header || count > UMX_MAX_ENTRIES)
        return umx_fail(UMX_ERR_INVALID, "damaged: its size or its count of entries is impossible");
    UMX_TRY(umx_span_part(span, 0, header.size, "the record", &span));
    for (uint64_t i = 0; i < count; i++)
        UMX_TRY(read_entry(binary, run, span, header.version,
                           header.entries_offset + i * sizeof(struct entry)));
    *size = header.size;
    return UMX_OK;
}

umx_status umx_read_image_run(umx_binary *binary, struct umx_span span, uint64_t *used)
{
    struct run run = {span, false};
    for (*used = 0;;) {
        char start[16 + sizeof UMX_OFFLOAD_MAGIC];
        size_t zeros = 0;
        uint64_t size = 0;
        UMX_TRY(umx_span_peek(umx_span_from(span, *used), start, sizeof start));
        while (zeros < 16 && !start[zeros])
            zeros++;
        if (!umx_starts_with(start + zeros, UMX_OFFLOAD_MAGIC))
            break;
        struct umx_span rest = umx_span_from(span, *used + zeros);
        umx_status status = read_record(binary, &run, rest, &size);
        if (status)
            return umx_fail(status, "offload image at offset %" PRIu64 ": %s", rest.start,
                            umx_last_error());
        *used += zeros + size;
    }
    if (run.started)
        umx_last_bundle(binary)->bytes = *used;
    return UMX_OK;
}

umx_status umx_read_images(umx_binary *binary, struct umx_span span)
{
    uint64_t used, zeros;
    UMX_TRY(umx_read_image_run(binary, span, &used));
    UMX_TRY(umx_read_padding(umx_span_from(span, used), &zeros));
    if (used + zeros < span.size)
        return umx_fail(UMX_ERR_INVALID, "damaged: no offload image starts at offset %" PRIu64,
                        span.start + used + zeros);
    return UMX_OK;
}
