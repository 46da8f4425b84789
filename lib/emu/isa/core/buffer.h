/* The descriptor, in four scalar registers, through which buffer instructions reach memory. */
#ifndef UMX_EMU_ISA_BUFFER_H
#define UMX_EMU_ISA_BUFFER_H

#include "emu/isa/wave.h"

struct isa_buffer {
    uint64_t base;
    uint32_t stride;
    uint32_t records; /**< Bytes, if there is no stride. */
    bool swizzled;    /**< Only the descriptor of private memory is. */
    bool adds_lane;
};

static inline struct isa_buffer isa_buffer_at(const struct isa_wave *wave, uint64_t sgpr)
{
    const uint32_t *words = &wave->s[sgpr];
    return (struct isa_buffer){
        .base = words[0] | (uint64_t)isa_bits(words[1], 15, 0) << 32,
        .stride = isa_bits(words[1], 29, 16),
        .records = words[2],
        .swizzled = isa_bit(words[1], 31),
        .adds_lane = isa_bit(words[3], 23),
    };
}

#endif
