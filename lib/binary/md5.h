/* MD5 (RFC 1321), the only check that a compressed bundle has against damage. */
#ifndef UMX_BINARY_MD5_H
#define UMX_BINARY_MD5_H

#include <stddef.h>
#include <stdint.h>

struct umx_md5 {
    uint32_t state[4];
    uint64_t length;
    unsigned char block[64];
};

void umx_md5_start(struct umx_md5 *md5);
void umx_md5_add(struct umx_md5 *md5, const void *bytes, size_t size);

/** The first 8 bytes of the digest, as a little-endian number. */
uint64_t umx_md5_finish(struct umx_md5 *md5);

#endif
