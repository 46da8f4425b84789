/* The moves that load from LDS and store to it. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/quick/data.h"

ALWAYS_INLINE bool is_within_lds(const struct isa_wave *wave, const uint32_t *addresses,
                                 uint32_t offset, uint32_t bytes)
{
    part last = same_in_all(wave->lds_bytes - bytes);
    uint64_t outside = 0;
    UNROLLED EACH_PART(first) outside |=
        (uint64_t)exceeding(load_part(addresses + first) + offset, last) << first;
    return wave->lds_bytes >= bytes && !(outside & isa_exec(wave));
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, size_t words, bool write)
{
    const uint32_t *addresses = word_at(wave, move->rows[0]);
    uint32_t *rows = word_at(wave, move->to);
    uint32_t offset = move->scalars[1][0].constant, bytes = 4 * (uint32_t)words;
    uint64_t exec = isa_exec(wave);
    if (!exec || !is_within_lds(wave, addresses, offset, bytes))
        return isa_move_plainly(wave, move);
    wave->clock_pc = 0;
    count_lds(wave, exec, addresses[second_lane(exec)] - addresses[first_lane(exec)], bytes);
    EACH_PART(first)
        if (bits_of_part(exec, first))
            move_part(rows + first, wave->lds, wave->lds_bytes, addresses + first, offset,
                      bits_of_part(exec, first), words, write);
    return go_on(wave, move);
}

ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               size_t words, bool write, isa_mover *scattered)
{
    const uint32_t *addresses = word_at(wave, move->rows[0]);
    uint32_t start = addresses[0] + move->scalars[1][0].constant, bytes = 4 * (uint32_t)words;
    if (isa_exec(wave) != ISA_ALL_LANES || !is_zero(strays_from_run(addresses, bytes)) ||
        (uint64_t)start + ISA_LANES * bytes > wave->lds_bytes)
        return scattered(wave, move);
    wave->clock_pc = 0;
    count_lds(wave, ISA_ALL_LANES, bytes, bytes);
    move_whole_run(word_at(wave, move->to), wave->lds + start, words, write);
    return go_on(wave, move);
}

ACCESS_MOVERS(isa_lds_movers)
