/* Chooses the moves for an instruction that passes values between lanes. */
#include "emu/isa/core/cross_lane.h"
#include "emu/isa/quick/draft.h"

enum { V_MOV_B32 = VOP1 + 0x01, V_READFIRSTLANE_B32 = VOP1 + 0x02 };
enum { V_READLANE_B32 = VOP3 + 0x289, V_WRITELANE_B32 = VOP3 + 0x28a };
enum { DS_SWIZZLE_B32 = DS + 0x3d, DS_BPERMUTE_B32 = DS + 0x3f };

_Static_assert(sizeof(struct isa_instruction) >= ISA_LANES, "a pattern fits in its room");

static bool plan_one_lane(struct isa_plan *plan, const struct isa_instruction *instruction,
                          isa_mover *run)
{
    bool writes_lane = instruction->number == V_WRITELANE_B32;
    struct isa_move move = move_for(instruction, run);
    move.to = writes_lane ? row_offset(instruction->destination) : instruction->destination;
    if ((instruction->source[0].kind == ISA_VGPR) == writes_lane ||
        instruction->source[1].kind == ISA_VGPR || (!writes_lane && move.to >= ISA_EXEC))
        return false;
    add(plan, move);
    return true;
}

static void plan_backward_permutation(struct isa_plan *plan,
                                      const struct isa_instruction *instruction)
{
    struct isa_move move = move_for(instruction, plan->movers->cross_lane->by_address);
    move.to = row_offset(instruction->destination);
    set_source(&move, 1, constant(instruction->immediate));
    add(plan, move);
}

/** Adds a move that passes the first source's lanes to register @p vgpr.
 *  @return Its copy of the instruction. */
static struct isa_instruction *add_pattern(struct isa_plan *plan,
                                           const struct isa_instruction *instruction,
                                           isa_mover *run, unsigned vgpr)
{
    struct isa_lane_pattern pattern = isa_pattern_of(instruction);
    struct isa_instruction *copy = copy_of(plan, instruction);
    memcpy(plan->copies++, pattern.from, sizeof pattern.from);
    struct isa_move move = {.run = run, .instruction = copy, .to = row_offset(vgpr)};
    move.rows[1] = row_offset(instruction->source[0].value);
    set_source(&move, 0, constant((int64_t)pattern.enabled));
    set_source(&move, 1, constant(pattern.takes_zero ? -1 : 0));
    add(plan, move);
    return copy;
}

/* Any operation but a plain copy then runs without DPP, on the lanes that have been written. */
static bool plan_dpp(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    const struct isa_cross_lane_movers *movers = plan->movers->cross_lane;
    const struct isa_operand *source = &instruction->source[0];
    if (!instruction->opcode->lanes || instruction->opcode->traits & (SETS_EXEC | PACKED | DOT) ||
        isa_is_wide(source->type) || plan->mode & ISA_MODE_INDEXING)
        return false;
    if (instruction->number == V_MOV_B32 && !source->negate && !source->absolute) {
        add_pattern(plan, instruction, movers->by_pattern, instruction->destination);
        return true;
    }
    struct isa_instruction *rest =
        add_pattern(plan, instruction, movers->by_pattern_for_next, ISA_SPARE_VGPR);
    rest->modifiers.dpp = false;
    rest->source[0].value = ISA_SPARE_VGPR;
    if (!isa_plan_arithmetic(plan, rest))
        add(plan, move_for(rest, isa_move_plainly));
    add(plan, move_for(instruction, movers->restore_exec));
    return true;
}

bool isa_plan_cross_lane(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    const struct isa_cross_lane_movers *movers = plan->movers->cross_lane;
    switch (instruction->number) {
    case V_READFIRSTLANE_B32:
        return plan_one_lane(plan, instruction, movers->read_first_lane);
    case V_READLANE_B32:
        return plan_one_lane(plan, instruction, movers->read_lane);
    case V_WRITELANE_B32:
        return plan_one_lane(plan, instruction, movers->write_lane);
    case DS_BPERMUTE_B32:
        plan_backward_permutation(plan, instruction);
        return true;
    case DS_SWIZZLE_B32:
        if (instruction->immediate >= ISA_FIRST_UNKNOWN_SWIZZLE)
            return false;
        add_pattern(plan, instruction, movers->by_pattern, instruction->destination);
        return true;
    default:
        return instruction->number < SOP2 && instruction->modifiers.dpp &&
               plan_dpp(plan, instruction);
    }
}
