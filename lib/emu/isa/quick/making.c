#include "emu/isa/quick/making.h"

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

bool isa_make_block(struct isa_wave *wave, struct isa_block *block,
                    const struct isa_row_movers *movers, bool translates)
{
    const struct isa_move *moves = translates ? isa_find_translation(wave) : NULL;
    struct isa_block made = {wave->pc, .mode = wave->mode, .runs = ISA_TRANSLATED, .moves = moves};
    if (!moves) {
        bool has_run = block->pc == wave->pc && block->runs != ISA_TRANSLATED;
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

void isa_count_run(struct isa_wave *wave, struct isa_block *block,
                   const struct isa_row_movers *movers)
{
    if (!has_earned_translation(wave->core, block)) {
        block->runs++;
        return;
    }
    const struct isa_move *translation = isa_translate(wave, movers, length_to_translate(block));
    block->runs = ISA_TRANSLATED;
    if (translation) {
        block->moves = translation;
        block->stamp = wave->core->stamp;
    }
}
