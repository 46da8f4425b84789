/* The moves that load from LDS and store to it. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/quick/strides.h"
#include "emu/isa/translate/lds_guard.h"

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

/** The translator takes a load to walk an array, unless it is told here that it does not. */
ALWAYS_INLINE void tell_translator(struct isa_wave *wave, const struct isa_move *move,
                                   struct registers data)
{
#if ISA_HAS_TRANSLATOR && defined __AVX512F__
    if (!data.write && data.bytes >= 4 &&
        *isa_lds_misfits(wave->core, move->instruction->pc) != ISA_ANY_SHAPE &&
        move->instruction->number < VMEM && wave->core->dispatch->translate_after)
        isa_learn_lds_shape(wave, move, data.bytes);
#endif
    (void)wave, (void)move, (void)data;
}

ALWAYS_INLINE const struct isa_move *
move_scattered(struct isa_wave *wave, const struct isa_move *move, struct registers data)
{
    struct area lds = lds_of(wave, move);
    uint64_t exec = isa_exec(wave);
    if (!exec || lds.size < data.bytes)
        return isa_move_plainly(wave, move);
    tell_translator(wave, move, data);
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

/** Whether the lanes walk an array: all of them, or the first ones as in a reduction's later steps.
 */
ALWAYS_INLINE bool walk_array(const uint32_t *offsets, uint64_t exec, struct registers data)
{
    if (exec == ISA_ALL_LANES)
        return is_zero(strays_from_run(offsets, data.bytes));
    if (!exec || exec & (exec + 1) || (data.write && data.bytes < 4))
        return false;
    for (uint32_t first = 0; first < ISA_LANES && exec >> first; first += PART_LANES)
        if (differing(load_part(offsets + first),
                      offsets[0] + (lane_numbers() + first) * data.bytes) &
            bits_of_part(exec, first))
            return false;
    return true;
}

/** For lanes that walk an array. @return false, having done nothing, if it may leave LDS. */
ALWAYS_INLINE bool move_array(struct isa_wave *wave, const struct isa_move *move,
                              struct registers data)
{
    struct area lds = lds_of(wave, move);
    uint64_t exec = isa_exec(wave), start = lds.offsets[0] + lds.shift;
    uint32_t lanes = (last_lane(exec) / PART_LANES + 1) * PART_LANES;
    if (start + lanes * data.bytes > lds.size)
        return false;
    count_lds(wave, exec, exec > 1 ? data.bytes : 0, data.bytes);
    if (exec == ISA_ALL_LANES)
        move_whole_run(data, lds.start + start);
    else
        for (uint32_t first = 0; first < lanes; first += PART_LANES)
            move_run(from_lane(data, first), lds.start + start + first * data.bytes,
                     bits_of_part(exec, first));
    wave->clock_pc = 0;
    return true;
}

ALWAYS_INLINE const struct isa_move *move_data(struct isa_wave *wave, const struct isa_move *move,
                                               struct registers data, isa_mover *scattered)
{
    if (!walk_array(word_at(wave, move->rows[0]), isa_exec(wave), data) ||
        !move_array(wave, move, data))
        return scattered(wave, move);
    return go_on(wave, move);
}

ACCESS_MOVERS(lds)

ALWAYS_INLINE const struct isa_move *load_twice(struct isa_wave *wave, const struct isa_move *move,
                                                uint32_t bytes, isa_mover *scattered)
{
    struct registers first = registers_of(wave, move, bytes, false);
    if (!walk_array(word_at(wave, move->rows[0]), isa_exec(wave), first) ||
        !move_array(wave, move, first))
        return scattered(wave, move);
    move++;
    if (!move_array(wave, move, registers_of(wave, move, bytes, false)))
        return scattered(wave, move);
    return go_on(wave, move);
}

static const struct isa_move *load_twice_b32(struct isa_wave *wave, const struct isa_move *move)
{
    return load_twice(wave, move, 4, lds_load_b32_scattered);
}

static const struct isa_move *load_twice_b64(struct isa_wave *wave, const struct isa_move *move)
{
    return load_twice(wave, move, 8, lds_load_b64_scattered);
}

const struct isa_access_movers FOR_THIS_WIDTH(isa_lds_movers) = {ALL_SIZES(lds),
                                                                 {load_twice_b32, load_twice_b64}};
