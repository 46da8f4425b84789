/* Finds patterns in the addresses of a whole wave, and moves lanes that lie at even distances. */
#ifndef UMX_EMU_ISA_QUICK_STRIDES_H
#define UMX_EMU_ISA_QUICK_STRIDES_H

#include "emu/isa/quick/data.h"

/** Zero if the 64 values of @p row rise by @p step from each to the next, perhaps wrapping. */
ALWAYS_INLINE part strays_from_run(const uint32_t *row, uint32_t step)
{
    part stray = {0}, expected = row[0] + lane_numbers() * step;
    UNROLLED EACH_PART(first) stray |= load_part(row + first) ^ (expected + (uint32_t)first * step);
    return stray;
}

/** The same test for only some @p lanes, of which there must be one. */
ALWAYS_INLINE bool rises_by(const uint32_t *row, uint32_t step, uint64_t lanes)
{
    part stray = {0},
         expected = row[first_lane(lanes)] - first_lane(lanes) * step + lane_numbers() * step;
    UNROLLED EACH_PART(first) stray |=
        choose(bits_of_part(lanes, first),
               load_part(row + first) ^ (expected + (uint32_t)first * step), (part){0});
    return is_zero(stray);
}

#define IRREGULAR UINT32_MAX

/** The bytes from each of @p lanes to the next, if all lie in the area. Unless that is 0, no lane
 *  between them is inactive. IRREGULAR if there is no such number. */
ALWAYS_INLINE uint32_t stride_of(struct area area, uint64_t lanes, uint32_t bytes)
{
    uint32_t lead = first_lane(lanes), steps = last_lane(lanes) - lead;
    uint32_t stride = area.offsets[second_lane(lanes)] - area.offsets[lead];
    uint64_t span = (uint64_t)stride * steps, leading = area.offsets[lead] + area.shift;
    bool may_be = area.offsets[lead] + span == area.offsets[lead + steps] &&
                  leading + span + bytes <= area.size && (!stride || steps < count_lanes(lanes));
    return may_be && (!steps || rises_by(area.offsets, stride, lanes)) ? stride : IRREGULAR;
}

/** Whether lanes that walk an array from @p leading can be moved as whole parts. */
ALWAYS_INLINE bool fills_parts(struct registers data, struct area area, uint32_t leading,
                               uint64_t lanes)
{
    uint32_t lead = first_lane(lanes), after = (last_lane(lanes) | (PART_LANES - 1)) + 1;
    return (!data.write || data.bytes >= 4) && leading >= lead % PART_LANES * data.bytes &&
           leading + (after - lead) * data.bytes <= area.size;
}

ALWAYS_INLINE void move_strided(struct registers data, struct area area, uint64_t lanes,
                                uint32_t stride)
{
    size_t lead = first_lane(lanes), last = last_lane(lanes);
    uint32_t leading = area.offsets[lead] + area.shift;
    if (lead == last || (!stride && data.write)) {
        move_lane(from_lane(data, last), area.start + leading);
    } else if (!stride) {
        unsigned char value[4 * ISA_MAX_LANE_WORDS];
        memcpy(value, area.start + leading, data.bytes);
        UNROLLED EACH_PART(first)
            load_shared(from_lane(data, first), value, bits_of_part(lanes, first));
    } else if (stride == data.bytes && fills_parts(data, area, leading, lanes)) {
        EACH_PART_WITH(first, lanes)
            move_run(from_lane(data, first), area.start + (leading + (first - lead) * data.bytes),
                     bits_of_part(lanes, first));
    } else {
        _Pragma("GCC unroll 4") for (size_t lane = lead, place = leading; lane <= last;
                                     lane++, place += stride)
            move_lane(from_lane(data, lane), area.start + place);
    }
}

/** The lanes in which the word of @p row plus @p shift, ANDed with @p mask, exceeds @p limit. */
ALWAYS_INLINE uint64_t lanes_beyond(const uint32_t *row, uint32_t shift, uint32_t mask,
                                    uint32_t limit)
{
    uint64_t lanes = 0;
    UNROLLED EACH_PART(first) lanes |=
        (uint64_t)exceeding((load_part(row + first) + shift) & mask, same_in_all(limit)) << first;
    return lanes;
}

#endif
