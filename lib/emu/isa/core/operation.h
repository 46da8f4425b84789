/* Applies an operation on one lane's bits to all lanes. Everything here is inlined into each
 * operation's own function, where the types are constants. */
#ifndef UMX_EMU_ISA_OPERATION_H
#define UMX_EMU_ISA_OPERATION_H

#include "emu/isa/core/lanes.h"

typedef uint64_t lane_operation(const struct isa_lanes *lanes, size_t i, uint64_t a, uint64_t b,
                                uint64_t c, uint32_t *flag);

struct signature {
    enum isa_type d, a, b, c;
    uint32_t traits;
};

ALWAYS_INLINE uint64_t read_lane(const uint32_t *rows, size_t lane, enum isa_type type)
{
    return type == ISA_NONE ? 0 : isa_is_wide(type) ? wide_lane(rows, lane) : rows[lane];
}

ALWAYS_INLINE void apply_by_lane(struct isa_lanes lanes, struct signature is,
                                 lane_operation *operation)
{
    EACH_LANE(i) {
        uint32_t flag = is.traits & FLAG_IN ? lanes.flag[i] : 0;
        uint64_t a = read_lane(lanes.a, i, is.a), b = read_lane(lanes.b, i, is.b);
        if (is.traits & MULTIPLIES)
            a = is.a == ISA_I32 ? (uint64_t)((int64_t)(int32_t)a * (int32_t)b) : a * b;
        uint64_t result = operation(&lanes, i, a, b, read_lane(lanes.c, i, is.c), &flag);
        if (isa_is_wide(is.d))
            set_wide_lane(lanes.d, i, result);
        else if (is.d != ISA_NONE)
            lanes.d[i] = (uint32_t)result;
        if (is.traits & FLAG_OUT)
            lanes.flag[i] = is.d == ISA_NONE ? (uint32_t)result : flag;
    }
}

#ifdef __AVX2__

enum { BLOCK = 8 };

/* Eight lanes as 64-bit values, in the order 0 1 4 5 2 3 6 7. Moving data between the halves of a
 * host register would cost several times the arithmetic, and the order matters to no operation. */
union block {
    __m256i vectors[2];
    uint64_t lanes[BLOCK];
};

ALWAYS_INLINE void read_block(union block *block, const uint32_t *rows, enum isa_type type)
{
    __m256i zero = _mm256_setzero_si256();
    __m256i low = type == ISA_NONE ? zero : _mm256_loadu_si256((const void *)rows);
    __m256i high = isa_is_wide(type) ? _mm256_loadu_si256((const void *)(rows + ISA_LANES)) : zero;
    block->vectors[0] = _mm256_unpacklo_epi32(low, high);
    block->vectors[1] = _mm256_unpackhi_epi32(low, high);
}

ALWAYS_INLINE void write_block(uint32_t *rows, const union block *block, enum isa_type type)
{
    __m256 first = _mm256_castsi256_ps(block->vectors[0]),
           second = _mm256_castsi256_ps(block->vectors[1]);
    if (type != ISA_NONE)
        _mm256_storeu_ps((float *)rows, _mm256_shuffle_ps(first, second, _MM_SHUFFLE(2, 0, 2, 0)));
    if (isa_is_wide(type))
        _mm256_storeu_ps((float *)(rows + ISA_LANES),
                         _mm256_shuffle_ps(first, second, _MM_SHUFFLE(3, 1, 3, 1)));
}

ALWAYS_INLINE void multiply_blocks(union block *a, const union block *b, enum isa_type type)
{
    for (unsigned i = 0; i < 2; i++)
        a->vectors[i] = type == ISA_I32 ? _mm256_mul_epi32(a->vectors[i], b->vectors[i])
                                        : _mm256_mul_epu32(a->vectors[i], b->vectors[i]);
}

ALWAYS_INLINE void apply_by_block(struct isa_lanes lanes, struct signature is,
                                  lane_operation *operation)
{
    for (size_t first = 0; first < ISA_LANES; first += BLOCK) {
        union block a, b, c, d, flags;
        read_block(&a, lanes.a + first, is.a);
        read_block(&b, lanes.b + first, is.b);
        read_block(&c, lanes.c + first, is.c);
        if (is.traits & MULTIPLIES)
            multiply_blocks(&a, &b, is.a);
        if (is.traits & FLAG_IN)
            read_block(&flags, lanes.flag + first, ISA_U32);
            /* Unrolled early, the loop would not be vectorised. */
#pragma GCC unroll 2
        for (size_t i = 0; i < BLOCK; i++) {
            uint32_t flag = is.traits & FLAG_IN ? (uint32_t)flags.lanes[i] : 0;
            d.lanes[i] = operation(&lanes, 0, a.lanes[i], b.lanes[i], c.lanes[i], &flag);
            if (is.d != ISA_NONE)
                flags.lanes[i] = flag;
        }
        write_block(lanes.d + first, &d, is.d);
        if (is.traits & FLAG_OUT)
            write_block(lanes.flag + first, is.d == ISA_NONE ? &d : &flags, ISA_U32);
    }
}

#endif

/** An operation on 64-bit values may be given any number for its lane. */
ALWAYS_INLINE void apply(const struct isa_lanes *lanes, struct signature is,
                         lane_operation *operation)
{
#ifdef __AVX2__
    if (isa_is_wide(is.d) || isa_is_wide(is.a)) {
        apply_by_block(*lanes, is, operation);
        return;
    }
#endif
    apply_by_lane(*lanes, is, operation);
}

#endif
