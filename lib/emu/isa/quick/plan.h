/* Chooses the moves for an instruction. */
#ifndef UMX_EMU_ISA_QUICK_PLAN_H
#define UMX_EMU_ISA_QUICK_PLAN_H

#include "emu/isa/quick/draft.h"

enum { S_NOP = SOPP + 0x00, S_ENDPGM = SOPP + 0x01, S_BRANCH = SOPP + 0x02 };
enum { S_CBRANCH_SCC0 = SOPP + 0x04, S_CBRANCH_EXECNZ = SOPP + 0x09 };
enum { S_BARRIER = SOPP + 0x0a, S_WAITCNT = SOPP + 0x0c };

/** The most that one instruction adds: moves, and instructions with the copies that it makes. */
enum { ISA_MOST_MOVES = 15, ISA_MOST_COPIES = 3 };

/** Decodes the instruction at @p pc into the plan's room.
 *  @return NULL if it cannot be read or run, and @p failure then says why. */
const struct isa_instruction *isa_plan_fetch(struct isa_plan *plan, uint64_t pc,
                                             struct isa_result *failure);

/** The same for the instruction after @p last, which a wave may never reach. So it gives NULL
 *  rather than touch another page, and leaves a failure for the block that would start there. */
const struct isa_instruction *isa_plan_fetch_after(struct isa_plan *plan,
                                                   const struct isa_instruction *last);

static inline bool isa_is_conditional(const struct isa_instruction *instruction)
{
    return instruction->number >= S_CBRANCH_SCC0 && instruction->number <= S_CBRANCH_EXECNZ;
}

/** Whether no block goes on past @p instruction. Some others end a block as well. */
static inline bool isa_ends_block(const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    return number == S_ENDPGM || number == S_BRANCH || number == S_BARRIER;
}

/** Counts the block's next @p instruction. isa_plan_instruction() does that itself. */
static inline void isa_plan_count(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    plan->instructions++;
    plan->vector_cycles += instruction->vector_cycles;
}

/** Adds the moves of the block's next @p instruction, which must last as long as they do.
 *  @return Whether the block may go on after it. */
bool isa_plan_instruction(struct isa_plan *plan, const struct isa_instruction *instruction);

/** Ends the block after its last @p instruction. */
void isa_plan_end(struct isa_plan *plan, const struct isa_instruction *instruction);

#endif
