#include "emu/isa/quick/plan.h"

#include "emu/isa/core/fetch.h"

const struct isa_instruction *isa_plan_fetch(struct isa_plan *plan, uint64_t pc,
                                             struct isa_result *failure)
{
    struct isa_instruction *instruction = plan->copies++;
    return isa_fetch(plan->core, pc, instruction, failure) == ISA_NEXT ? instruction : NULL;
}

const struct isa_instruction *isa_plan_fetch_after(struct isa_plan *plan,
                                                   const struct isa_instruction *last)
{
    enum { LONGEST_INSTRUCTION_BYTES = 8 };
    uint64_t pc = last->pc + last->bytes;
    struct isa_result ignored;
    if ((pc + LONGEST_INSTRUCTION_BYTES - 1) / ISA_PAGE_BYTES != last->pc / ISA_PAGE_BYTES)
        return NULL;
    return isa_plan_fetch(plan, pc, &ignored);
}

static bool plan_scalar(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    struct isa_move move = move_for(instruction, isa_control_mover(instruction));
    if (!move.run)
        move.run = isa_scalar_mover(instruction);
    if (move.run)
        add(plan, move);
    return move.run;
}

static bool plan_scalar_load(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    struct isa_move move = move_for(instruction, isa_scalar_load_mover(instruction));
    set_source(&move, 0, instruction->addressing.base);
    set_source(&move, 1, constant(instruction->immediate));
    if (move.run)
        add(plan, move);
    return move.run;
}

/** @return false if it has added nothing, so that the instruction's own handler has to run. */
static bool plan_quickly(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    if (isa_reads_status(instruction))
        return false;
    if (isa_plan_cross_lane(plan, instruction))
        return true;
    if (number < SOP2)
        return isa_plan_arithmetic(plan, instruction);
    if (number < SMEM)
        return plan_scalar(plan, instruction);
    if (number < DS)
        return plan_scalar_load(plan, instruction);
    return number < VMEM ? isa_plan_lds(plan, instruction) : isa_plan_global(plan, instruction);
}

static void plan_wait(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    if (!plan->has_waited)
        add(plan, move_for(instruction, isa_move_wait));
    plan->has_waited = true;
}

bool isa_plan_instruction(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    isa_plan_count(plan, instruction);
    if (number == S_WAITCNT)
        plan_wait(plan, instruction);
    if (number == S_WAITCNT || number == S_NOP)
        return true;
    if (number >= VMEM || (number >= SMEM && number < DS))
        plan->has_waited = false;
    if (plan_quickly(plan, instruction))
        return !isa_ends_block(instruction);
    add(plan, move_for(instruction, isa_move_plainly));
    /* The scalar instructions without moves include all that change MODE or forget the code. */
    return number < SOP2 || number >= SMEM;
}

void isa_plan_end(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    add(plan, move_for(instruction, isa_move_out));
}
