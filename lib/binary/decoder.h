/* A compressed bundle (CCOB) as a source that can be read from front to back, in bounded memory. */
#ifndef UMX_BINARY_DECODER_H
#define UMX_BINARY_DECODER_H

#include "binary/span.h"

struct umx_packing {
    unsigned version;
    const char *method;
    /** The compressed data. Version 1 does not store its size, so there this span goes on past its
     *  end. */
    struct umx_span payload;
    uint64_t plain_bytes;
    uint64_t hash;
};

/** Reads the header at the start of @p span. */
umx_status umx_packing_read(struct umx_span span, struct umx_packing *packing);

struct umx_decoder;

/** On success @p plain is the decompressed bundle. Reading it backwards fails. */
umx_status umx_decoder_open(const struct umx_packing *packing, struct umx_decoder **decoder,
                            struct umx_span *plain);

/** Decodes the rest of the bundle, and checks its size and hash. It sets @p used to the number of
 *  compressed bytes. */
umx_status umx_decoder_finish(struct umx_decoder *decoder, uint64_t *used);

void umx_decoder_close(struct umx_decoder *decoder);

#endif
