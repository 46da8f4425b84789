/* Integer operations on one value, for which C has no operator. */
#ifndef UMX_EMU_ISA_INTEGERS_H
#define UMX_EMU_ISA_INTEGERS_H

#include "emu/isa/core/lanes.h"

#include <sys/param.h>

/* The C type that stands for each isa_type in the tables of operations. */
typedef uint64_t value_NONE;
typedef uint32_t value_U16;
typedef int32_t value_I16;
typedef double value_F16;
typedef uint32_t value_U32;
typedef int32_t value_I32;
typedef float value_F32;
typedef uint64_t value_U64;
typedef int64_t value_I64;
typedef double value_F64;

#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

/** Unlike the host's instruction, this can be vectorised. */
ALWAYS_INLINE uint32_t count_ones(uint32_t bits)
{
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    bits = (bits + (bits >> 4)) & 0x0f0f0f0f;
    bits += bits >> 8;
    return (bits + (bits >> 16)) & 0x3f;
}

/** Counts the bits of @p word below @p lane, where bit 0 stands for lane @p first. */
ALWAYS_INLINE uint32_t count_ones_below(uint32_t word, uint32_t first, uint32_t lane)
{
    uint32_t below = ((UINT32_C(1) << lane % 32) - 1) | all_if(lane >= first + 32);
    return count_ones(word & below & all_if(lane >= first));
}

ALWAYS_INLINE int64_t within(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

/* These four saturate if @p clamp is set, and otherwise leave the value to wrap. */
ALWAYS_INLINE int64_t fit_u16(int64_t value, bool clamp)
{
    return clamp ? within(value, 0, UINT16_MAX) : value;
}

ALWAYS_INLINE int64_t fit_i16(int64_t value, bool clamp)
{
    return clamp ? within(value, INT16_MIN, INT16_MAX) : value;
}

ALWAYS_INLINE int64_t fit_u32(int64_t value, bool clamp)
{
    return clamp ? within(value, 0, UINT32_MAX) : value;
}

ALWAYS_INLINE int64_t fit_i32(int64_t value, bool clamp)
{
    return clamp ? within(value, INT32_MIN, INT32_MAX) : value;
}

/* A carry or a borrow is all ones or 0. */
ALWAYS_INLINE uint32_t add_carrying(uint32_t a, uint32_t b, uint32_t *carry, bool clamp)
{
    uint32_t sum = a + b - *carry;
    *carry = (uint32_t)((int32_t)((a & b) | ((a | b) & ~sum)) >> 31);
    return sum | (*carry & all_if(clamp));
}

ALWAYS_INLINE uint32_t subtract_borrowing(uint32_t a, uint32_t b, uint32_t *borrow, bool clamp)
{
    uint32_t difference = a - b + *borrow;
    *borrow = (uint32_t)((int32_t)((~a & b) | ((~a | b) & difference)) >> 31);
    return difference & ~(*borrow & all_if(clamp));
}

/* The flag is bit 64 of the exact sum. */
ALWAYS_INLINE uint64_t add_wide(uint64_t a, uint64_t b, bool is_signed, uint32_t *flag)
{
    uint64_t sum = a + b;
    uint64_t top = (a & b) | ((a | b) & ~sum);
    *flag = (uint32_t)((int32_t)((is_signed ? top ^ a ^ b : top) >> 32) >> 31);
    return sum;
}

ALWAYS_INLINE int64_t product_u24(uint32_t a, uint32_t b)
{
    return (int64_t)((uint64_t)(a & 0xffffff) * (b & 0xffffff));
}

ALWAYS_INLINE int64_t product_i24(uint32_t a, uint32_t b)
{
    return (int64_t)isa_signed(a, 24) * isa_signed(b, 24);
}

ALWAYS_INLINE uint32_t ones32(uint32_t count)
{
    return (UINT32_C(1) << count) - 1;
}

ALWAYS_INLINE uint64_t ones64(uint32_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

ALWAYS_INLINE int32_t signed_field(int32_t value, uint32_t offset, uint32_t width)
{
    return width ? isa_signed((uint32_t)(value >> offset), width) : 0;
}

ALWAYS_INLINE int64_t signed_field64(int64_t value, uint32_t offset, uint32_t width)
{
    uint32_t above = 64 - MIN(width, 64);
    return width ? (int64_t)((uint64_t)(value >> offset) << above) >> above : 0;
}

ALWAYS_INLINE uint32_t reverse32(uint32_t x)
{
    x = (x & 0x55555555) << 1 | (x >> 1 & 0x55555555);
    x = (x & 0x33333333) << 2 | (x >> 2 & 0x33333333);
    x = (x & 0x0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(x);
}

ALWAYS_INLINE uint64_t join(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The low word of @p high and @p low together, shifted by less than 32. */
ALWAYS_INLINE uint32_t funnel_right(uint32_t high, uint32_t low, uint32_t count)
{
    return low >> count | high << 1 << (31 - count);
}

ALWAYS_INLINE uint32_t join16(int64_t high, int64_t low)
{
    return (uint32_t)high << 16 | ((uint32_t)low & 0xffff);
}

/* The searches for a bit give -1 if there is none. */
ALWAYS_INLINE int32_t lowest_one(uint64_t x)
{
    return x ? __builtin_ctzll(x) : -1;
}

ALWAYS_INLINE int32_t leading_zeros32(uint32_t x)
{
    return x ? __builtin_clz(x) : -1;
}

ALWAYS_INLINE int32_t leading_zeros64(uint64_t x)
{
    return x ? __builtin_clzll(x) : -1;
}

/* v_perm_b32: each byte of @p selectors picks one of @p bytes, the sign of a word, 0 or 0xff. */
ALWAYS_INLINE uint32_t permute_bytes(uint64_t bytes, uint32_t selectors)
{
    uint32_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        uint32_t selector = selectors >> shift & 0xff;
        uint32_t byte = selector < 8    ? (uint32_t)(bytes >> 8 * selector)
                        : selector < 12 ? all_if(isa_bit(bytes, 16 * (selector - 8) + 15))
                                        : all_if(selector > 12);
        result |= (byte & 0xff) << shift;
    }
    return result;
}

ALWAYS_INLINE int64_t element(uint32_t word, unsigned shift, unsigned width, bool is_signed)
{
    return is_signed ? isa_signed(word >> shift, width) : (int32_t)(word >> shift & ones32(width));
}

ALWAYS_INLINE int64_t dot(uint32_t a, uint32_t b, unsigned width, bool is_signed)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width)
        sum += element(a, shift, width, is_signed) * element(b, shift, width, is_signed);
    return sum;
}

/* The sum of absolute differences; if @p masked, without the elements in which @p b is 0. */
ALWAYS_INLINE int64_t differences(uint32_t a, uint32_t b, unsigned width, bool masked)
{
    int64_t sum = 0;
    for (unsigned shift = 0; shift < 32; shift += width) {
        int64_t x = element(a, shift, width, false), y = element(b, shift, width, false);
        sum += masked && !y ? 0 : MAX(x, y) - MIN(x, y);
    }
    return sum;
}

ALWAYS_INLINE uint32_t average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
    return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & round_up & 0x01010101);
}

ALWAYS_INLINE uint32_t replace_byte(uint32_t word, uint32_t index, uint32_t byte)
{
    return (word & ~(0xffu << index % 4 * 8)) | byte << index % 4 * 8;
}

#endif
