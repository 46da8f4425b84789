/* Packed instructions, which run an ordinary operation once for each half. */
#include "emu/isa/core/vector.h"

/* A half of a 16-bit source is part of a register; that of a 32-bit source is one of a pair. */
static struct isa_operand pick_half(struct isa_operand source, bool high)
{
    if (isa_is_half(source.type))
        source.field = (struct isa_field){high ? 16 : 0, 16};
    else if (high && source.kind == ISA_CONSTANT)
        source.value >>= 32;
    else if (high && source.kind != ISA_STATUS)
        source.value++;
    return source;
}

struct isa_operand isa_half_source(const struct isa_instruction *instruction, unsigned index,
                                   unsigned half)
{
    struct isa_operand source = instruction->source[index];
    if (source.kind == ISA_ABSENT)
        return source;
    if (instruction->opcode->traits & DOT && source.type == ISA_U32)
        source.type = ISA_U16;
    if (instruction->number < VOP3P) /* VOP2 has no bits to choose with */
        return pick_half(source, half);
    source = pick_half(source, isa_bit(instruction->modifiers.takes_high[half], index));
    source.negate = isa_bit(instruction->modifiers.negates[half], index);
    return source;
}

static const uint32_t *half_rows(struct isa_wave *wave, const struct isa_instruction *instruction,
                                 unsigned index, unsigned half, struct isa_rows *room)
{
    struct isa_operand source = isa_half_source(instruction, index, half);
    return isa_vector_source(wave, &source, room);
}

static void join_halves(uint32_t *low, const uint32_t *high)
{
    EACH_LANE(i)
        low[i] = (low[i] & 0xffff) | high[i] << 16;
}

enum isa_step isa_run_packed(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_rows a, b, c, d;
    for (unsigned half = 0; half < 2; half++) {
        struct isa_lanes lanes = {
            .d = d.words + half * ISA_LANES,
            .a = half_rows(wave, instruction, 0, half, &a),
            .b = half_rows(wave, instruction, 1, half, &b),
            .c = half_rows(wave, instruction, 2, half, &c),
        };
        isa_vector_finish(wave, instruction, &lanes);
    }
    bool narrow = isa_is_half(instruction->opcode->result);
    if (narrow)
        join_halves(d.words, d.words + ISA_LANES);
    merge_rows(isa_row(wave, instruction->destination), d.words, narrow ? 1 : 2, isa_exec(wave));
    return ISA_NEXT;
}

static const uint32_t *pair_rows(struct isa_wave *wave, const struct isa_instruction *instruction,
                                 unsigned index, struct isa_rows *room)
{
    struct isa_rows high = {0};
    memmove(room->words, half_rows(wave, instruction, index, 0, room),
            ISA_LANES * sizeof(uint32_t));
    join_halves(room->words, half_rows(wave, instruction, index, 1, &high));
    return room->words;
}

enum isa_step isa_run_dot(struct isa_wave *wave, const struct isa_instruction *instruction)
{
    struct isa_rows a = {0}, b = {0}, c, d;
    struct isa_operand sum = instruction->source[2];
    sum.negate = isa_bit(instruction->modifiers.negates[0], 2);
    struct isa_lanes lanes = {
        .d = d.words,
        .a = pair_rows(wave, instruction, 0, &a),
        .b = pair_rows(wave, instruction, 1, &b),
        .c = isa_vector_source(wave, &sum, &c),
    };
    isa_vector_finish(wave, instruction, &lanes);
    merge_rows(isa_row(wave, instruction->destination), d.words, 1, isa_exec(wave));
    return ISA_NEXT;
}
