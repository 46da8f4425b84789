/* The moves that load from private memory and store to it, with scratch, buffer or flat
 * instructions. That memory has a row for each word, as the registers have.
 *
 * They take the accesses that are aligned to their size, or to a word. A move has no first row if
 * its instruction has no vector address. */
#include "emu/isa/core/buffer.h"
#include "emu/isa/quick/strides.h"

enum { ROW_BYTES = 4 * ISA_LANES };

/** Finds what is added to each lane's address. @return false for a buffer in global memory. */
ALWAYS_INLINE bool find_shift(struct isa_wave *wave, const struct isa_move *move, uint32_t *shift)
{
    const struct isa_addressing *addressing = &move->instruction->addressing;
    *shift = move->scalars[1][0].constant;
    if (addressing->segment != ISA_BUFFER) {
        *shift += scalar_word(wave, move->scalars[0][0]);
        return true;
    }
    struct isa_buffer buffer = isa_buffer_at(wave, addressing->base.value);
    *shift += (uint32_t)((buffer.base + scalar_word(wave, move->scalars[2][0])) / ISA_LANES);
    return buffer.swizzled;
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, struct registers data)
{
    const uint32_t *offsets = word_at(wave, move->rows[0]);
    uint64_t exec = isa_exec(wave);
    uint32_t shift, places[PART_LANES];
    if (!find_shift(wave, move, &shift) || wave->private_bytes < data.bytes ||
        lanes_beyond(offsets, shift, UINT32_MAX, wave->private_bytes - data.bytes) & exec ||
        lanes_beyond(offsets, shift, alignment_of(data) - 1, 0) & exec)
        return isa_move_plainly(wave, move);
    EACH_PART_WITH(first, exec) {
        part at = load_part(offsets + first) + shift;
        store_part(places, at / 4 * ROW_BYTES + (lane_numbers() + (uint32_t)first) * 4 + at % 4);
        struct registers word = data;
        word.bytes = alignment_of(data);
        for (size_t i = 0; i < data.bytes / word.bytes; i++)
            move_each_lane(from_lane(word, i * ISA_LANES + first),
                           (struct area){.start = wave->scratch + i * ROW_BYTES, .offsets = places},
                           bits_of_part(exec, first));
    }
    wave->clock_pc = 0;
    return go_on(wave, move);
}

/** Moves a part of the @p rows in which all lanes' data begin, at the same @p byte of a word. */
ALWAYS_INLINE void move_rows(struct registers data, uint32_t *rows, uint32_t byte, unsigned active)
{
    if (data.bytes < 4 && data.write) {
        uint32_t field = ((UINT32_C(1) << 8 * data.bytes) - 1) << 8 * byte;
        part values = load_part(data.rows) >> data.extension.shift << 8 * byte;
        store_lanes(rows, (values & field) | (load_part(rows) & ~field), active);
    } else if (data.bytes < 4) {
        set_short_lanes(data, load_part(rows) >> 8 * byte, active);
    }
    UNROLLED for (size_t i = 0; i < data.bytes / 4; i++)
        store_lanes((data.write ? rows : data.rows) + i * ISA_LANES,
                    load_part((data.write ? data.rows : rows) + i * ISA_LANES), active);
}

/* Spills and unoptimised code use the same offset in every lane. */
ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               struct registers data, isa_mover *scattered)
{
    uint64_t exec = isa_exec(wave);
    uint32_t offset;
    if (!exec || !find_shift(wave, move, &offset))
        return isa_move_plainly(wave, move);
    if (move->rows[0]) {
        const uint32_t *offsets = word_at(wave, move->rows[0]);
        if (!rises_by(offsets, 0, exec))
            return scattered(wave, move);
        offset += offsets[first_lane(exec)];
    }
    if (offset % alignment_of(data) || (uint64_t)offset + data.bytes > wave->private_bytes)
        return isa_move_plainly(wave, move);
    uint32_t *rows = (uint32_t *)(wave->scratch + (size_t)offset / 4 * ROW_BYTES);
    if (exec == ISA_ALL_LANES) {
        UNROLLED EACH_PART(first)
            move_rows(from_lane(data, first), rows + first, offset % 4, WHOLE_PART);
    } else {
        EACH_PART_WITH(first, exec)
            move_rows(from_lane(data, first), rows + first, offset % 4, bits_of_part(exec, first));
    }
    wave->clock_pc = 0;
    return go_on(wave, move);
}

ACCESS_MOVERS(private)

const struct isa_access_movers FOR_THIS_WIDTH(isa_private_movers) = {.by_size = ALL_SIZES(private)};
