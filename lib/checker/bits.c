#include "checker/bits.h"

static uint64_t words_end(struct extent at)
{
    return at.start < at.end ? (at.end - 1) / WORD_BITS + 1 : 0;
}

void bits_set(bit_word *map, struct extent at)
{
    for (uint64_t i = at.start / WORD_BITS; i < words_end(at); i++)
        bits_gain(&map[i], bits_within(at, i));
}

static void lose(bit_word *word, uint64_t bits)
{
    if (bits_word(word) & bits)
        atomic_fetch_and_explicit(word, ~bits, memory_order_relaxed);
}

void bits_clear(bit_word *map, struct extent at)
{
    for (uint64_t i = at.start / WORD_BITS; i < words_end(at); i++)
        lose(&map[i], bits_within(at, i));
}

struct bits_found bits_in_both(const bit_word *a, const bit_word *b, struct extent at)
{
    struct bits_found found = {0};
    if (!a && !b)
        return (struct bits_found){extent_bytes(at), at.start};
    for (uint64_t i = at.start / WORD_BITS; i < words_end(at); i++) {
        uint64_t bits = bits_within(at, i);
        bits &= (a ? bits_word(&a[i]) : bits) & (b ? bits_word(&b[i]) : bits);
        if (bits && !found.count)
            found.first = i * WORD_BITS + (uint64_t)__builtin_ctzll(bits);
        if (bits)
            found.count += bits == UINT64_MAX ? WORD_BITS : (uint64_t)__builtin_popcountll(bits);
    }
    return found;
}

bool bits_are_all(const bit_word *map, struct extent at)
{
    for (uint64_t i = at.start / WORD_BITS; map && i < words_end(at); i++)
        if (bits_word(&map[i]) != UINT64_MAX && bits_within(at, i) & ~bits_word(&map[i]))
            return false;
    return true;
}

void bits_copy(bit_word *map, uint64_t to, const bit_word *source, struct extent from)
{
    while (from.start < from.end) {
        uint64_t count =
            MIN(extent_bytes(from), WORD_BITS - MAX(to % WORD_BITS, from.start % WORD_BITS));
        uint64_t place = bits_within(extent_of(to, count), to / WORD_BITS);
        uint64_t bits = bits_word(&source[from.start / WORD_BITS]) >> from.start % WORD_BITS
                                                                          << to % WORD_BITS;
        bits_gain(&map[to / WORD_BITS], bits & place);
        lose(&map[to / WORD_BITS], ~bits & place);
        from.start += count;
        to += count;
    }
}

static uint64_t word_or_none(const bit_word *map, int64_t index)
{
    if (index < 0 || index >= PAGE_WORDS)
        return 0;
    return map ? bits_word(&map[index]) : UINT64_MAX;
}

uint64_t bits_window(const bit_word *map, int64_t first)
{
    unsigned shift = (uint64_t)first % WORD_BITS;
    int64_t index = (first - shift) / WORD_BITS;
    uint64_t low = word_or_none(map, index) >> shift;
    return shift ? low | word_or_none(map, index + 1) << (WORD_BITS - shift) : low;
}
