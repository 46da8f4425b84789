#include "emu/isa/two_over_pi.h"

/* The 1201 bits after the binary point that the hardware holds. */
static const uint64_t fraction[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

static uint64_t word(unsigned index)
{
    return index < sizeof fraction / sizeof *fraction ? fraction[index] : 0;
}

uint64_t isa_two_over_pi(unsigned skip)
{
    unsigned shift = skip % 64;
    uint64_t bits = word(skip / 64) << shift;
    if (shift)
        bits |= word(skip / 64 + 1) >> (64 - shift);
    return bits >> 11;
}
