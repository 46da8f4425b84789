/* Clang offload bundles, plain and compressed. */
#include "base/error.h"
#include "base/util.h"
#include "binary/decoder.h"
#include "binary/reader.h"

#include <inttypes.h>
#include <stdlib.h>

#define MAX_PLAIN_BYTES (8 * UMX_GIB)
#define MAX_EXCESS_BYTES (256 * UMX_MIB)

/* Bundles are aligned to 4096 bytes, and none is smaller than that. So a run of MAX_PADDING zeros
 * means that a bundle has been overwritten. */
enum { MAX_PADDING = 8192, MAX_ID = 255, MAX_RATIO = 500 };

struct entry {
    struct umx_span payload;
    uint64_t offset;
    struct umx_target target;
    bool amd, labelled;
};

/* Whether a runtime would accept this entry id. Only the oldest kinds of entry may leave out the
 * target, which then comes from the code object's header. */
static bool is_sound_id(const char *id, bool labelled)
{
    const char *triple = strchr(id, '-');
    if (!triple ||
        (!umx_starts_with(triple, "-amdgcn-amd-") && !umx_starts_with(triple, "-spirv64-amd-")))
        return false;
    return (labelled && umx_starts_with(id, "hipv4-")) || umx_starts_with(id, "hip-") ||
           umx_starts_with(id, "hcc-") || umx_starts_with(id, "openmp-");
}

static umx_status read_entry(umx_binary *binary, struct umx_span bundle, uint64_t *at,
                             struct entry *entry)
{
    struct {
        uint64_t offset, size, id_length;
    } row;
    char id[MAX_ID + 1] = "";
    UMX_TRY(umx_span_read(bundle, *at, &row, sizeof row, "a bundle's table"));
    if (row.id_length == 0 || row.id_length > MAX_ID)
        return umx_fail(UMX_ERR_INVALID,
                        "damaged: an entry's id has %" PRIu64 " bytes, not 1 to %d", row.id_length,
                        MAX_ID);
    UMX_TRY(umx_span_read(bundle, *at + sizeof row, id, row.id_length, "a bundle's table"));
    *at += sizeof row + row.id_length;
    entry->offset = row.offset;
    entry->amd = umx_sort_triple(binary, id);
    entry->labelled = umx_target_parse(id, &entry->target);
    if (entry->amd && !is_sound_id(id, entry->labelled))
        return umx_fail(UMX_ERR_INVALID, "damaged: no runtime would take the entry '%s'", id);
    return umx_span_part(bundle, row.offset, row.size, "a bundle's entry", &entry->payload);
}

/* The whole table is read before any code object, because a decoder cannot seek backwards. */
static umx_status read_entries(umx_binary *binary, struct umx_span bundle, struct entry *entries,
                               size_t count, uint64_t *end)
{
    for (size_t i = 0; i < count; i++)
        UMX_TRY(read_entry(binary, bundle, end, &entries[i]));
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        if (entry->offset + entry->payload.size > *end)
            *end = entry->offset + entry->payload.size;
        if (entry->amd)
            UMX_TRY(umx_read_code(binary, entry->payload, entry->labelled ? &entry->target : NULL,
                                  entry->offset));
    }
    return UMX_OK;
}

/* A plain bundle does not state its size: it ends where its last entry does. */
static umx_status read_plain(umx_binary *binary, struct umx_span bundle, uint64_t *end)
{
    struct {
        char magic[sizeof UMX_BUNDLE_MAGIC - 1];
        uint64_t count;
    } header;
    UMX_TRY(umx_span_read(bundle, 0, &header, sizeof header, "a bundle's header"));
    if (memcmp(header.magic, UMX_BUNDLE_MAGIC, sizeof header.magic) != 0)
        return umx_fail(UMX_ERR_INVALID, "damaged: it does not start as a bundle does");
    if (header.count == 0 || header.count > UMX_MAX_ENTRIES)
        return umx_fail(UMX_ERR_INVALID, "damaged: it claims %" PRIu64 " entries, not 1 to %d",
                        header.count, UMX_MAX_ENTRIES);
    struct entry *entries = calloc(header.count, sizeof *entries);
    if (!entries)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a bundle's table");
    *end = sizeof header;
    umx_status status = read_entries(binary, bundle, entries, header.count, end);
    free(entries);
    return status;
}

static uint64_t excess_of(uint64_t plain, uint64_t stored)
{
    return plain / MAX_RATIO > stored ? plain - stored * MAX_RATIO : 0;
}

static umx_status check_growth(const umx_binary *binary, uint64_t plain, uint64_t stored)
{
    if (plain <= MAX_PLAIN_BYTES && binary->excess + excess_of(plain, stored) <= MAX_EXCESS_BYTES)
        return UMX_OK;
    return umx_fail(UMX_ERR_OVERFLOW,
                    "%" PRIu64 " compressed bytes claim to hold %" PRIu64 "; the limit is 8 GiB a "
                    "bundle, and %d times the compressed size plus 256 MiB a file",
                    stored, plain, MAX_RATIO);
}

static umx_status read_compressed(umx_binary *binary, struct umx_span span, uint64_t *used)
{
    struct umx_packing packing;
    struct umx_decoder *decoder;
    struct umx_span plain;
    uint64_t end = 0, stream = 0;
    UMX_TRY(umx_packing_read(span, &packing));
    UMX_TRY(check_growth(binary, packing.plain_bytes, packing.payload.size));
    UMX_TRY(umx_decoder_open(&packing, &decoder, &plain));
    umx_status status = read_plain(binary, plain, &end);
    if (!status && plain.size - end >= MAX_PADDING)
        status = umx_fail(UMX_ERR_INVALID, "damaged: it claims more bytes than its entries take");
    if (!status)
        status = umx_decoder_finish(decoder, &stream);
    umx_decoder_close(decoder);
    UMX_TRY(status);
    UMX_TRY(check_growth(binary, plain.size, stream));
    binary->excess += excess_of(plain.size, stream);
    umx_last_bundle(binary)->version = packing.version;
    umx_last_bundle(binary)->compression = packing.method;
    *used = packing.payload.start - span.start + stream;
    return UMX_OK;
}

umx_status umx_read_bundle(umx_binary *binary, struct umx_span span, uint64_t *used)
{
    char start[sizeof UMX_COMPRESSED_MAGIC];
    UMX_TRY(umx_span_peek(span, start, sizeof start));
    bool compressed = umx_starts_with(start, UMX_COMPRESSED_MAGIC);
    UMX_TRY(
        umx_add_bundle(binary, compressed ? UMX_CONTAINER_COMPRESSED : UMX_CONTAINER_PLAIN, span));
    umx_status status = (compressed ? read_compressed : read_plain)(binary, span, used);
    if (status)
        return umx_fail(status, "bundle %zu at offset %" PRIu64 ": %s", binary->bundle_count,
                        span.start, umx_last_error());
    umx_last_bundle(binary)->bytes = *used;
    return UMX_OK;
}

umx_status umx_read_padding(struct umx_span span, uint64_t *zeros)
{
    char bytes[512];
    for (*zeros = 0; *zeros < span.size; ++*zeros) {
        if (*zeros == MAX_PADDING)
            return umx_fail(UMX_ERR_INVALID,
                            "damaged: there are zeros in place of device code at offset %" PRIu64,
                            span.start);
        if (*zeros % sizeof bytes == 0)
            UMX_TRY(umx_span_peek(umx_span_from(span, *zeros), bytes, sizeof bytes));
        if (bytes[*zeros % sizeof bytes])
            break;
    }
    return UMX_OK;
}

umx_status umx_read_bundles(umx_binary *binary, struct umx_span span)
{
    while (span.size > 0) {
        uint64_t used = 0;
        UMX_TRY(umx_read_bundle(binary, span, &used));
        span = umx_span_from(span, used);
        UMX_TRY(umx_read_padding(span, &used));
        span = umx_span_from(span, used);
    }
    return UMX_OK;
}
