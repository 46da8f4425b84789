/* The moves that pass values between lanes. */
#include "emu/isa/core/part.h"
#include "emu/isa/quick/move.h"

/** Copies @p row, with 0 in the lanes that are not in @p exec. */
ALWAYS_INLINE void offer(uint32_t offered[ISA_LANES], const uint32_t *row, uint64_t exec)
{
    UNROLLED EACH_PART(first) store_part(
        offered + first, choose(bits_of_part(exec, first), load_part(row + first), (part){0}));
}

static const struct isa_move *by_address(struct isa_wave *wave, const struct isa_move *move)
{
    const uint32_t *addresses = word_at(wave, move->rows[0]);
    uint32_t offered[ISA_LANES], *to = word_at(wave, move->to);
    uint32_t offset = move->scalars[1][0].constant;
    uint64_t exec = isa_exec(wave);
    offer(offered, word_at(wave, move->rows[1]), exec);
    UNROLLED EACH_PART(first)
        store_lanes(to + first, pick_lanes(offered, (load_part(addresses + first) + offset) / 4),
                    bits_of_part(exec, first));
    return go_on(wave, move);
}

/** @return The lanes written. */
ALWAYS_INLINE uint64_t follow_pattern(struct isa_wave *wave, const struct isa_move *move)
{
    const uint8_t *pattern = (const uint8_t *)(move->instruction + 1);
    uint32_t offered[ISA_LANES], active[ISA_LANES], *to = word_at(wave, move->to);
    uint64_t exec = isa_exec(wave), written = 0;
    uint64_t enabled = exec & scalar_pair(wave, move->scalars[0]);
    uint64_t takes_zero = scalar_pair(wave, move->scalars[1]);
    offer(offered, word_at(wave, move->rows[1]), exec);
    UNROLLED EACH_PART(first) store_part(active + first, part_of_bits(bits_of_part(exec, first)));
    UNROLLED EACH_PART(first)
    {
        part from = load_short(pattern + first, 1);
        unsigned supplied = exceeding(same_in_all(ISA_LANES), from);
        if (exec != ISA_ALL_LANES)
            supplied &= bits_of_signs(pick_lanes(active, from));
        unsigned lanes =
            bits_of_part(enabled, first) & (supplied | bits_of_part(takes_zero, first));
        store_lanes(to + first, choose(supplied, pick_lanes(offered, from), (part){0}), lanes);
        written |= (uint64_t)lanes << first;
    }
    return written;
}

static const struct isa_move *by_pattern(struct isa_wave *wave, const struct isa_move *move)
{
    follow_pattern(wave, move);
    return go_on(wave, move);
}

static const struct isa_move *by_pattern_for_next(struct isa_wave *wave,
                                                  const struct isa_move *move)
{
    wave->whole_exec = isa_exec(wave);
    isa_set_pair(wave, ISA_EXEC, follow_pattern(wave, move));
    return go_on(wave, move);
}

static const struct isa_move *restore_exec(struct isa_wave *wave, const struct isa_move *move)
{
    isa_set_pair(wave, ISA_EXEC, wave->whole_exec);
    return go_on(wave, move);
}

static const struct isa_move *read_first_lane(struct isa_wave *wave, const struct isa_move *move)
{
    uint64_t exec = isa_exec(wave);
    wave->s[move->to] = word_at(wave, move->rows[0])[exec ? first_lane(exec) : 0];
    return go_on(wave, move);
}

ALWAYS_INLINE unsigned chosen_lane(struct isa_wave *wave, const struct isa_move *move)
{
    return scalar_word(wave, move->scalars[1][0]) % ISA_LANES;
}

static const struct isa_move *read_lane(struct isa_wave *wave, const struct isa_move *move)
{
    wave->s[move->to] = word_at(wave, move->rows[0])[chosen_lane(wave, move)];
    return go_on(wave, move);
}

static const struct isa_move *write_lane(struct isa_wave *wave, const struct isa_move *move)
{
    word_at(wave, move->to)[chosen_lane(wave, move)] = scalar_word(wave, move->scalars[0][0]);
    return go_on(wave, move);
}

const struct isa_cross_lane_movers FOR_THIS_WIDTH(isa_cross_lane_movers) = {
    by_address,      by_pattern, by_pattern_for_next, restore_exec,
    read_first_lane, read_lane,  write_lane,
};
