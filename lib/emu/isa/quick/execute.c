/* The loop that runs a wave block by block, makes each block when it is first reached, and has it
 * translated once it has run often. */
#include "emu/isa/core/turns.h"
#include "emu/isa/quick/move.h"
#include "emu/isa/quick/plan.h"
#include "emu/isa/translate/translate.h"

#include <limits.h>
#include <sys/param.h>

/* Without optimisation, each move of a block keeps a stack frame of up to 26 KB. */
#ifdef __OPTIMIZE__
enum { LONGEST_BLOCK = 96 };
#else
enum { LONGEST_BLOCK = 8 };
#endif

/** A block's count of runs, once the translator has had it. */
enum { TRANSLATED = INT32_MAX };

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

/* Each target of a branch starts a block. If all ran on over many more branches, a kernel's blocks
 * would mostly be copies of each other, and would not fit. */
static bool is_long_enough(const struct isa_plan *plan, const struct isa_instruction *last)
{
    enum { LONG_ENOUGH_AT_A_BRANCH = 16 };
    return plan->instructions >= LONGEST_BLOCK ||
           (plan->instructions >= LONG_ENOUGH_AT_A_BRANCH && isa_is_conditional(last));
}

/** @return NULL if the wave's next instruction cannot be run. */
static const struct isa_move *make_moves(struct isa_wave *wave, const struct isa_row_movers *movers)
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
        return NULL;
    do {
        last = next;
        bool goes_on = isa_plan_instruction(&plan, last) && !is_long_enough(&plan, last);
        next = goes_on ? isa_plan_fetch_after(&plan, last) : NULL;
    } while (next);
    isa_plan_end(&plan, last);
    blocks->moves_used = (unsigned)(plan.next - blocks->moves);
    blocks->instructions_used = (unsigned)(plan.copies - core->decoded);
    return plan.first;
}

/** Makes @p block the one at the wave's pc. @return false if that cannot be run. */
__attribute__((noinline)) static bool make_block(struct isa_wave *wave, struct isa_block *block,
                                                 const struct isa_row_movers *movers,
                                                 bool translates)
{
    const struct isa_move *moves = translates ? isa_find_translation(wave) : NULL;
    struct isa_block made = {wave->pc, .mode = wave->mode, .runs = TRANSLATED, .moves = moves};
    if (!moves) {
        bool has_run = block->pc == wave->pc && block->runs != TRANSLATED;
        made.runs = has_run ? block->runs : 0;
        made.work = has_run ? block->work : 0;
        made.moves = make_moves(wave, movers);
    }
    made.stamp = wave->core->stamp;
    if (made.moves)
        *block = made;
    return made.moves;
}

/* A program whose translations do not all fit must not spend its time on making them again. */
static bool has_earned_translation(const struct isa_core *core, const struct isa_block *block)
{
    enum { MOST_DOUBLINGS = 8 };
    unsigned doublings = MIN(core->blocks.times_full, MOST_DOUBLINGS);
    return block->runs >> doublings >= core->dispatch->translate_after - 1;
}

/* Waves may nearly always leave a block at an early branch. Then the rest is not worth the time. */
static unsigned length_to_translate(const struct isa_block *block)
{
    enum { TIMES_THE_AVERAGE = 4, AT_LEAST = 8 };
    return block->runs ? (unsigned)(TIMES_THE_AVERAGE * block->work / block->runs + AT_LEAST)
                       : UINT_MAX;
}

/** A block that cannot be translated keeps its moves, and is not tried again in this dispatch. */
__attribute__((noinline)) static void
translate_block(struct isa_wave *wave, struct isa_block *block, const struct isa_row_movers *movers)
{
    const struct isa_move *translation = isa_translate(wave, movers, length_to_translate(block));
    block->runs = TRANSLATED;
    if (translation) {
        block->moves = translation;
        block->stamp = wave->core->stamp;
    }
}

ALWAYS_INLINE struct isa_block *block_at_pc(struct isa_core *core, struct isa_wave *wave,
                                            const struct isa_row_movers *movers, bool translates)
{
    struct isa_block *block = &core->blocks.slots[wave->pc / 4 % ISA_BLOCK_SLOTS];
    bool is_known =
        block->pc == wave->pc && block->stamp == core->stamp && block->mode == wave->mode;
    if (__builtin_expect(!is_known, 0) && !make_block(wave, block, movers, translates))
        return NULL;
    if (translates && __builtin_expect(block->runs != TRANSLATED, 0)) {
        if (has_earned_translation(core, block))
            translate_block(wave, block, movers);
        else
            block->runs++;
    }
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
