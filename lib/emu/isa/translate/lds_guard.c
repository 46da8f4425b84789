#include "emu/isa/translate/lds_guard.h"

#include "emu/isa/core/traffic.h"
#include "emu/isa/quick/data.h"

/** Where a part's first lane would be, if its @p active ones are @p step apart. An address may be
 *  negative, and yet lie in LDS with its offset. */
ALWAYS_INLINE int32_t start_of(const uint32_t *row, unsigned active, uint32_t step)
{
    if (__builtin_expect(active & 1, 1))
        return (int32_t) * (const volatile uint32_t *)row; /* This load does not wait for EXEC. */
    return (int32_t)(row[first_lane(active)] - first_lane(active) * step);
}

/** Finds the parts of @p use that have some of @p lanes.
 *  @return Whether they have its shape, and stay in LDS. */
ALWAYS_INLINE bool find_parts(struct isa_wave *wave, struct isa_lds_use *use, uint64_t lanes)
{
    const uint32_t *row = word_at(wave, use->row);
    const uint32_t step = use->shape == ISA_WALKS ? use->bytes : 0;
    const uint32_t span = use->highest - use->lowest + use->bytes;
    const part steps = lane_numbers() * step, last_place = same_in_all(wave->lds_bytes - span);
    unsigned strays = span > wave->lds_bytes;
    int64_t end = INT64_MIN;
    UNROLLED EACH_PART(first)
    {
        unsigned active = bits_of_part(lanes, first);
        if (!active)
            continue;
        int32_t start = start_of(row + first, active, step);
        part addresses = load_part(row + first);
        strays |= active & (differing(addresses, (uint32_t)start + steps) |
                            exceeding(addresses + use->lowest, last_place));
        strays |= use->must_ascend & (start < end);
        end = (int64_t)start + PART_LANES * step;
        use->parts[first / PART_LANES].start = (uintptr_t)wave->lds + (uintptr_t)start;
    }
    return !strays;
}

void isa_learn_lds_shape(struct isa_wave *wave, const struct isa_move *move, uint32_t bytes)
{
    uint32_t offset = move->scalars[1][0].constant;
    uint8_t *misfits = isa_lds_misfits(wave->core, move->instruction->pc);
    struct isa_lds_use use = {
        .row = move->rows[0], .bytes = bytes, .lowest = offset, .highest = offset};
    for (use.shape = ISA_WALKS; use.shape <= ISA_SHARES; use.shape <<= 1)
        if (!(*misfits & use.shape) && !find_parts(wave, &use, isa_exec(wave)))
            *misfits |= (uint8_t)use.shape;
}

bool isa_guard_lds(struct isa_wave *wave, struct isa_lds_use *uses, const struct isa_move **entry)
{
    struct isa_core *core = wave->core;
    uint64_t exec = isa_exec(wave), cost = 0;
    if (!exec)
        return false;
    for (struct isa_lds_use *use = uses;; use++) {
        if (!find_parts(wave, use, exec)) {
            for (uint64_t pc = use->first_pc; pc <= use->last_pc; pc += sizeof(uint32_t))
                *isa_lds_misfits(core, pc) |= (uint8_t)use->shape;
            *entry = NULL;
            core->stamp++;
            return false;
        }
        const uint32_t *row = word_at(wave, use->row);
        uint32_t distance = row[second_lane(exec)] - row[first_lane(exec)];
        cost += use->accesses * lds_cost(exec, distance, use->bytes);
        if (use->is_last)
            break;
    }
    core->result.counts.lds_bytes += cost;
    wave->clock_pc = 0;
    return true;
}
