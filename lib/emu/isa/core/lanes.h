/* Loops over the 64 lanes of a register, written so that compilers vectorise them. */
#ifndef UMX_EMU_ISA_LANES_H
#define UMX_EMU_ISA_LANES_H

#include "emu/isa/core/variant.h"
#include "emu/isa/wave.h"

#ifdef __AVX2__
#include <immintrin.h>
#endif

/** Marks a loop whose turns do not depend on each other. A result may replace its own source. */
#if defined(__GNUC__) && !defined(__clang__)
#define INDEPENDENT _Pragma("GCC ivdep")
#else
#define INDEPENDENT
#endif
#define EACH_LANE(i) INDEPENDENT for (size_t i = 0; (i) < ISA_LANES; (i)++)

#define ALWAYS_INLINE static inline __attribute__((always_inline))

/** Room for one value of up to 64 bits in each lane. */
struct isa_rows {
    alignas(64) uint32_t words[2 * ISA_LANES];
};

/** The operands of one arithmetic operation. */
struct isa_lanes {
    uint32_t *d;
    const uint32_t *a, *b, *c;
    uint32_t *flag; /**< All ones or 0 in each lane, read and then written. */
    unsigned test;  /**< In a comparison, bits for less, equal, greater and unordered. */
    bool clamp;
};

static const uint32_t lane_bits[32] = {
    0x1,       0x2,       0x4,       0x8,       0x10,       0x20,       0x40,       0x80,
    0x100,     0x200,     0x400,     0x800,     0x1000,     0x2000,     0x4000,     0x8000,
    0x10000,   0x20000,   0x40000,   0x80000,   0x100000,   0x200000,   0x400000,   0x800000,
    0x1000000, 0x2000000, 0x4000000, 0x8000000, 0x10000000, 0x20000000, 0x40000000, 0x80000000,
};

ALWAYS_INLINE uint32_t all_if(bool condition)
{
    return 0 - (uint32_t)condition;
}

/** The lowest of @p lanes, which is not empty. */
ALWAYS_INLINE unsigned first_lane(uint64_t lanes)
{
    return (unsigned)__builtin_ctzll(lanes);
}

ALWAYS_INLINE unsigned last_lane(uint64_t lanes)
{
    return 63 - (unsigned)__builtin_clzll(lanes);
}

/** The one after the lowest, or the same if there is no other. */
ALWAYS_INLINE unsigned second_lane(uint64_t lanes)
{
    uint64_t others = lanes & (lanes - 1);
    return first_lane(others ? others : lanes);
}

ALWAYS_INLINE unsigned count_lanes(uint64_t lanes)
{
    return (unsigned)__builtin_popcountll(lanes);
}

ALWAYS_INLINE uint64_t lane_mask(unsigned lane)
{
    return UINT64_C(1) << lane;
}

ALWAYS_INLINE void fill_row(uint32_t *row, uint32_t value)
{
    EACH_LANE(i)
        row[i] = value;
}

ALWAYS_INLINE void spread_mask(uint32_t *restrict row, uint64_t lanes)
{
    for (unsigned i = 0; i < 32; i++) {
        row[i] = all_if(((uint32_t)lanes & lane_bits[i]) == lane_bits[i]);
        row[i + 32] = all_if(((uint32_t)(lanes >> 32) & lane_bits[i]) == lane_bits[i]);
    }
}

ALWAYS_INLINE uint64_t gather_mask(const uint32_t *row)
{
#ifdef __AVX2__
    uint64_t lanes = 0;
    for (unsigned i = 0; i < ISA_LANES; i += 8)
        lanes |= (uint64_t)_mm256_movemask_ps(_mm256_loadu_ps((const float *)&row[i])) << i;
    return lanes;
#else
    uint32_t low = 0, high = 0;
    for (unsigned i = 0; i < 32; i++) {
        low |= row[i] & lane_bits[i];
        high |= row[i + 32] & lane_bits[i];
    }
    return low | (uint64_t)high << 32;
#endif
}

/** Copies @p lanes of @p count rows. */
ALWAYS_INLINE void merge_rows(uint32_t *to, const uint32_t *from, unsigned count, uint64_t lanes)
{
    alignas(64) uint32_t mask[ISA_LANES];
    spread_mask(mask, lanes);
    for (; count; count--, to += ISA_LANES, from += ISA_LANES)
        EACH_LANE(i)
            to[i] ^= (to[i] ^ from[i]) & mask[i];
}

/** A source's rows: the register itself, or @p room filled with a scalar. No modifier applies. */
ALWAYS_INLINE const uint32_t *source_rows(struct isa_wave *wave, const struct isa_operand *source,
                                          struct isa_rows *room)
{
    if (source->kind == ISA_VGPR)
        return isa_row(wave, source->value);
    if (source->kind != ISA_ABSENT) {
        uint64_t value = isa_scalar(wave, source);
        fill_row(room->words, (uint32_t)value);
        if (isa_is_wide(source->type))
            fill_row(room->words + ISA_LANES, (uint32_t)(value >> 32));
    }
    return room->words;
}

ALWAYS_INLINE uint64_t wide_lane(const uint32_t *rows, size_t lane)
{
    return rows[lane] | (uint64_t)(rows + ISA_LANES)[lane] << 32;
}

ALWAYS_INLINE void set_wide_lane(uint32_t *rows, size_t lane, uint64_t value)
{
    rows[lane] = (uint32_t)value;
    (rows + ISA_LANES)[lane] = (uint32_t)(value >> 32);
}

#endif
