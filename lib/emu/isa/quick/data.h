/* Moves one part's data between rows of registers and an area of memory: a page, or LDS.
 *
 * Each lane has 1, 2 or 4 @p words, which is a constant wherever these are inlined. @p rows
 * points at the part's first lane in the first register. */
#ifndef UMX_EMU_ISA_QUICK_DATA_H
#define UMX_EMU_ISA_QUICK_DATA_H

#include "emu/isa/quick/move.h"
#include "emu/isa/quick/movers.h"
#include "emu/isa/quick/part.h"

enum { MOST_WORDS = 4 };

/** Loads the @p active lanes from an array with an element for every lane of the part. */
ALWAYS_INLINE void load_run(uint32_t *rows, const unsigned char *from, size_t words,
                            unsigned active)
{
    part in[MOST_WORDS], out[MOST_WORDS];
    UNROLLED for (size_t i = 0; i < words; i++) out[i] = load_part(from + i * sizeof(part));
    /* Each round halves the distance between one lane's word and the next lane's. */
    UNROLLED for (size_t distance = words; distance > 1; distance /= 2)
    {
        memcpy(in, out, words * sizeof(part));
        UNROLLED for (size_t i = 0; i < words / 2; i++)
        {
            out[i] = evens(in[2 * i], in[2 * i + 1]);
            out[words / 2 + i] = odds(in[2 * i], in[2 * i + 1]);
        }
    }
    UNROLLED for (size_t i = 0; i < words; i++) store_lanes(rows + i * ISA_LANES, out[i], active);
}

/** Stores all lanes of the part as an array. */
ALWAYS_INLINE void store_run(const uint32_t *rows, unsigned char *to, size_t words)
{
    part in[MOST_WORDS], out[MOST_WORDS];
    UNROLLED for (size_t i = 0; i < words; i++) out[i] = load_part(rows + i * ISA_LANES);
    UNROLLED for (size_t distance = 1; distance < words; distance *= 2)
    {
        memcpy(in, out, words * sizeof(part));
        UNROLLED for (size_t i = 0; i < words; i++) out[i] =
            zip(in[i / 2], in[words / 2 + i / 2], i % 2);
    }
    UNROLLED for (size_t i = 0; i < words; i++) store_part(to + i * sizeof(part), out[i]);
}

/** Moves all 64 lanes to or from an array. */
ALWAYS_INLINE void move_whole_run(uint32_t *rows, unsigned char *memory, size_t words, bool write)
{
    UNROLLED EACH_PART(first)
    {
        if (write)
            store_run(rows + first, memory + 4 * words * first, words);
        else
            load_run(rows + first, memory + 4 * words * first, words, WHOLE_PART);
    }
}

/** Two words are moved at once, so that another thread never sees half of a 64-bit value. */
ALWAYS_INLINE void move_lane(uint32_t *rows, unsigned char *memory, size_t words, bool write)
{
    if (words == 1) {
        memcpy(write ? (void *)memory : rows, write ? (void *)rows : memory, sizeof *rows);
        return;
    }
    UNROLLED for (size_t i = 0; i < words; i += 2)
    {
        uint64_t pair = wide_lane(rows + i * ISA_LANES, 0);
        if (write) {
            memcpy(memory + 4 * i, &pair, sizeof pair);
        } else {
            memcpy(&pair, memory + 4 * i, sizeof pair);
            set_wide_lane(rows + i * ISA_LANES, 0, pair);
        }
    }
}

ALWAYS_INLINE void load_shared(uint32_t *rows, const unsigned char *from, size_t words,
                               unsigned active)
{
    uint32_t value[MOST_WORDS];
    memcpy(value, from, 4 * words);
    UNROLLED for (size_t i = 0; i < words; i++)
        store_lanes(rows + i * ISA_LANES, same_in_all(value[i]), active);
}

ALWAYS_INLINE bool agree(part a, part b, unsigned active)
{
    return !(exceeding(a ^ b, (part){0}) & active);
}

/** Moves the @p active lanes, of which there must be some. Their addresses are those in
 *  @p addresses plus @p shift, and must lie within the @p size bytes of @p area. */
ALWAYS_INLINE void move_part(uint32_t *rows, unsigned char *area, size_t size,
                             const uint32_t *addresses, uint32_t shift, unsigned active,
                             size_t words, bool write)
{
    uint32_t bytes = 4 * (uint32_t)words, lead = first_lane(active);
    part offsets = load_part(addresses) + shift;
    uint32_t leading = addresses[lead] + shift, start = leading - lead * bytes;
    bool is_run = agree(offsets, start + lane_numbers() * bytes, active) &&
                  (uint64_t)start + PART_LANES * bytes <= size;
    if (is_run && !write)
        load_run(rows, area + start, words, active);
    else if (is_run && active == WHOLE_PART)
        store_run(rows, area + start, words);
    else if (!write && agree(offsets, same_in_all(leading), active))
        load_shared(rows, area + leading, words, active);
    else
        for (unsigned left = active; left; left &= left - 1)
            move_lane(rows + first_lane(left), area + (addresses[first_lane(left)] + shift), words,
                      write);
}

/** Zero if the 64 values of @p row rise by @p step from each to the next, perhaps wrapping. */
ALWAYS_INLINE part strays_from_run(const uint32_t *row, uint32_t step)
{
    part stray = {0}, expected = row[0] + lane_numbers() * step;
    UNROLLED EACH_PART(first) stray |= load_part(row + first) ^ (expected + (uint32_t)first * step);
    return stray;
}

/** Defines the table of an address space's movers from two inline functions: move_data() for a
 *  wave that walks an array, and move_scattered(), to which it passes all other accesses. */
#define ACCESS_MOVER(name, words, write)                                                   \
    __attribute__((noinline)) static const struct isa_move *name##_scattered(              \
        struct isa_wave *wave, const struct isa_move *move)                                \
    {                                                                                      \
        return move_scattered(wave, move, words, write);                                   \
    }                                                                                      \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move) \
    {                                                                                      \
        return move_data(wave, move, words, write, name##_scattered);                      \
    }
#define ACCESS_MOVERS(table)                                 \
    ACCESS_MOVER(load_1, 1, false)                           \
    ACCESS_MOVER(load_2, 2, false)                           \
    ACCESS_MOVER(load_4, 4, false)                           \
    ACCESS_MOVER(store_1, 1, true)                           \
    ACCESS_MOVER(store_2, 2, true)                           \
    ACCESS_MOVER(store_4, 4, true)                           \
    const struct isa_access_movers FOR_THIS_WIDTH(table) = { \
        {{[1] = load_1, [2] = load_2, [4] = load_4},         \
         {[1] = store_1, [2] = store_2, [4] = store_4}}};

#endif
