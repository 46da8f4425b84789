/* A part of a row: as many lanes as one of the host's vector registers holds. This is the only
 * file in which AVX2 and AVX-512 differ. */
#ifndef UMX_EMU_ISA_PART_H
#define UMX_EMU_ISA_PART_H

#include "emu/isa/core/lanes.h"

#ifdef __AVX512F__
#define FOR_THIS_WIDTH(name) name##_avx512
enum { PART_LANES = 16 };
#else
#define FOR_THIS_WIDTH(name) name##_avx2
enum { PART_LANES = 8 };
#endif

enum { PARTS = ISA_LANES / PART_LANES, WHOLE_PART = (1 << PART_LANES) - 1 };

typedef uint32_t part __attribute__((vector_size(4 * PART_LANES)));
typedef uint32_t piece __attribute__((vector_size(16)));

enum { PIECES = sizeof(part) / sizeof(piece) };

/** Loops over the first lane of each part. */
#define EACH_PART(first) for (size_t first = 0; (first) < ISA_LANES; (first) += PART_LANES)
/** Likewise, but only for the parts that have some of @p lanes. */
#define EACH_PART_WITH(first, lanes)                                                       \
    for (uint64_t parts_left = (lanes), first;                                             \
         parts_left && ((first) = first_lane(parts_left) / PART_LANES * PART_LANES, true); \
         parts_left &= ~((uint64_t)WHOLE_PART << (first)))
#define UNROLLED _Pragma("GCC unroll 8")

/** The bits of @p lanes for the part that starts at lane @p first. */
ALWAYS_INLINE unsigned bits_of_part(uint64_t lanes, size_t first)
{
    return lanes >> first & WHOLE_PART;
}

ALWAYS_INLINE part load_part(const void *from)
{
    part value;
    memcpy(&value, from, sizeof value);
    return value;
}

ALWAYS_INLINE void store_part(void *to, part value)
{
    memcpy(to, &value, sizeof value);
}

ALWAYS_INLINE part same_in_all(uint32_t value)
{
    return (part){0} + value;
}

/*  lane_numbers   0, 1, 2 and so on
 *  part_of_bits   all ones in the lanes whose bit is set
 *  bits_of_signs  the opposite, from each lane's top bit
 *  choose         the lanes of @p set where the bit is set, and the others of @p clear
 *  is_zero        whether every lane is
 *  exceeding      a bit for each lane of @p a that is greater than that of @p b
 *  differing      a bit for each lane in which @p a and @p b differ
 *  one_shifted    1 << count, or 0 for a count of 32 or more
 *  or_of_pairs    all pairs of lanes ORed together, as 64-bit values
 *  permute        for each lane, the word of @p value that it names, modulo the lanes of a part
 *  pick_words     likewise, of @p a and then @p b
 *  evens, odds    every other word of @p a, and then of @p b
 *  zip            the opposite: words of @p a and @p b in turn, from their low or high @p half
 *  load_short     an array of values of 1 or 2 @p bytes, each extended with zeros
 *  store_short    the opposite, from the low bits of each lane
 *  join_pieces    a part from its pieces of 128 bits
 *  store_where    stores the lanes whose top bit is set in @p mask, and touches no others
 *
 * Moving data between the 128-bit pieces of a register costs more than most arithmetic. So the
 * last three work within those pieces, and put the lanes in an order that only they agree on.
 *
 *  widen          64-bit values, for one @p half of the lanes
 *  narrow         the low or high @p word of the values in both halves
 *  multiply       64-bit products of the low words of such values */
#ifdef __AVX512F__

ALWAYS_INLINE part lane_numbers(void)
{
    return (part){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
}

ALWAYS_INLINE part part_of_bits(unsigned bits)
{
    return (part)_mm512_movm_epi32((__mmask16)bits);
}

ALWAYS_INLINE unsigned bits_of_signs(part value)
{
    return _mm512_movepi32_mask((__m512i)value);
}

ALWAYS_INLINE part choose(unsigned bits, part set, part clear)
{
    return (part)_mm512_mask_blend_epi32((__mmask16)bits, (__m512i)clear, (__m512i)set);
}

ALWAYS_INLINE bool is_zero(part value)
{
    return !_mm512_test_epi32_mask((__m512i)value, (__m512i)value);
}

ALWAYS_INLINE unsigned exceeding(part a, part b)
{
    return _mm512_cmpgt_epu32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE unsigned differing(part a, part b)
{
    return _mm512_cmpneq_epu32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE part one_shifted(part count)
{
    return (part)_mm512_sllv_epi32(_mm512_set1_epi32(1), (__m512i)count);
}

ALWAYS_INLINE uint64_t or_of_pairs(part value)
{
    return (uint64_t)_mm512_reduce_or_epi64((__m512i)value);
}

ALWAYS_INLINE part permute(part value, part indexes)
{
    return (part)_mm512_permutexvar_epi32((__m512i)indexes, (__m512i)value);
}

ALWAYS_INLINE part pick_words(part a, part b, part indexes)
{
    return (part)_mm512_permutex2var_epi32((__m512i)a, (__m512i)indexes, (__m512i)b);
}

ALWAYS_INLINE part evens(part a, part b)
{
    return pick_words(a, b, lane_numbers() * 2);
}

ALWAYS_INLINE part odds(part a, part b)
{
    return pick_words(a, b, lane_numbers() * 2 + 1);
}

ALWAYS_INLINE part zip(part a, part b, unsigned half)
{
    return pick_words(a, b, lane_numbers() / 2 + lane_numbers() % 2 * 16 + half * 8);
}

ALWAYS_INLINE part load_short(const void *from, size_t bytes)
{
    return (part)(bytes == 1 ? _mm512_cvtepu8_epi32(_mm_loadu_si128(from))
                             : _mm512_cvtepu16_epi32(_mm256_loadu_si256(from)));
}

ALWAYS_INLINE void store_short(void *to, part value, size_t bytes)
{
    if (bytes == 1)
        _mm_storeu_si128(to, _mm512_cvtepi32_epi8((__m512i)value));
    else
        _mm256_storeu_si256(to, _mm512_cvtepi32_epi16((__m512i)value));
}

ALWAYS_INLINE part join_pieces(const piece pieces[PIECES])
{
    __m256i low = _mm256_set_m128i((__m128i)pieces[1], (__m128i)pieces[0]);
    __m256i high = _mm256_set_m128i((__m128i)pieces[3], (__m128i)pieces[2]);
    return (part)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

ALWAYS_INLINE void store_where(void *to, part value, part mask)
{
    _mm512_mask_storeu_epi32(to, (__mmask16)bits_of_signs(mask), (__m512i)value);
}

ALWAYS_INLINE part widen(part low, part high, unsigned half)
{
    return (part)(half ? _mm512_unpackhi_epi32((__m512i)low, (__m512i)high)
                       : _mm512_unpacklo_epi32((__m512i)low, (__m512i)high));
}

ALWAYS_INLINE part narrow(const part halves[2], unsigned word)
{
    __m512 a = (__m512)halves[0], b = (__m512)halves[1];
    return (part)(word ? _mm512_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1))
                       : _mm512_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)));
}

ALWAYS_INLINE part multiply(part a, part b, bool is_signed)
{
    return (part)(is_signed ? _mm512_mul_epi32((__m512i)a, (__m512i)b)
                            : _mm512_mul_epu32((__m512i)a, (__m512i)b));
}

#else

ALWAYS_INLINE part lane_numbers(void)
{
    return (part){0, 1, 2, 3, 4, 5, 6, 7};
}

ALWAYS_INLINE part part_of_bits(unsigned bits)
{
    return (part)((same_in_all(bits) & load_part(lane_bits)) == load_part(lane_bits));
}

ALWAYS_INLINE unsigned bits_of_signs(part value)
{
    return (unsigned)_mm256_movemask_ps((__m256)value);
}

ALWAYS_INLINE part choose(unsigned bits, part set, part clear)
{
    return (part)_mm256_blendv_ps((__m256)clear, (__m256)set,
                                  (__m256)(same_in_all(bits) << (31 - lane_numbers())));
}

ALWAYS_INLINE bool is_zero(part value)
{
    return _mm256_testz_si256((__m256i)value, (__m256i)value);
}

ALWAYS_INLINE unsigned exceeding(part a, part b)
{
    return bits_of_signs((part)(a > b));
}

ALWAYS_INLINE unsigned differing(part a, part b)
{
    return bits_of_signs((part)(a == b)) ^ WHOLE_PART;
}

ALWAYS_INLINE part one_shifted(part count)
{
    return (part)_mm256_sllv_epi32(_mm256_set1_epi32(1), (__m256i)count);
}

ALWAYS_INLINE uint64_t or_of_pairs(part value)
{
    __m128i two =
        _mm256_castsi256_si128((__m256i)value) | _mm256_extracti128_si256((__m256i)value, 1);
    return (uint64_t)(two[0] | two[1]);
}

ALWAYS_INLINE part permute(part value, part indexes)
{
    return (part)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)indexes);
}

ALWAYS_INLINE part pick_words(part a, part b, part indexes)
{
    return (part)_mm256_blendv_ps((__m256)permute(a, indexes), (__m256)permute(b, indexes),
                                  (__m256)(indexes << 28));
}

ALWAYS_INLINE part load_short(const void *from, size_t bytes)
{
    return (part)(bytes == 1 ? _mm256_cvtepu8_epi32(_mm_loadu_si64(from))
                             : _mm256_cvtepu16_epi32(_mm_loadu_si128(from)));
}

ALWAYS_INLINE void store_short(void *to, part value, size_t bytes)
{
    __m256i low = (__m256i)(value & (bytes == 1 ? 0xffu : 0xffffu));
    __m128i halves =
        _mm_packus_epi32(_mm256_castsi256_si128(low), _mm256_extracti128_si256(low, 1));
    if (bytes == 1)
        _mm_storeu_si64(to, _mm_packus_epi16(halves, halves));
    else
        _mm_storeu_si128(to, halves);
}

ALWAYS_INLINE part join_pieces(const piece pieces[PIECES])
{
    return (part)_mm256_set_m128i((__m128i)pieces[1], (__m128i)pieces[0]);
}

ALWAYS_INLINE void store_where(void *to, part value, part mask)
{
    _mm256_maskstore_epi32(to, (__m256i)mask, (__m256i)value);
}

ALWAYS_INLINE part widen(part low, part high, unsigned half)
{
    return (part)(half ? _mm256_unpackhi_epi32((__m256i)low, (__m256i)high)
                       : _mm256_unpacklo_epi32((__m256i)low, (__m256i)high));
}

ALWAYS_INLINE part narrow(const part halves[2], unsigned word)
{
    __m256 a = (__m256)halves[0], b = (__m256)halves[1];
    return (part)(word ? _mm256_shuffle_ps(a, b, _MM_SHUFFLE(3, 1, 3, 1))
                       : _mm256_shuffle_ps(a, b, _MM_SHUFFLE(2, 0, 2, 0)));
}

ALWAYS_INLINE part swap_middle_pairs(part value)
{
    return (part)_mm256_permute4x64_epi64((__m256i)value, _MM_SHUFFLE(3, 1, 2, 0));
}

ALWAYS_INLINE part evens(part a, part b)
{
    return swap_middle_pairs(narrow((part[]){a, b}, 0));
}

ALWAYS_INLINE part odds(part a, part b)
{
    return swap_middle_pairs(narrow((part[]){a, b}, 1));
}

ALWAYS_INLINE part zip(part a, part b, unsigned half)
{
    return widen(swap_middle_pairs(a), swap_middle_pairs(b), half);
}

ALWAYS_INLINE part multiply(part a, part b, bool is_signed)
{
    return (part)(is_signed ? _mm256_mul_epi32((__m256i)a, (__m256i)b)
                            : _mm256_mul_epu32((__m256i)a, (__m256i)b));
}

#endif

/** 64-bit values, in the order that widen() gives. It matters to no operation. */
union wide_values {
    part halves[2];
    uint64_t lanes[PART_LANES];
};

ALWAYS_INLINE union wide_values widened(part low, part high)
{
    return (union wide_values){{widen(low, high, 0), widen(low, high, 1)}};
}

/** For each lane, the word of a whole @p row that it names, modulo 64. */
ALWAYS_INLINE part pick_lanes(const uint32_t *row, part lanes)
{
    part picked = pick_words(load_part(row), load_part(row + PART_LANES), lanes);
    UNROLLED for (uint32_t first = 2 * PART_LANES; first < ISA_LANES; first += 2 * PART_LANES)
        picked =
            choose(exceeding(lanes % ISA_LANES, same_in_all(first - 1)),
                   pick_words(load_part(row + first), load_part(row + first + PART_LANES), lanes),
                   picked);
    return picked;
}

ALWAYS_INLINE part pick_of_three(const part from[3], part indexes)
{
    part later = choose(exceeding(indexes, same_in_all(2 * PART_LANES - 1)),
                        permute(from[2], indexes), permute(from[1], indexes));
    return choose(exceeding(indexes, same_in_all(PART_LANES - 1)), later,
                  permute(from[0], indexes));
}

/** These two are to three parts what evens(), odds() and zip() are to two. */
ALWAYS_INLINE part every_third(const part from[3], uint32_t first)
{
    return pick_of_three(from, lane_numbers() * 3 + first);
}

ALWAYS_INLINE part zip_three(const part from[3], uint32_t third)
{
    part words = lane_numbers() + third * PART_LANES;
    return pick_of_three(from, words % 3 * PART_LANES + words / 3);
}

/** Writes the lanes of @p value whose @p bits are set. The empty assembly keeps compilers from
 * making this a masked store, for which the next load would have to wait. */
ALWAYS_INLINE void store_lanes(uint32_t *to, part value, unsigned bits)
{
    if (bits != WHOLE_PART) {
        value = choose(bits, value, load_part(to));
        __asm__("" : "+v"(value));
    }
    store_part(to, value);
}

#endif
