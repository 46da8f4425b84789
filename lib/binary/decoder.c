#include "binary/decoder.h"

#include "base/error.h"
#include "base/util.h"
#include "binary/md5.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { INPUT_BYTES = 16 << 10, OUTPUT_BYTES = 64 << 10 };

struct umx_decoder {
    /* This comes first, so that read_plain() can cast it to the decoder. */
    struct umx_source source;
    struct umx_packing packing;
    z_stream zlib;
    ZSTD_DCtx *zstd; /* NULL if it is zlib. */
    struct umx_md5 md5;
    ZSTD_inBuffer in;
    uint64_t fetched;    /* How many bytes of the payload have been read. */
    uint64_t start, end; /* The part of the plain bundle that is in output[]. */
    bool ended;
    unsigned char input[INPUT_BYTES], output[OUTPUT_BYTES];
};

umx_status umx_packing_read(struct umx_span span, struct umx_packing *packing)
{
    static const char *const methods[] = {"zlib", "zstd"};
    static const struct {
        size_t total, plain; /* The widths of the two sizes. */
    } widths[] = {{0, 4}, {4, 4}, {8, 8}};
    unsigned char header[32];
    UMX_TRY(umx_span_read(span, 0, header, 8, "a compressed bundle's header"));
    unsigned version = (unsigned)umx_number_at(header + 4, 2);
    unsigned method = (unsigned)umx_number_at(header + 6, 2);
    if (version < 1 || version > UMX_COUNT(widths) || method >= UMX_COUNT(methods))
        return umx_fail(UMX_ERR_UNSUPPORTED,
                        "a compressed bundle has version %u and method %u: damaged, or newer than "
                        "umx, which reads versions 1 to 3 with zlib or zstd",
                        version, method);
    size_t total = widths[version - 1].total, plain = widths[version - 1].plain;
    size_t header_bytes = 8 + total + plain + 8;
    UMX_TRY(umx_span_read(span, 0, header, header_bytes, "a compressed bundle's header"));
    if (total)
        UMX_TRY(
            umx_span_part(span, 0, umx_number_at(header + 8, total), "a compressed bundle", &span));
    if (span.size < header_bytes)
        return umx_fail(UMX_ERR_INVALID, "damaged: a compressed bundle is smaller than its header");
    *packing = (struct umx_packing){version, methods[method], umx_span_from(span, header_bytes),
                                    umx_number_at(header + 8 + total, plain),
                                    umx_number_at(header + header_bytes - 8, 8)};
    return UMX_OK;
}

static umx_status damaged(const char *reason)
{
    return umx_fail(UMX_ERR_INVALID, "damaged: a compressed bundle does not decode (%s)", reason);
}

static umx_status step_zlib(struct umx_decoder *decoder, ZSTD_outBuffer *out)
{
    z_stream *stream = &decoder->zlib;
    stream->next_in = decoder->input + decoder->in.pos;
    stream->avail_in = (uInt)(decoder->in.size - decoder->in.pos);
    stream->next_out = decoder->output;
    stream->avail_out = OUTPUT_BYTES;
    int result = inflate(stream, Z_NO_FLUSH);
    decoder->in.pos = decoder->in.size - stream->avail_in;
    out->pos = OUTPUT_BYTES - stream->avail_out;
    decoder->ended = result == Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a decoder");
    return result == Z_OK || result == Z_BUF_ERROR || decoder->ended ? UMX_OK
                                                                     : damaged(zError(result));
}

static umx_status step_zstd(struct umx_decoder *decoder, ZSTD_outBuffer *out)
{
    size_t result = ZSTD_decompressStream(decoder->zstd, out, &decoder->in);
    decoder->ended = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a decoder");
    return ZSTD_isError(result) ? damaged(ZSTD_getErrorName(result)) : UMX_OK;
}

static umx_status fetch(struct umx_decoder *decoder)
{
    uint64_t left = decoder->packing.payload.size - decoder->fetched;
    decoder->in = (ZSTD_inBuffer){decoder->input, left < INPUT_BYTES ? left : INPUT_BYTES, 0};
    UMX_TRY(umx_span_read(decoder->packing.payload, decoder->fetched, decoder->input,
                          decoder->in.size, "a compressed bundle"));
    decoder->fetched += decoder->in.size;
    return UMX_OK;
}

/* Replaces output[] with the next part, which can be empty. */
static umx_status advance(struct umx_decoder *decoder)
{
    ZSTD_outBuffer out = {decoder->output, OUTPUT_BYTES, 0};
    if (decoder->ended)
        return damaged("it is shorter than its header says");
    if (decoder->in.pos == decoder->in.size)
        UMX_TRY(fetch(decoder));
    UMX_TRY(decoder->zstd ? step_zstd(decoder, &out) : step_zlib(decoder, &out));
    if (decoder->in.size == 0 && out.pos == 0 && !decoder->ended)
        return damaged("it is truncated");
    decoder->start = decoder->end;
    decoder->end += out.pos;
    umx_md5_add(&decoder->md5, decoder->output, out.pos);
    return decoder->end > decoder->source.size ? damaged("it is longer than its header says")
                                               : UMX_OK;
}

static umx_status read_plain(struct umx_source *source, uint64_t offset, void *to, size_t size)
{
    struct umx_decoder *decoder = (struct umx_decoder *)source;
    if (offset < decoder->start)
        return damaged("its entries overlap or are out of order");
    for (size_t done = 0, step; done < size; done += step) {
        while (offset + done >= decoder->end)
            UMX_TRY(advance(decoder));
        uint64_t ready = decoder->end - (offset + done);
        step = size - done < ready ? size - done : ready;
        memcpy((char *)to + done, decoder->output + (offset + done - decoder->start), step);
    }
    return UMX_OK;
}

umx_status umx_decoder_open(const struct umx_packing *packing, struct umx_decoder **opened,
                            struct umx_span *plain)
{
    struct umx_decoder *decoder = calloc(1, sizeof *decoder);
    bool zlib = strcmp(packing->method, "zlib") == 0;
    if (decoder && !zlib)
        decoder->zstd = ZSTD_createDCtx();
    if (!decoder || (zlib ? inflateInit(&decoder->zlib) != Z_OK : !decoder->zstd)) {
        free(decoder);
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory for a decoder");
    }
    decoder->packing = *packing;
    decoder->source = (struct umx_source){read_plain, -1, NULL, packing->plain_bytes, UINT64_MAX};
    umx_md5_start(&decoder->md5);
    *plain = umx_span_of(&decoder->source);
    *opened = decoder;
    return UMX_OK;
}

umx_status umx_decoder_finish(struct umx_decoder *decoder, uint64_t *used)
{
    while (!decoder->ended || decoder->end < decoder->source.size)
        UMX_TRY(advance(decoder));
    *used = decoder->fetched - (decoder->in.size - decoder->in.pos);
    if (decoder->packing.version > 1 && *used != decoder->packing.payload.size)
        return damaged("its stream ends before the size in its header");
    /* A writer that is not clang may leave the hash out, since no runtime looks at it. */
    if (decoder->packing.hash && umx_md5_finish(&decoder->md5) != decoder->packing.hash)
        return umx_fail(UMX_ERR_INVALID, "damaged: a compressed bundle does not match its hash");
    return UMX_OK;
}

void umx_decoder_close(struct umx_decoder *decoder)
{
    if (decoder->zstd)
        ZSTD_freeDCtx(decoder->zstd);
    else
        inflateEnd(&decoder->zlib);
    free(decoder);
}
