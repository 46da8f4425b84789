#include "binary/md5.h"

#include <string.h>

/* The first 32 bits of |sin(i + 1)|. */
static const uint32_t sines[64] = {
    0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613, 0xfd469501,
    0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193, 0xa679438e, 0x49b40821,
    0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d, 0x02441453, 0xd8a1e681, 0xe7d3fbc8,
    0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed, 0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a,
    0xfffa3942, 0x8771f681, 0x6d9d6122, 0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70,
    0x289b7ec6, 0xeaa127fa, 0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665,
    0xf4292244, 0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
    0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb, 0xeb86d391,
};

static void absorb(struct umx_md5 *md5)
{
    static const unsigned shifts[4][4] = {
        {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    uint32_t words[16], a = md5->state[0], b = md5->state[1], c = md5->state[2], d = md5->state[3];
    memcpy(words, md5->block, sizeof words);
#pragma GCC unroll 64
    for (unsigned i = 0; i < 64; i++) {
        const uint32_t mixes[] = {d ^ (b & (c ^ d)), c ^ (d & (b ^ c)), b ^ c ^ d, c ^ (b | ~d)};
        const unsigned picks[] = {i, 5 * i + 1, 3 * i + 5, 7 * i};
        uint32_t sum = a + sines[i] + words[picks[i / 16] % 16] + mixes[i / 16];
        unsigned shift = shifts[i / 16][i % 4];
        a = d;
        d = c;
        c = b;
        b += sum << shift | sum >> (32 - shift);
    }
    md5->state[0] += a;
    md5->state[1] += b;
    md5->state[2] += c;
    md5->state[3] += d;
}

void umx_md5_start(struct umx_md5 *md5)
{
    *md5 = (struct umx_md5){.state = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476}};
}

void umx_md5_add(struct umx_md5 *md5, const void *bytes, size_t size)
{
    for (size_t done = 0, step; done < size; done += step) {
        size_t held = md5->length % 64;
        step = size - done < 64 - held ? size - done : 64 - held;
        memcpy(md5->block + held, (const char *)bytes + done, step);
        md5->length += step;
        if (held + step == 64)
            absorb(md5);
    }
}

uint64_t umx_md5_finish(struct umx_md5 *md5)
{
    static const unsigned char padding[64] = {0x80};
    uint64_t bits = md5->length * 8;
    umx_md5_add(md5, padding, 1 + (119 - md5->length % 64) % 64);
    umx_md5_add(md5, &bits, sizeof bits);
    return md5->state[0] | (uint64_t)md5->state[1] << 32;
}
