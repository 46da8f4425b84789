/* The loop that runs a wave block by block, and makes each block when it is first reached. */
#include "emu/isa/core/fetch.h"
#include "emu/isa/quick/move.h"
#include "emu/isa/quick/plan.h"

/* Without optimisation, each move of a block keeps a stack frame of up to 26 KB. */
#ifdef __OPTIMIZE__
enum { LONGEST_BLOCK = 96 };
#else
enum { LONGEST_BLOCK = 8 };
#endif

/* When there may be too little room for one more block, all are forgotten. */
static void make_room(struct isa_core *core)
{
    struct isa_blocks *blocks = &core->blocks;
    if (blocks->moves_used + LONGEST_BLOCK * ISA_MOST_MOVES >= ISA_MOVES ||
        blocks->instructions_used + LONGEST_BLOCK * ISA_MOST_COPIES >= ISA_DECODED)
        core->stamp++;
    if (blocks->stamp != core->stamp)
        blocks->moves_used = blocks->instructions_used = 0;
    blocks->stamp = core->stamp;
}

/** @return false if the wave's next instruction cannot be run. */
__attribute__((noinline)) static bool make_block(struct isa_wave *wave, struct isa_block *block,
                                                 const struct isa_row_movers *movers)
{
    struct isa_core *core = wave->core;
    struct isa_blocks *blocks = &core->blocks;
    make_room(core);
    struct isa_plan plan = {.core = core,
                            .movers = movers,
                            .first = &blocks->moves[blocks->moves_used],
                            .next = &blocks->moves[blocks->moves_used],
                            .copies = &core->decoded[blocks->instructions_used],
                            .mode = wave->mode};
    const struct isa_instruction *last, *next = isa_plan_fetch(&plan, wave->pc, &core->result);
    if (!next)
        return false;
    do {
        last = next;
        bool goes_on = isa_plan_instruction(&plan, last) && plan.instructions < LONGEST_BLOCK;
        next = goes_on ? isa_plan_fetch_after(&plan, last) : NULL;
    } while (next);
    isa_plan_end(&plan, last);
    *block = (struct isa_block){wave->pc, core->stamp, wave->mode, plan.first};
    blocks->moves_used = (unsigned)(plan.next - blocks->moves);
    blocks->instructions_used = (unsigned)(plan.copies - core->decoded);
    return true;
}

ALWAYS_INLINE enum isa_step execute(struct isa_wave *wave, unsigned budget,
                                    const struct isa_row_movers *movers)
{
    struct isa_core *core = wave->core;
    struct isa_counts *counts = &core->result.counts;
    uint64_t began = wave->cycles, count = 0;
    wave->poll_pc = 0;
    wave->state = ISA_NEXT;
    isa_follow_epoch(core);
    for (;;) {
        struct isa_block *block = &core->blocks.slots[wave->pc / 4 % ISA_BLOCK_SLOTS];
        bool is_known =
            block->pc == wave->pc && block->stamp == core->stamp && block->mode == wave->mode;
        if (__builtin_expect(!is_known, 0) && !make_block(wave, block, movers)) {
            core->result.pc = wave->pc;
            wave->state = ISA_STOPPED;
            break;
        }
        const struct isa_move *last = block->moves->run(wave, block->moves);
        count += last->instructions;
        counts->vector_cycles += last->vector_cycles;
        counts->lane_instructions += (uint64_t)count_lanes(isa_exec(wave)) * last->instructions;
        advance_clock(wave, last);
        if (wave->state != ISA_NEXT || (count >= budget && wave->pc != address_after(last))) {
            core->result.pc = last->instruction->pc;
            break;
        }
    }
    counts->instructions += count;
    counts->cycles += wave->cycles - began;
    return wave->state;
}

enum isa_step isa_execute_avx2(struct isa_wave *wave, unsigned budget)
{
    static const struct isa_row_movers movers = {
        &isa_arithmetic_movers_avx2, &isa_global_movers_avx2, &isa_lds_movers_avx2,
        &isa_private_movers_avx2, &isa_cross_lane_movers_avx2};
    return execute(wave, budget, &movers);
}

enum isa_step isa_execute_avx512(struct isa_wave *wave, unsigned budget)
{
    static const struct isa_row_movers movers = {
        &isa_arithmetic_movers_avx512, &isa_global_movers_avx512, &isa_lds_movers_avx512,
        &isa_private_movers_avx512, &isa_cross_lane_movers_avx512};
    return execute(wave, budget, &movers);
}
