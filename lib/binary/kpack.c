/* Device code that is kept outside its library. Both indexes are MessagePack maps, of which umx
 * needs one list of strings each. */
#include "base/error.h"
#include "base/util.h"
#include "binary/reader.h"

#include <stdlib.h>

#define MAX_INDEX_BYTES (64 * UMX_MIB)

struct cursor {
    const unsigned char *at, *end;
};

/* A short length is in the low bits of the tag; the tags from `first_wide` on are followed by a
 * big-endian length whose width doubles from tag to tag. */
struct family {
    unsigned short_tag, short_mask, first_wide, last_wide, first_width;
};
static const struct family strings = {0xa0, 0x1f, 0xd9, 0xdb, 1},
                           arrays = {0x90, 0x0f, 0xdc, 0xdd, 2};

static bool take_length(struct cursor *cursor, const struct family *family, size_t *length)
{
    unsigned tag = cursor->at < cursor->end ? *cursor->at++ : 0;
    *length = tag & family->short_mask;
    if (tag >= family->first_wide && tag <= family->last_wide) {
        *length = 0;
        for (unsigned left = family->first_width << (tag - family->first_wide); left; left--)
            *length = *length << 8 | (cursor->at < cursor->end ? *cursor->at++ : 0xff);
    } else if ((tag & ~family->short_mask) != family->short_tag) {
        return false;
    }
    return *length <= (size_t)(cursor->end - cursor->at);
}

static umx_status take_strings(struct cursor *cursor, struct umx_strings *list)
{
    size_t count, length;
    if (!take_length(cursor, &arrays, &count) || count > UMX_MAX_ENTRIES)
        return umx_fail(UMX_ERR_INVALID, "damaged: a kpack index lacks its list");
    for (; count > 0; count--, cursor->at += length) {
        if (!take_length(cursor, &strings, &length))
            return umx_fail(UMX_ERR_INVALID, "damaged: a kpack index is cut short");
        UMX_TRY(umx_strings_add(list, (const char *)cursor->at, length));
    }
    return UMX_OK;
}

/* The key is given with its tag, so that it cannot be found inside a longer string. */
static umx_status read_list(struct umx_span index, const char *key, struct umx_strings *list)
{
    unsigned char *bytes;
    UMX_TRY(umx_span_load(index, 0, index.size, MAX_INDEX_BYTES, "a kpack index", (void **)&bytes));
    const unsigned char *found = memmem(bytes, index.size, key, strlen(key));
    struct cursor cursor = {found ? found + strlen(key) : bytes + index.size, bytes + index.size};
    umx_status status = take_strings(&cursor, list);
    free(bytes);
    return status;
}

umx_status umx_read_kpack_reference(umx_binary *binary, struct umx_span span)
{
    return read_list(span, "\xb2kpack_search_paths", &binary->kpack_paths);
}

static umx_status add_targets(umx_binary *binary, const struct umx_strings *names)
{
    for (size_t i = 0; i < names->count; i++) {
        struct umx_target target;
        if (!umx_target_parse(names->items[i], &target))
            return umx_fail(UMX_ERR_INVALID, "damaged: '%.100s' is not a target id",
                            names->items[i]);
        UMX_TRY(
            umx_add_code(binary, (umx_code_object){.format = UMX_CODE_PACKED}, &target, &target));
    }
    return UMX_OK;
}

umx_status umx_read_kpack_archive(umx_binary *binary, struct umx_span span)
{
    struct {
        uint32_t magic, version;
        uint64_t index_offset;
    } header;
    struct umx_span index;
    struct umx_strings names = {0};
    UMX_TRY(umx_span_read(span, 0, &header, sizeof header, "the kpack header"));
    if (header.version != 1)
        return umx_fail(UMX_ERR_UNSUPPORTED, "kpack version %u is newer than umx", header.version);
    UMX_TRY(umx_span_part(span, header.index_offset, 1, "the kpack index", &index));
    UMX_TRY(umx_add_bundle(binary, UMX_CONTAINER_KPACK, span));
    umx_status status =
        read_list(umx_span_from(span, header.index_offset), "\xaagfx_arches", &names);
    if (!status)
        status = add_targets(binary, &names);
    umx_strings_free(&names);
    return status;
}
