/* Chooses the moves for an instruction of the vector ALU. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/vector.h"
#include "emu/isa/quick/draft.h"

enum { V_ADD_CO_U32 = VOP2 + 0x19, V_ADDC_CO_U32 = VOP2 + 0x1c };
enum { V_MOV_B32 = VOP1 + 0x01, V_PK_MOV_B32 = VOP3P + 0x33 };

static bool is_affected_by_mode(const struct isa_plan *plan, const struct isa_opcode *opcode)
{
    bool uses_floats = isa_has_operand(opcode, isa_is_float);
    return plan->mode & ISA_MODE_INDEXING ||
           (uses_floats && (plan->mode & ISA_MODE_FLOAT) != ISA_MODE_IEEE_DEFAULTS);
}

/** The movers for an operation, unless it has other modifiers than those of its sources' signs. */
static struct isa_operation_movers movers_for(const struct isa_plan *plan,
                                              const struct isa_instruction *operation)
{
    const struct isa_modifiers *modifiers = &operation->modifiers;
    const struct isa_opcode *opcode = operation->opcode;
    bool is_plain = opcode->lanes && !(opcode->traits & (MIXED | SETS_EXEC)) &&
                    !is_affected_by_mode(plan, opcode) && !modifiers->dpp &&
                    !modifiers->field.width && !modifiers->scale && !modifiers->clamp &&
                    operation->flag.kind == ISA_SGPR && operation->flag_destination + 1 < ISA_EXEC;
    for (unsigned index = 0; index < 3; index++)
        is_plain &= !operation->source[index].field.width && !isa_is_half(opcode->sources[index]);
    return is_plain ? plan->movers->arithmetic->find(operation) : (struct isa_operation_movers){0};
}

static uint32_t spare_offset(unsigned index)
{
    return (uint32_t)(offsetof(struct isa_wave, spare_rows) +
                      index * sizeof(uint32_t[2 * ISA_LANES]));
}

static bool is_signed_anew(const struct isa_operand *source)
{
    return source->absolute || source->negate;
}

/** Adds the moves that bring a source into rows. @return The offset of those rows. */
static uint32_t prepare_rows(struct isa_plan *plan, const struct isa_operand *source,
                             unsigned index)
{
    const struct isa_arithmetic_movers *movers = plan->movers->arithmetic;
    const uint32_t sign = UINT32_C(1) << 31;
    struct isa_move move = {.to = spare_offset(index), .rows = {spare_offset(index)}};
    set_source(&move, 0, *source);
    if (source->kind == ISA_SGPR || source->kind == ISA_CONSTANT) {
        move.run = movers->spread[isa_is_wide(source->type)];
        add(plan, move);
    }
    if (!is_signed_anew(source))
        return move.rows[0];
    move.run = movers->change_sign[isa_is_wide(source->type)];
    move.scalars[0][0] = constant_word(source->absolute ? ~sign : UINT32_MAX);
    move.scalars[1][0] = constant_word(source->negate ? sign : 0);
    add(plan, move);
    return move.to;
}

/** Adds an @p operation that is all or half of @p instruction. */
static void add_arithmetic(struct isa_plan *plan, const struct isa_instruction *instruction,
                           const struct isa_instruction *operation,
                           struct isa_operation_movers movers)
{
    const struct isa_operand *sources = operation->source;
    bool takes_scalar =
        movers.on_scalar && sources[0].kind != ISA_VGPR && !is_signed_anew(&sources[0]);
    struct isa_move move = move_for(operation, takes_scalar ? movers.on_scalar : movers.on_rows);
    move.instruction = instruction;
    move.to = row_offset(operation->destination);
    move.flag_from = (uint8_t)operation->flag.value;
    move.flag_to = operation->flag_destination;
    move.inverts = movers.inverts;
    move.rows[0] = spare_offset(0);
    for (unsigned index = takes_scalar; index < 3; index++)
        move.rows[index] = prepare_rows(plan, &sources[index], index);
    add(plan, move);
}

static bool reads_row(const struct isa_instruction *half, unsigned vgpr)
{
    bool reads = false;
    for (unsigned index = 0; index < 3; index++)
        reads |= half->source[index].kind == ISA_VGPR && half->source[index].value == vgpr;
    return reads;
}

/** The operation that gives one @p half of a packed instruction's result. */
static struct isa_instruction half_of(const struct isa_plan *plan,
                                      const struct isa_instruction *whole, unsigned half)
{
    struct isa_instruction operation = *whole;
    operation.destination = (uint16_t)(whole->destination + half);
    if (whole->number != V_PK_MOV_B32) {
        for (unsigned index = 0; index < 3; index++)
            operation.source[index] = isa_half_source(whole, index, half);
        return operation;
    }
    struct isa_operand source = whole->source[half];
    if (isa_bit(whole->modifiers.takes_high[0], half))
        source.value = source.kind == ISA_CONSTANT ? source.value >> 32 : source.value + 1;
    operation.opcode = isa_find_opcode(plan->core->dispatch->target, V_MOV_B32);
    operation.source[0] = source;
    operation.source[1] = (struct isa_operand){0};
    return operation;
}

bool isa_split_packed(const struct isa_plan *plan, const struct isa_instruction *whole,
                      struct isa_instruction halves[2])
{
    if (!(whole->opcode->traits & PACKED) && whole->number != V_PK_MOV_B32)
        return false;
    for (unsigned half = 0; half < 2; half++)
        halves[half] = half_of(plan, whole, half);
    return true;
}

/* The half that the other still has to read is written second. */
static bool plan_halves(struct isa_plan *plan, const struct isa_instruction *whole,
                        const struct isa_instruction halves[2])
{
    unsigned first = reads_row(&halves[1], halves[0].destination);
    struct isa_operation_movers movers = movers_for(plan, &halves[0]);
    if (!movers.on_rows || reads_row(&halves[!first], halves[first].destination))
        return false;
    add_arithmetic(plan, whole, &halves[first], movers);
    add_arithmetic(plan, whole, &halves[!first], movers);
    return true;
}

/** Joins the last move, which is a v_addc_co_u32's, to the one before if that makes its carry. */
static void join_halves_of_sum(struct isa_plan *plan, struct isa_operation_movers movers)
{
    struct isa_move *high = plan->next - 1, *low = high - 1;
    if (high == plan->first || !low->instruction || low->instruction->number != V_ADD_CO_U32)
        return;
    const struct isa_arithmetic_movers *all = plan->movers->arithmetic;
    struct isa_operation_movers lows = all->find(low->instruction);
    bool is_high_scalar = high->run == movers.on_scalar;
    if ((low->run == lows.on_rows || low->run == lows.on_scalar) &&
        low->flag_to == high->flag_from && low->flag_to == high->flag_to &&
        high->instruction->source[0].kind != ISA_SGPR)
        low->run = all->add_in_halves[low->run == lows.on_scalar][is_high_scalar];
}

bool isa_plan_arithmetic(struct isa_plan *plan, const struct isa_instruction *instruction)
{
    struct isa_instruction halves[2];
    if (isa_split_packed(plan, instruction, halves))
        return plan_halves(plan, instruction, halves);
    struct isa_operation_movers movers = movers_for(plan, instruction);
    if (!movers.on_rows)
        return false;
    add_arithmetic(plan, instruction, instruction, movers);
    if (instruction->number == V_ADDC_CO_U32)
        join_halves_of_sum(plan, movers);
    return true;
}
