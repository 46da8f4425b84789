/* The loop that runs a wave block by block. */
#include "emu/isa/core/turns.h"
#include "emu/isa/quick/making.h"
#include "emu/isa/quick/move.h"

ALWAYS_INLINE struct isa_block *block_at_pc(struct isa_core *core, struct isa_wave *wave,
                                            const struct isa_row_movers *movers, bool translates)
{
    struct isa_block *block = &core->blocks.slots[wave->pc / 4 % ISA_BLOCK_SLOTS];
    bool is_known =
        block->pc == wave->pc && block->stamp == core->stamp && block->mode == wave->mode;
    if (__builtin_expect(!is_known, 0) && !isa_make_block(wave, block, movers, translates))
        return NULL;
    if (translates && __builtin_expect(block->runs != ISA_TRANSLATED, 0))
        isa_count_run(wave, block, movers);
    return block;
}

ALWAYS_INLINE void turn(struct isa_core *core, const struct isa_row_movers *movers, bool translates)
{
    struct isa_counts *counts = &core->result.counts;
    for (struct isa_wave *wave = core->turns.wave;;) {
        struct isa_block *block = block_at_pc(core, wave, movers, translates);
        if (!block) {
            core->result.pc = wave->pc;
            wave->state = ISA_STOPPED;
            return;
        }
        const struct isa_move *last = block->moves->run(wave, block->moves);
        if (translates) {
            block->work += last->instructions;
            wave = core->turns.wave;
        }
        counts->instructions += last->instructions;
        counts->vector_cycles += last->vector_cycles;
        counts->lane_instructions += (uint64_t)count_lanes(isa_exec(wave)) * last->instructions;
        advance_clock(wave, last);
        if (wave->state != ISA_NEXT ||
            (counts->instructions >= core->turns.limit && wave->pc != address_after(last))) {
            core->result.pc = last->instruction->pc;
            return;
        }
    }
}

static const struct isa_row_movers avx2 = {&isa_arithmetic_movers_avx2, &isa_global_movers_avx2,
                                           &isa_lds_movers_avx2, &isa_private_movers_avx2,
                                           &isa_cross_lane_movers_avx2};
static const struct isa_row_movers avx512 = {
    &isa_arithmetic_movers_avx512, &isa_global_movers_avx512, &isa_lds_movers_avx512,
    &isa_private_movers_avx512, &isa_cross_lane_movers_avx512};

ALWAYS_INLINE void turn_avx2(struct isa_core *core)
{
    turn(core, &avx2, false);
}

ALWAYS_INLINE void turn_avx512(struct isa_core *core)
{
    turn(core, &avx512, false);
}

ALWAYS_INLINE void turn_translating(struct isa_core *core)
{
    turn(core, &avx512, true);
}

enum isa_step isa_execute_avx2(struct isa_wave *waves, unsigned count, unsigned budget)
{
    return take_turns(waves, count, budget, turn_avx2);
}

enum isa_step isa_execute_avx512(struct isa_wave *waves, unsigned count, unsigned budget)
{
    if (ISA_HAS_TRANSLATOR && waves->core->dispatch->translate_after)
        return take_turns(waves, count, budget, turn_translating);
    return take_turns(waves, count, budget, turn_avx512);
}
