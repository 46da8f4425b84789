/* Moves data between rows of registers and an area of memory: a page, or LDS.
 *
 * The functions for one part or one lane take registers that have been advanced to that lane. */
#ifndef UMX_EMU_ISA_QUICK_DATA_H
#define UMX_EMU_ISA_QUICK_DATA_H

#include "emu/isa/core/access.h"
#include "emu/isa/core/part.h"
#include "emu/isa/quick/move.h"

/** The registers of an access. @c bytes and @c write are constants wherever this is inlined. */
struct registers {
    uint32_t *rows;
    uint32_t bytes; /**< For each lane. */
    bool write;
    struct isa_extension extension; /**< For less than a word. */
};

/** A lane's place in it is the lane's word of @c offsets plus @c shift, modulo 2^32. */
struct area {
    unsigned char *start;
    uint32_t size;
    const uint32_t *offsets;
    uint32_t shift;
};

ALWAYS_INLINE struct registers registers_of(struct isa_wave *wave, const struct isa_move *move,
                                            uint32_t bytes, bool write)
{
    struct registers data = {.rows = word_at(wave, move->to), .bytes = bytes, .write = write};
    if (bytes < 4)
        data.extension = isa_extension_of(move->instruction->opcode->traits, bytes);
    return data;
}

ALWAYS_INLINE struct registers from_lane(struct registers data, size_t lane)
{
    data.rows += lane;
    return data;
}

/** Writes values of less than a word, which are in the low bits of @p values. */
ALWAYS_INLINE void set_short_lanes(struct registers data, part values, unsigned active)
{
    typedef int32_t signed_part __attribute__((vector_size(sizeof(part))));
    unsigned above = 32 - 8 * data.bytes;
    part extended = (part)((signed_part)(values << above) >> above);
    store_lanes(data.rows, (extended & data.extension.used) << data.extension.shift, active);
}

/** Writes the @p active lanes from an array that has an element of whole words for every lane of
 *  the part. It changes @p array. */
ALWAYS_INLINE void set_lanes(struct registers data, part array[ISA_MAX_LANE_WORDS], unsigned active)
{
    size_t words = data.bytes / 4;
    part in[ISA_MAX_LANE_WORDS];
    /* Each round halves the distance between one lane's word and the next lane's. */
    UNROLLED for (size_t distance = words; distance > 1; distance /= 2)
    {
        UNROLLED for (size_t i = 0; i < words; i++) in[i] = array[i];
        UNROLLED for (size_t i = 0; i < words; i++) array[i] =
            words == 3      ? every_third(in, (uint32_t)i)
            : i < words / 2 ? evens(in[2 * i], in[2 * i + 1])
                            : odds(in[2 * i - words], in[2 * i - words + 1]);
    }
    UNROLLED for (size_t i = 0; i < words; i++)
        store_lanes(data.rows + i * ISA_LANES, array[i], active);
}

/** Loads the @p active lanes from an array with an element for every lane of the part. */
ALWAYS_INLINE void load_run(struct registers data, const unsigned char *from, unsigned active)
{
    part array[ISA_MAX_LANE_WORDS];
    UNROLLED for (size_t i = 0; i < data.bytes / 4; i++) array[i] =
        load_part(from + i * sizeof(part));
    if (data.bytes < 4)
        set_short_lanes(data, load_short(from, data.bytes), active);
    else
        set_lanes(data, array, active);
}

/** Turns a part of each of @p words rows into an array. */
ALWAYS_INLINE void interleave(part out[ISA_MAX_LANE_WORDS], size_t words)
{
    part in[ISA_MAX_LANE_WORDS];
    UNROLLED for (size_t distance = words; distance > 1; distance /= 2)
    {
        UNROLLED for (size_t i = 0; i < words; i++) in[i] = out[i];
        UNROLLED for (size_t i = 0; i < words; i++) out[i] =
            words == 3 ? zip_three(in, (uint32_t)i) : zip(in[i / 2], in[words / 2 + i / 2], i % 2);
    }
}

/** The opposite of load_run(). For less than a word, all lanes must be active. */
ALWAYS_INLINE void store_run(struct registers data, unsigned char *to, unsigned active)
{
    size_t words = data.bytes / 4;
    part values[ISA_MAX_LANE_WORDS], masks[ISA_MAX_LANE_WORDS];
    if (!words) {
        store_short(to, load_part(data.rows) >> data.extension.shift, data.bytes);
        return;
    }
    UNROLLED for (size_t i = 0; i < words; i++) values[i] = load_part(data.rows + i * ISA_LANES);
    interleave(values, words);
    if (active == WHOLE_PART) {
        UNROLLED for (size_t i = 0; i < words; i++) store_part(to + i * sizeof(part), values[i]);
        return;
    }
    UNROLLED for (size_t i = 0; i < words; i++) masks[i] = part_of_bits(active);
    interleave(masks, words);
    UNROLLED for (size_t i = 0; i < words; i++)
        store_where(to + i * sizeof(part), values[i], masks[i]);
}

ALWAYS_INLINE void move_run(struct registers data, unsigned char *memory, unsigned active)
{
    if (data.write)
        store_run(data, memory, active);
    else
        load_run(data, memory, active);
}

/** Moves all 64 lanes to or from an array. */
ALWAYS_INLINE void move_whole_run(struct registers data, unsigned char *memory)
{
    UNROLLED EACH_PART(first)
        move_run(from_lane(data, first), memory + data.bytes * first, WHOLE_PART);
}

ALWAYS_INLINE void move_short_lane(struct registers data, unsigned char *memory)
{
    uint32_t value = data.write ? *data.rows >> data.extension.shift : 0;
    if (data.write) {
        memcpy(memory, &value, data.bytes);
    } else {
        memcpy(&value, memory, data.bytes);
        *data.rows = isa_extended(value, data.bytes, data.extension);
    }
}

/** Two words are moved at once, so that another thread never sees half of a 64-bit value. */
ALWAYS_INLINE void move_lane(struct registers data, unsigned char *memory)
{
    size_t words = data.bytes / 4;
    if (!words)
        move_short_lane(data, memory);
    UNROLLED for (size_t i = 0; i + 1 < words; i += 2)
    {
        uint64_t pair = wide_lane(data.rows + i * ISA_LANES, 0);
        if (data.write) {
            memcpy(memory + 4 * i, &pair, sizeof pair);
        } else {
            memcpy(&pair, memory + 4 * i, sizeof pair);
            set_wide_lane(data.rows + i * ISA_LANES, 0, pair);
        }
    }
    if (words % 2) {
        void *own = data.rows + (words - 1) * ISA_LANES, *other = memory + 4 * (words - 1);
        memcpy(data.write ? other : own, data.write ? own : other, sizeof *data.rows);
    }
}

ALWAYS_INLINE void load_shared(struct registers data, const unsigned char *from, unsigned active)
{
    uint32_t value[ISA_MAX_LANE_WORDS] = {0};
    memcpy(value, from, data.bytes);
    if (data.bytes < 4)
        set_short_lanes(data, same_in_all(value[0]), active);
    UNROLLED for (size_t i = 0; i < data.bytes / 4; i++)
        store_lanes(data.rows + i * ISA_LANES, same_in_all(value[i]), active);
}

/** Loads 16 bytes for every lane of a part, with a quarter of the stores that move_lane() needs. */
ALWAYS_INLINE void gather_pieces(struct registers data, struct area area)
{
    part array[ISA_MAX_LANE_WORDS];
    piece pieces[PART_LANES];
    UNROLLED for (size_t i = 0; i < ISA_MAX_LANE_WORDS; i++)
    {
        UNROLLED for (size_t lane = i * PIECES; lane < (i + 1) * PIECES; lane++)
            memcpy(&pieces[lane], area.start + (area.offsets[lane] + area.shift), sizeof(piece));
        array[i] = join_pieces(&pieces[i * PIECES]);
    }
    set_lanes(data, array, WHOLE_PART);
}

/** The host's own gathers and scatters are slower than this. */
ALWAYS_INLINE void move_each_lane(struct registers data, struct area area, unsigned active)
{
    if (active == WHOLE_PART && !data.write && data.bytes == sizeof(piece)) {
        gather_pieces(data, area);
        return;
    }
    if (active == WHOLE_PART) {
        UNROLLED for (size_t lane = 0; lane < PART_LANES; lane++)
            move_lane(from_lane(data, lane), area.start + (area.offsets[lane] + area.shift));
        return;
    }
    for (; active; active &= active - 1)
        move_lane(from_lane(data, first_lane(active)),
                  area.start + (area.offsets[first_lane(active)] + area.shift));
}

/** Loads lanes whose data lie in the two parts' worth of bytes at @p from. Each is so many bytes
 *  @p further, and is aligned to its size or to a word. */
ALWAYS_INLINE void load_near(struct registers data, const unsigned char *from, part further,
                             unsigned active)
{
    part low = load_part(from), high = load_part(from + sizeof(part));
    if (data.bytes < 4)
        set_short_lanes(data, pick_words(low, high, further / 4) >> 8 * (further % 4), active);
    UNROLLED for (uint32_t i = 0; i < data.bytes / 4; i++)
        store_lanes(data.rows + i * ISA_LANES, pick_words(low, high, further / 4 + i), active);
}

ALWAYS_INLINE uint32_t alignment_of(struct registers data)
{
    return data.bytes < 4 ? data.bytes : 4;
}

/** The rest of this file's functions for a part need some @p active lanes. */
ALWAYS_INLINE uint32_t leading_place(struct area area, unsigned active)
{
    return area.offsets[first_lane(active)] + area.shift;
}

/** Moves the lanes if they walk an array of which a whole part lies in the area. */
ALWAYS_INLINE bool move_if_run(struct registers data, struct area area, unsigned active)
{
    uint32_t start = leading_place(area, active) - first_lane(active) * data.bytes;
    if (differing(load_part(area.offsets), start - area.shift + lane_numbers() * data.bytes) &
            active ||
        (uint64_t)start + PART_LANES * data.bytes > area.size ||
        (data.write && data.bytes < 4 && active != WHOLE_PART))
        return false;
    move_run(data, area.start + start, active);
    return true;
}

/** Moves the lanes if all have the first one's place. Of several stores, the last one counts. */
ALWAYS_INLINE bool move_if_shared(struct registers data, struct area area, unsigned active)
{
    unsigned char *memory = area.start + leading_place(area, active);
    if (differing(load_part(area.offsets), same_in_all(area.offsets[first_lane(active)])) & active)
        return false;
    if (data.write)
        move_lane(from_lane(data, last_lane(active)), memory);
    else
        load_shared(data, memory, active);
    return true;
}

/** Moves lanes that lie anywhere in the area. */
ALWAYS_INLINE void move_irregular(struct registers data, struct area area, unsigned active)
{
    const uint32_t near_bytes = 2 * sizeof(part), near = leading_place(area, active) & ~3u;
    part further = load_part(area.offsets) + (area.shift - near);
    part misaligned = further % alignment_of(data) * near_bytes;
    if (!data.write && near + near_bytes <= area.size &&
        !(exceeding(further | misaligned, same_in_all(near_bytes - data.bytes)) & active))
        load_near(data, area.start + near, further, active);
    else
        move_each_lane(data, area, active);
}

/** Defines an address space's movers from two inline functions: move_data() for the
 *  commonest pattern of addresses, and move_scattered(), to which it passes all other accesses. */
#define ACCESS_MOVER(name, bytes, write)                                                        \
    __attribute__((noinline)) static const struct isa_move *name##_scattered(                   \
        struct isa_wave *wave, const struct isa_move *move)                                     \
    {                                                                                           \
        return move_scattered(wave, move, registers_of(wave, move, bytes, write));              \
    }                                                                                           \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move)      \
    {                                                                                           \
        return move_data(wave, move, registers_of(wave, move, bytes, write), name##_scattered); \
    }
#define ACCESS_MOVERS_FOR(verb, write)  \
    ACCESS_MOVER(verb##_b8, 1, write)   \
    ACCESS_MOVER(verb##_b16, 2, write)  \
    ACCESS_MOVER(verb##_b32, 4, write)  \
    ACCESS_MOVER(verb##_b64, 8, write)  \
    ACCESS_MOVER(verb##_b96, 12, write) \
    ACCESS_MOVER(verb##_b128, 16, write)
#define BY_SIZE(verb)                                                          \
    {                                                                          \
        verb##_b8, verb##_b16, verb##_b32, verb##_b64, verb##_b96, verb##_b128 \
    }
#define ACCESS_MOVERS(space)               \
    ACCESS_MOVERS_FOR(space##_load, false) \
    ACCESS_MOVERS_FOR(space##_store, true)
#define ALL_SIZES(space)                              \
    {                                                 \
        BY_SIZE(space##_load), BY_SIZE(space##_store) \
    }

#endif
