/* Opening a file, and the lists of what it holds. */
#include "base/error.h"
#include "base/util.h"
#include "binary/decoder.h"
#include "binary/reader.h"

#include <elf.h>
#include <stdlib.h>

#define MAX_EXTRACT_BYTES (4 * UMX_GIB)

umx_status umx_add_bundle(umx_binary *binary, umx_container container, struct umx_span span)
{
    UMX_TRY(UMX_GROW(binary->bundles, binary->bundle_count, UMX_MAX_CODE_OBJECTS, "bundles"));
    binary->bundles[binary->bundle_count - 1] =
        (struct umx_stored_bundle){{.container = container,
                                    .member = binary->member,
                                    .offset = span.start,
                                    .bytes = span.size,
                                    .first = binary->object_count},
                                   binary->file};
    return UMX_OK;
}

umx_bundle *umx_last_bundle(umx_binary *binary)
{
    return &binary->bundles[binary->bundle_count - 1].shown;
}

umx_status umx_add_code(umx_binary *binary, umx_code_object code, const struct umx_target *target,
                        const struct umx_target *built_for)
{
    UMX_TRY(UMX_GROW(binary->objects, binary->object_count, UMX_MAX_CODE_OBJECTS, "code objects"));
    code.bundle = binary->bundle_count - 1;
    binary->objects[binary->object_count - 1] =
        (struct umx_stored_code){code, umx_target_id(target), umx_target_id(built_for)};
    umx_last_bundle(binary)->count++;
    return UMX_OK;
}

/* Whether this is a 32-bit or big-endian ELF file. Toolchains contain such files, but ROCm runs
 * none of them. */
static bool is_foreign_elf(const char *start)
{
    return umx_starts_with(start, ELFMAG) &&
           (start[EI_CLASS] == ELFCLASS32 || start[EI_DATA] == ELFDATA2MSB);
}

umx_reader *umx_reader_of(const char *start)
{
    static const struct {
        const char *magic;
        umx_reader *read;
    } formats[] = {
        {ELFMAG, umx_read_elf},
        {"!<arch>\n", umx_read_archive},
        {"!<thin>\n", umx_read_archive},
        {UMX_BUNDLE_MAGIC, umx_read_bundles},
        {UMX_COMPRESSED_MAGIC, umx_read_bundles},
        {UMX_OFFLOAD_MAGIC, umx_read_images},
        {"KPAK", umx_read_kpack_archive},
    };
    if (is_foreign_elf(start))
        return NULL;
    for (size_t i = 0; i < UMX_COUNT(formats); i++)
        if (umx_starts_with(start, formats[i].magic))
            return formats[i].read;
    return NULL;
}

umx_status umx_read_any(umx_binary *binary, struct umx_span span, bool *known)
{
    char start[sizeof UMX_BUNDLE_MAGIC];
    UMX_TRY(umx_span_peek(span, start, sizeof start));
    umx_reader *read = umx_reader_of(start);
    *known = read != NULL;
    return read ? read(binary, span) : UMX_OK;
}

static umx_status refuse_unknown(struct umx_span span)
{
    char start[EI_NIDENT];
    UMX_TRY(umx_span_peek(span, start, sizeof start));
    if (span.size == 0)
        return umx_fail(UMX_ERR_UNSUPPORTED, "the file is empty");
    if (is_foreign_elf(start))
        return umx_fail(UMX_ERR_UNSUPPORTED, "not a 64-bit little-endian ELF file");
    if (umx_starts_with(start, "#!"))
        return umx_fail(UMX_ERR_UNSUPPORTED, "it is a script; name the program that it starts, or "
                                             "the folder of its Python environment");
    return umx_fail(UMX_ERR_UNSUPPORTED,
                    "not a program, library, object, archive, bundle or code object");
}

static umx_status read_whole(umx_binary *binary)
{
    bool known;
    UMX_TRY(umx_read_any(binary, umx_span_of(&binary->source), &known));
    if (!known)
        return refuse_unknown(umx_span_of(&binary->source));
    for (size_t i = 0; i < binary->object_count; i++) { /* The array no longer moves. */
        binary->objects[i].shown.target = binary->objects[i].target.text;
        binary->objects[i].shown.built_for = binary->objects[i].built_for.text;
    }
    return UMX_OK;
}

/* The new umx_binary owns the source. After a failure, the source is closed. */
static umx_status open_source(struct umx_source *source, const char *path, umx_binary **opened)
{
    umx_binary *binary = calloc(1, sizeof *binary);
    if (!binary) {
        umx_source_close(source);
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory");
    }
    binary->source = *source;
    binary->path = path;
    umx_status status = read_whole(binary);
    binary->path = NULL;
    if (status)
        umx_binary_close(binary);
    else
        *opened = binary;
    return status;
}

umx_status umx_binary_open(const char *path, umx_binary **binary)
{
    struct umx_source source;
    if (!path || !binary)
        return umx_fail(UMX_ERR_INVALID, "umx_binary_open() was given NULL");
    *binary = NULL;
    umx_status status = umx_source_open(&source, path);
    if (!status)
        status = open_source(&source, path, binary);
    return status ? umx_fail(status, "%.300s: %s", path, umx_last_error()) : UMX_OK;
}

umx_status umx_binary_open_memory(const void *bytes, size_t size, umx_binary **binary)
{
    if ((!bytes && size) || !binary)
        return umx_fail(UMX_ERR_INVALID, "umx_binary_open_memory() was given NULL");
    struct umx_source source = umx_source_of_memory(bytes, size);
    *binary = NULL;
    return open_source(&source, NULL, binary);
}

void umx_binary_close(umx_binary *binary)
{
    if (!binary)
        return;
    umx_source_close(&binary->source);
    umx_strings_free(&binary->names);
    umx_strings_free(&binary->kpack_paths);
    free(binary->bundles);
    free(binary->objects);
    free(binary);
}

const umx_bundle *umx_binary_bundle(const umx_binary *binary, size_t number)
{
    return binary && number < binary->bundle_count ? &binary->bundles[number].shown : NULL;
}

const umx_code_object *umx_binary_code_object(const umx_binary *binary, size_t number)
{
    return binary && number < binary->object_count ? &binary->objects[number].shown : NULL;
}

unsigned umx_binary_traits(const umx_binary *binary)
{
    return binary ? binary->traits : 0;
}

const char *umx_binary_kpack_path(const umx_binary *binary, size_t number)
{
    return binary && number < binary->kpack_paths.count ? binary->kpack_paths.items[number] : NULL;
}

static umx_status extract(struct umx_source *source, const umx_bundle *bundle,
                          const umx_code_object *code, void **bytes)
{
    struct umx_span span;
    struct umx_packing packing;
    struct umx_decoder *decoder = NULL;
    UMX_TRY(umx_span_part(umx_span_of(source), bundle->offset, bundle->bytes, "a bundle", &span));
    if (bundle->container == UMX_CONTAINER_COMPRESSED) {
        UMX_TRY(umx_packing_read(span, &packing));
        UMX_TRY(umx_decoder_open(&packing, &decoder, &span));
    }
    umx_status status =
        umx_span_load(span, code->offset, code->bytes, MAX_EXTRACT_BYTES, "a code object", bytes);
    if (decoder)
        umx_decoder_close(decoder);
    return status;
}

umx_status umx_binary_extract(const umx_binary *binary, size_t number, void **bytes)
{
    const umx_code_object *code = umx_binary_code_object(binary, number);
    if (!bytes)
        return umx_fail(UMX_ERR_INVALID, "umx_binary_extract() was given NULL");
    *bytes = NULL;
    if (!code)
        return umx_fail(UMX_ERR_NOT_FOUND, "there is no code object %zu", number);
    if (code->format == UMX_CODE_PACKED)
        return umx_fail(UMX_ERR_UNSUPPORTED, "umx reads only the index of a kpack archive");
    const struct umx_stored_bundle *bundle = &binary->bundles[code->bundle];
    /* This is a copy, because reading changes the source's allowance. */
    struct umx_source source = binary->source;
    source.allowance = UINT64_MAX;
    if (bundle->file)
        UMX_TRY(umx_source_open(&source, bundle->file));
    umx_status status = extract(&source, &bundle->shown, code, bytes);
    if (bundle->file)
        umx_source_close(&source);
    return status;
}

const char *umx_container_name(umx_container container)
{
    static const char *const names[] = {"bare", "plain", "compressed", "rdc", "offload", "kpack"};
    return (size_t)container < UMX_COUNT(names) ? names[container] : "unknown";
}

const char *umx_code_format_name(umx_code_format format)
{
    static const char *const names[] = {"elf", "bitcode", "spirv", "packed"};
    return (size_t)format < UMX_COUNT(names) ? names[format] : "unknown";
}
