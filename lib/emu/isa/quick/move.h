/* What the functions of all moves share.
 *
 * A move has the same effect as its instruction's handler in core/, and counts the same. Where it
 * meets an unusual case, it changes nothing and passes the instruction to isa_move_plainly(). */
#ifndef UMX_EMU_ISA_QUICK_MOVE_H
#define UMX_EMU_ISA_QUICK_MOVE_H

#include "emu/isa/core/lanes.h"
#include "emu/isa/quick/movers.h"

/** Optimising compilers make this a jump. */
ALWAYS_INLINE const struct isa_move *go_on(struct isa_wave *wave, const struct isa_move *move)
{
    return move[1].run(wave, move + 1);
}

ALWAYS_INLINE uint64_t address_after(const struct isa_move *move)
{
    return move->instruction->pc + move->instruction->bytes;
}

ALWAYS_INLINE const struct isa_move *leave(struct isa_wave *wave, const struct isa_move *move,
                                           enum isa_step state)
{
    wave->pc = address_after(move);
    wave->state = state;
    return move;
}

ALWAYS_INLINE uint32_t *word_at(struct isa_wave *wave, uint32_t offset)
{
    return (uint32_t *)((unsigned char *)wave + offset);
}

ALWAYS_INLINE uint32_t scalar_word(struct isa_wave *wave, struct isa_word word)
{
    return *word_at(wave, word.at) | word.constant;
}

ALWAYS_INLINE uint64_t scalar_pair(struct isa_wave *wave, const struct isa_word words[2])
{
    return scalar_word(wave, words[0]) | (uint64_t)scalar_word(wave, words[1]) << 32;
}

/** A block's cycles are added to the wave's clock when it is left. These two bracket any work that
 *  reads the clock before then. */
ALWAYS_INLINE void advance_clock(struct isa_wave *wave, const struct isa_move *move)
{
    wave->cycles += (uint64_t)move->instructions * ISA_CYCLES_PER_INSTRUCTION;
}

ALWAYS_INLINE void restore_clock(struct isa_wave *wave, const struct isa_move *move)
{
    wave->cycles -= (uint64_t)move->instructions * ISA_CYCLES_PER_INSTRUCTION;
}

/** The low word of the clock, as it would be between those two. */
ALWAYS_INLINE uint32_t time_of(const struct isa_wave *wave, const struct isa_move *move)
{
    return (uint32_t)wave->cycles + move->instructions * (uint32_t)ISA_CYCLES_PER_INSTRUCTION;
}

static inline bool overlaps_exec(unsigned first, unsigned count)
{
    return overlap(first, count, ISA_EXEC, 2);
}

/** When a block is left, all its instructions are counted with the lanes that are active then.
 *  So a move that may have changed EXEC from @p before corrects the count for those so far. */
ALWAYS_INLINE void recount_lanes(struct isa_wave *wave, const struct isa_move *move,
                                 uint64_t before)
{
    uint64_t lost = (uint64_t)count_lanes(before) - count_lanes(isa_exec(wave));
    wave->core->result.counts.lane_instructions += lost * move->instructions;
}

#endif
