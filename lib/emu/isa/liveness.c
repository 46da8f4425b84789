#include "emu/isa/liveness.h"

#include "emu/isa/core/fetch.h"
#include "emu/isa/matrix.h"

enum { MOST_INSTRUCTIONS = 256, FILE_REGISTERS = ISA_VGPRS + ISA_OVERHANG };

/** For each scalar and each vector register, the words of the load that it holds. */
struct holders {
    uint16_t words[2][FILE_REGISTERS];
    unsigned used;
};

static bool is_in(const struct isa_instruction *instruction, unsigned first, unsigned after)
{
    return instruction->number >= first && instruction->number < after;
}

static bool is_named(const struct isa_instruction *instruction, const char *part)
{
    return strstr(instruction->opcode->name, part);
}

static bool ends_block(const struct isa_instruction *instruction)
{
    return is_named(instruction, "branch") || is_named(instruction, "pc_") ||
           is_named(instruction, "endpgm");
}

static unsigned registers_of(unsigned type)
{
    return isa_is_wide(type) ? 2 : 1;
}

static uint16_t held_by(const struct holders *holders, const struct isa_operand *operand,
                        unsigned part)
{
    bool is_register = operand->kind == ISA_VGPR || operand->kind == ISA_SGPR;
    return is_register ? holders->words[operand->kind == ISA_VGPR][operand->value + part] : 0;
}

/* A packed operation may take only one register of a pair. */
static unsigned parts_read(const struct isa_instruction *instruction, unsigned source)
{
    const uint8_t *high = instruction->modifiers.takes_high;
    if (!isa_is_wide(instruction->source[source].type))
        return 1;
    if (!is_in(instruction, VOP3P, SOP2))
        return 3;
    return 1u << isa_bit(high[0], source) | 1u << isa_bit(high[1], source);
}

static void follow_arithmetic(struct holders *holders, const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    bool moves = is_named(instruction, "mov_") || is_named(instruction, "accvgpr") ||
                 is_named(instruction, "cndmask") || is_named(instruction, "cselect");
    for (unsigned source = 0; !moves && source < 3; source++)
        for (unsigned part = 0; part < 2; part++)
            if (isa_bit(parts_read(instruction, source), part))
                holders->used |= held_by(holders, &instruction->source[source], part);
    if (opcode->result == ISA_NONE && !is_in(instruction, VOP3P, SOP2))
        return;
    bool is_plain_move = is_named(instruction, "mov_") && !is_in(instruction, VOP3P, SOP2);
    unsigned count = is_in(instruction, VOP3P, SOP2) ? 2 : registers_of(opcode->result);
    uint16_t moved[2] = {held_by(holders, &instruction->source[0], 0),
                         held_by(holders, &instruction->source[0], 1)};
    for (unsigned part = 0; part < count; part++)
        holders->words[instruction->number < SOP2][instruction->destination + part] =
            is_plain_move ? moved[part] : 0;
}

/* A matrix is often padded with whatever a load brought, and nothing is kept of that part of the
 * result. So no source counts as used. */
static void follow_matrix(struct holders *holders, const struct isa_instruction *instruction)
{
    unsigned count = isa_matrix_registers(instruction->opcode->matrix, ISA_MATRIX_C);
    for (unsigned part = 0; part < count; part++)
        holders->words[1][instruction->destination + part] = 0;
}

/* An LDS instruction's destination is cleared at its widest, which can only hide a use. */
static void follow_access(struct holders *holders, const struct isa_instruction *instruction)
{
    enum { WIDEST_LDS_WORDS = 4 };
    if (is_named(instruction, "store") || is_named(instruction, "write"))
        return;
    unsigned count =
        is_in(instruction, DS, VMEM) ? WIDEST_LDS_WORDS : (instruction->opcode->bytes + 3u) / 4;
    for (unsigned part = 0; part < count; part++)
        holders->words[instruction->number >= DS][instruction->destination + part] = 0;
}

static unsigned find_used_words(struct isa_core *core, const struct isa_instruction *load)
{
    struct holders holders = {0};
    struct isa_instruction next = *load;
    struct isa_result ignored;
    uint64_t pc = load->pc;
    if (load->addressing.into_lds || load->opcode->traits & CONVERTS)
        return 0;
    for (unsigned word = 0; word < load->opcode->bytes / 4u; word++)
        holders.words[load->number >= VMEM][load->destination + word] = (uint16_t)(1u << word);
    for (unsigned seen = 0; seen < MOST_INSTRUCTIONS; seen++) {
        pc += next.bytes;
        if (isa_fetch(core, pc, &next, &ignored) != ISA_NEXT || ends_block(&next))
            break;
        if (next.number >= SMEM)
            follow_access(&holders, &next);
        else if (next.opcode->matrix)
            follow_matrix(&holders, &next);
        else if (next.number < SOPP)
            follow_arithmetic(&holders, &next);
    }
    return holders.used;
}

unsigned isa_used_words(struct isa_core *core, const struct isa_instruction *load)
{
    unsigned registers = (unsigned)load->destination << 8 | load->opcode->bytes;
    struct isa_used_words *known = &core->used_words[load->pc / 8 % ISA_LOADS_KEPT];
    if (known->pc != load->pc || known->stamp != core->stamp || known->registers != registers)
        *known =
            (struct isa_used_words){load->pc, core->stamp, registers, find_used_words(core, load)};
    return known->words;
}
