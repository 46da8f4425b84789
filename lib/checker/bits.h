/* Bitmaps that have one bit for each byte of memory. Running kernels set bits without holding the
 * lock, so every word is read and written atomically. */
#ifndef UMX_CHECKER_BITS_H
#define UMX_CHECKER_BITS_H

#include "checker/extents.h"

#include <stdatomic.h>

enum { WORD_BITS = 64, PAGE_WORDS = UMX_PAGE_BYTES / WORD_BITS };

typedef _Atomic uint64_t bit_word;

static inline uint64_t bits_word(const bit_word *word)
{
    return atomic_load_explicit(word, memory_order_relaxed);
}

/** Sets @p bits in @p word. @return the bits that were not already set. */
static inline uint64_t bits_gain(bit_word *word, uint64_t bits)
{
    uint64_t fresh = bits & ~bits_word(word);
    if (fresh && bits == UINT64_MAX)
        atomic_store_explicit(word, bits, memory_order_relaxed);
    else if (fresh)
        atomic_fetch_or_explicit(word, fresh, memory_order_relaxed);
    return fresh;
}

/** Gives a mask of the bits of word number @p index that lie in @p at. @p at must overlap that
 *  word. */
static inline uint64_t bits_within(struct extent at, uint64_t index)
{
    uint64_t low = at.start / WORD_BITS == index ? at.start % WORD_BITS : 0;
    uint64_t high = (at.end - 1) / WORD_BITS == index ? (at.end - 1) % WORD_BITS : WORD_BITS - 1;
    return UINT64_MAX << low & UINT64_MAX >> (WORD_BITS - 1 - high);
}

/** Loops over the indices of the words that overlap @p at. */
#define BITS_FOREACH(index, at)                   \
    for (uint64_t index = (at).start / WORD_BITS; \
         extent_bytes(at) && (index)*WORD_BITS < (at).end; (index)++)

/** Widens each set bit to its whole aligned group of @p width bits. @p width is 4 or 8. */
static inline uint64_t bits_widened(uint64_t bits, unsigned width)
{
    uint64_t group = (UINT64_C(1) << width) - 1;
    for (unsigned step = 1; step < width; step *= 2)
        bits |= bits >> step;
    return (bits & UINT64_MAX / group) * group;
}

/** Gives the 64 bits of a page's bitmap that start at bit @p first. Bits outside the page are 0,
 *  and @p first can be negative. A NULL bitmap has every bit set. */
uint64_t bits_window(const bit_word *map, int64_t first);

void bits_set(bit_word *map, struct extent at);
void bits_clear(bit_word *map, struct extent at);

/** The number of set bits in a range, and the position of the first. */
struct bits_found {
    uint64_t count, first;
};

/** Finds the bits in @p at that are set in both bitmaps. A NULL bitmap has every bit set. */
struct bits_found bits_in_both(const bit_word *a, const bit_word *b, struct extent at);

bool bits_are_all(const bit_word *map, struct extent at);

/** Copies the range @p from of @p source into @p map, starting at bit @p to. */
void bits_copy(bit_word *map, uint64_t to, const bit_word *source, struct extent from);

#endif
