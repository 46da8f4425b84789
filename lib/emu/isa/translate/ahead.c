#include "emu/isa/translate/ahead.h"

#include "emu/isa/quick/plan.h"

/** The most registers that an operand of a memory instruction has. */
enum { LONGEST_OPERAND = 4 };

struct registers {
    enum isa_operand_kind kind;
    unsigned first, count;
};

static bool is_access(const struct isa_instruction *instruction)
{
    return instruction->number >= SMEM && instruction->number < IMAGE;
}

/** Whether @p instruction uses only the registers that it names, and leaves EXEC as it is. */
static bool is_understood(const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    unsigned number = instruction->number;
    if (opcode->traits & (SETS_EXEC | SAVES_EXEC) || isa_reads_status(instruction))
        return false;
    if (number < SOP2)
        return opcode->lanes && instruction->flag_destination + 1 < ISA_EXEC;
    if (number >= DS)
        return is_access(instruction);
    if (number >= SMEM)
        return isa_scalar_load_mover(instruction);
    return number == S_NOP || number == S_WAITCNT ||
           (isa_scalar_mover(instruction) && instruction->destination != ISA_EXEC);
}

static bool is_among(const struct isa_operand *operand, unsigned count, struct registers registers)
{
    return operand->kind == registers.kind &&
           overlap(operand->value, count, registers.first, registers.count);
}

/** The most registers that @p instruction reads for its source @p index. */
static unsigned width_of(const struct isa_instruction *instruction, unsigned index)
{
    if (is_access(instruction))
        return index ? LONGEST_OPERAND : 2;
    bool is_packed = instruction->number >= VOP3P && instruction->number < SOP2;
    return is_packed ? 2 : isa_words_of(instruction->source[index].type);
}

static bool may_read(const struct isa_instruction *instruction, struct registers registers)
{
    for (unsigned index = 0; index < 3; index++)
        if (is_among(&instruction->source[index], width_of(instruction, index), registers))
            return true;
    if (is_access(instruction))
        return is_among(&instruction->addressing.base, LONGEST_OPERAND, registers);
    return instruction->opcode->traits & FLAG_IN && is_among(&instruction->flag, 2, registers);
}

static bool overwrites_flag(const struct isa_instruction *instruction, unsigned sgpr)
{
    return instruction->number < SOP2 && instruction->opcode->traits & FLAG_OUT &&
           instruction->flag_destination == sgpr;
}

static bool overwrites_row(const struct isa_instruction *instruction, unsigned vgpr)
{
    enum { FIRST_WORD_LOAD = VMEM + 0x14, LAST_WORD_LOAD = VMEM + 0x17 };
    const struct isa_opcode *opcode = instruction->opcode;
    unsigned number = instruction->number, written = 0;
    if (number < SOP2 && !instruction->modifiers.dpp && !instruction->modifiers.field.width)
        written = isa_words_of(opcode->result);
    if (number >= FIRST_WORD_LOAD && number <= LAST_WORD_LOAD && !instruction->addressing.into_lds)
        written = opcode->bytes / 4u;
    struct isa_lds_accesses lds = isa_lds_accesses_of(instruction);
    if (lds.count && !lds.write)
        written = lds.count * (opcode->bytes / 4u);
    return overlap(instruction->destination, written, vgpr, 1);
}

/* The carry of an address is often put in the registers to which EXEC is about to be saved. */
static bool saves_exec_over(const struct isa_instruction *instruction, struct registers registers)
{
    return instruction->opcode->traits & SAVES_EXEC && registers.kind == ISA_SGPR &&
           instruction->destination == registers.first && !isa_reads_status(instruction) &&
           !is_among(&instruction->source[0], 2, registers);
}

static bool is_needed(struct isa_ahead ahead, struct registers registers)
{
    for (const struct isa_instruction *next = ahead.next; next < ahead.end; next++) {
        if (next->number == S_ENDPGM || saves_exec_over(next, registers))
            return false;
        if (!is_understood(next) || may_read(next, registers))
            return true;
        if ((registers.kind == ISA_SGPR ? overwrites_flag : overwrites_row)(next, registers.first))
            return false;
    }
    return true;
}

bool isa_is_row_needed(struct isa_ahead ahead, unsigned vgpr)
{
    return is_needed(ahead, (struct registers){ISA_VGPR, vgpr, 1});
}

/* Some instructions read M0 without naming it, and the code itself reads ISA_GUARD_FLAG. */
bool isa_is_flag_needed(struct isa_ahead ahead, unsigned sgpr)
{
    return sgpr > ISA_VCC || is_needed(ahead, (struct registers){ISA_SGPR, sgpr, 2});
}
