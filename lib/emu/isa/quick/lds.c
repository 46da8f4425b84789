/* The moves that load from LDS and store to it. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/quick/strides.h"

ALWAYS_INLINE struct area lds_of(struct isa_wave *wave, const struct isa_move *move)
{
    return (struct area){wave->lds, wave->lds_bytes, word_at(wave, move->rows[0]),
                         move->scalars[1][0].constant};
}

ALWAYS_INLINE void move_parts(struct registers data, struct area lds, uint64_t lanes)
{
    EACH_PART_WITH(first, lanes) {
        struct registers own = from_lane(data, first);
        struct area area = {lds.start, lds.size, lds.offsets + first, lds.shift};
        unsigned active = bits_of_part(lanes, first);
        if (!move_if_run(own, area, active) && !move_if_shared(own, area, active))
            move_irregular(own, area, active);
    }
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, struct registers data)
{
    struct area lds = lds_of(wave, move);
    uint64_t exec = isa_exec(wave);
    if (!exec || lds.size < data.bytes)
        return isa_move_plainly(wave, move);
    uint32_t stride = stride_of(lds, exec, data.bytes);
    if (stride == IRREGULAR &&
        lanes_beyond(lds.offsets, lds.shift, UINT32_MAX, lds.size - data.bytes) & exec)
        return isa_move_plainly(wave, move);
    wave->clock_pc = 0;
    count_lds(wave, exec, lds.offsets[second_lane(exec)] - lds.offsets[first_lane(exec)],
              data.bytes);
    if (stride == IRREGULAR)
        move_parts(data, lds, exec);
    else
        move_strided(data, lds, exec, stride);
    return go_on(wave, move);
}

/* A reduction's later steps use only the first lanes of one wave. */
ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               struct registers data, isa_mover *scattered)
{
    struct area lds = lds_of(wave, move);
    uint64_t exec = isa_exec(wave), start = lds.offsets[0] + lds.shift;
    if (exec == ISA_ALL_LANES) {
        if (!is_zero(strays_from_run(lds.offsets, data.bytes)) ||
            start + ISA_LANES * data.bytes > lds.size)
            return scattered(wave, move);
        count_lds(wave, ISA_ALL_LANES, data.bytes, data.bytes);
        move_whole_run(data, lds.start + start);
    } else {
        part run = lds.offsets[0] + lane_numbers() * data.bytes;
        if (exec > WHOLE_PART || (exec & 3) != 3 || (data.write && data.bytes < 4) ||
            differing(load_part(lds.offsets), run) & exec ||
            start + PART_LANES * data.bytes > lds.size)
            return scattered(wave, move);
        count_lds(wave, exec, data.bytes, data.bytes);
        move_run(data, lds.start + start, (unsigned)exec);
    }
    wave->clock_pc = 0;
    return go_on(wave, move);
}

ACCESS_MOVERS(lds)
