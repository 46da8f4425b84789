/* The encodings of the vector ALU: VOP1, VOP2 and VOPC with SDWA or DPP, VOP3 and VOP3P. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/vector.h"
#include "emu/isa/matrix.h"

enum {
    SDWA = 249,
    DPP = 250,
    LITERAL = 255,
    FIRST_VGPR = 256,
    VOP2_OF_VOPC = 62,
    VOP2_OF_VOP1 = 63
};

static const struct isa_field low_half = {0, 16}, high_half = {16, 16};

static void set_source(struct isa_decoder *decoder, unsigned index, unsigned code)
{
    struct isa_instruction *out = decoder->out;
    out->source[index] = isa_decode_source(decoder, code, out->opcode->sources[index]);
}

static void set_signs(struct isa_operand *source, bool negate, bool absolute)
{
    source->negate = negate && source->kind != ISA_ABSENT;
    source->absolute = absolute && source->kind != ISA_ABSENT;
}

static struct isa_field sdwa_field(struct isa_decoder *decoder, unsigned select)
{
    static const struct isa_field fields[8] = {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {0, 16}, {16, 16}};
    decoder->invalid |= select == 7;
    return fields[select];
}

static void sdwa_source(struct isa_decoder *decoder, unsigned index, unsigned code, uint32_t bits)
{
    struct isa_operand *source = &decoder->out->source[index];
    if (decoder->out->opcode->sources[index] == ISA_NONE)
        return;
    set_source(decoder, index, isa_bit(bits, 7) ? code : FIRST_VGPR + code);
    source->field = sdwa_field(decoder, isa_bits(bits, 2, 0));
    source->sign_extend = isa_bit(bits, 3);
    set_signs(source, isa_bit(bits, 4), isa_bit(bits, 5));
    decoder->invalid |= isa_is_wide(source->type);
}

static void decode_sdwa(struct isa_decoder *decoder)
{
    uint32_t next = decoder->next;
    struct isa_instruction *out = decoder->out;
    sdwa_source(decoder, 0, isa_bits(next, 7, 0), isa_bits(next, 23, 16));
    sdwa_source(decoder, 1, isa_bits(decoder->word, 16, 9), isa_bits(next, 31, 24));
    if (out->number < VOP2) {
        if (isa_bit(next, 15))
            out->flag_destination = (uint8_t)isa_bits(next, 14, 8);
        return;
    }
    out->modifiers.field = sdwa_field(decoder, isa_bits(next, 10, 8));
    out->modifiers.rest = (uint8_t)isa_bits(next, 12, 11);
    out->modifiers.clamp = isa_bit(next, 13);
    out->modifiers.scale = (uint8_t)isa_bits(next, 15, 14);
}

static void decode_dpp(struct isa_decoder *decoder)
{
    uint32_t next = decoder->next;
    struct isa_instruction *out = decoder->out;
    set_source(decoder, 0, FIRST_VGPR + isa_bits(next, 7, 0));
    set_signs(&out->source[0], isa_bit(next, 20), isa_bit(next, 21));
    set_signs(&out->source[1], isa_bit(next, 22), isa_bit(next, 23));
    out->modifiers.dpp = out->source[0].kind == ISA_VGPR;
    out->modifiers.dpp_control = (uint16_t)isa_bits(next, 16, 8);
    out->modifiers.dpp_zero = isa_bit(next, 19);
    out->modifiers.dpp_enable = (uint8_t)isa_bits(next, 31, 24);
}

static unsigned short_number(uint32_t word)
{
    unsigned vop2 = isa_bits(word, 30, 25);
    if (vop2 == VOP2_OF_VOPC)
        return VOPC + isa_bits(word, 24, 17);
    if (vop2 == VOP2_OF_VOP1)
        return isa_bit(word, 16) ? ISA_OPCODES : VOP1 + isa_bits(word, 15, 9);
    return VOP2 + vop2;
}

static void decode_short(struct isa_decoder *decoder)
{
    uint32_t word = decoder->word;
    uint32_t traits = isa_set_opcode(decoder, short_number(word))->traits;
    unsigned first = isa_bits(word, 8, 0), second = FIRST_VGPR + isa_bits(word, 16, 9);
    decoder->out->destination = (uint16_t)isa_bits(word, 24, 17);
    set_source(decoder, 1, traits & LITERAL_B ? LITERAL : second);
    if (traits & (LITERAL_B | LITERAL_C))
        set_source(decoder, 2, traits & LITERAL_C ? LITERAL : second);
    if (first == SDWA || first == DPP)
        decoder->out->bytes = 8;
    if (first == SDWA)
        decode_sdwa(decoder);
    else if (first == DPP)
        decode_dpp(decoder);
    else
        set_source(decoder, 0, first);
}

static unsigned long_source(const struct isa_decoder *decoder, unsigned index)
{
    return isa_bits(decoder->next, 9 * index + 8, 9 * index);
}

static void select_halves(struct isa_instruction *out, unsigned op_sel)
{
    for (unsigned i = 0; i < 3; i++)
        if (isa_bit(op_sel, i) && isa_is_half(out->source[i].type))
            out->source[i].field = high_half;
    if (isa_is_half(out->opcode->result)) {
        out->modifiers.field = isa_bit(op_sel, 3) ? high_half : low_half;
        out->modifiers.rest = ISA_REST_KEPT;
    }
}

static void select_byte(struct isa_instruction *out, unsigned byte)
{
    out->modifiers.field = (struct isa_field){(uint8_t)(8 * byte), 8};
    out->modifiers.rest = ISA_REST_KEPT;
}

static void decode_vop3(struct isa_decoder *decoder)
{
    uint32_t word = decoder->word, next = decoder->next;
    struct isa_instruction *out = decoder->out;
    uint32_t traits = out->opcode->traits;
    bool compares = out->number < VOP2;
    bool has_two_results = !compares && traits & FLAG_OUT;
    for (unsigned i = 0; i < 3; i++) {
        if (i < 2 || !(traits & ACCUMULATES))
            set_source(decoder, i, long_source(decoder, i));
        set_signs(&out->source[i], isa_bit(next, 29 + i), !has_two_results && isa_bit(word, 8 + i));
    }
    if (traits & FLAG_IN && out->opcode->sources[2] == ISA_NONE)
        out->flag = isa_decode_source(decoder, long_source(decoder, 2), ISA_U64);
    if (traits & FLAG_OUT)
        out->flag_destination = (uint8_t)(compares ? isa_bits(word, 6, 0) : isa_bits(word, 14, 8));
    if (traits & HALVES)
        select_halves(out, isa_bits(word, 14, 11));
    if (traits & ONE_BYTE)
        select_byte(out, isa_bits(word, 14, 13));
    out->modifiers.clamp = !compares && isa_bit(word, 15);
    out->modifiers.scale = (uint8_t)isa_bits(next, 28, 27);
    decoder->invalid |= out->flag.kind == ISA_VGPR || traits & (LITERAL_B | LITERAL_C);
}

/* Here op_sel_hi marks a source as f16, and neg_hi takes its absolute value. */
static void mixed_source(struct isa_decoder *decoder, unsigned index)
{
    const struct isa_modifiers *modifiers = &decoder->out->modifiers;
    struct isa_operand *source = &decoder->out->source[index];
    if (isa_bit(modifiers->takes_high[1], index)) {
        *source = isa_decode_source(decoder, long_source(decoder, index), ISA_F16);
        source->field = isa_bit(modifiers->takes_high[0], index) ? high_half : low_half;
        source->widen = true;
    }
    set_signs(source, isa_bit(modifiers->negates[0], index), isa_bit(modifiers->negates[1], index));
}

static void decode_vop3p(struct isa_decoder *decoder)
{
    uint32_t word = decoder->word, next = decoder->next;
    struct isa_modifiers *modifiers = &decoder->out->modifiers;
    modifiers->takes_high[0] = (uint8_t)isa_bits(word, 13, 11);
    modifiers->takes_high[1] = (uint8_t)(isa_bits(next, 28, 27) | isa_bits(word, 14, 14) << 2);
    modifiers->negates[0] = (uint8_t)isa_bits(next, 31, 29);
    modifiers->negates[1] = (uint8_t)isa_bits(word, 10, 8);
    modifiers->clamp = isa_bit(word, 15);
    for (unsigned i = 0; i < 3; i++) {
        set_source(decoder, i, long_source(decoder, i));
        if (decoder->out->opcode->traits & MIXED)
            mixed_source(decoder, i);
    }
}

static bool leaves_its_file(uint64_t first, unsigned registers)
{
    return first % ISA_FIRST_ACC + registers > ISA_FIRST_ACC;
}

/* Only a dense instruction's C may be a constant. */
static void matrix_source(struct isa_decoder *decoder, unsigned index, bool is_accumulator)
{
    const struct isa_matrix *matrix = decoder->out->opcode->matrix;
    struct isa_operand *source = &decoder->out->source[index];
    bool holds_indices = index == ISA_MATRIX_C && matrix->traits & SPARSE;
    unsigned code = long_source(decoder, index);
    *source = isa_decode_source(decoder, code, isa_matrix_result(matrix));
    source->negate = matrix->traits & NEGATES && isa_bit(decoder->out->matrix.blgp, index);
    if (source->kind != ISA_VGPR) {
        decoder->invalid |= index != ISA_MATRIX_C || holds_indices ||
                            source->kind != ISA_CONSTANT || code == LITERAL;
    } else if (!holds_indices) {
        source->value += is_accumulator ? ISA_FIRST_ACC : 0;
        decoder->invalid |= leaves_its_file(source->value, isa_matrix_registers(matrix, index));
    }
}

/* AMD does not say what the other values do. */
static bool has_defined_modifiers(const struct isa_instruction *instruction)
{
    const struct isa_matrix *matrix = instruction->opcode->matrix;
    unsigned largest_group = isa_is_wide(isa_matrix_result(matrix)) ? 1 : matrix->blocks;
    return (matrix->traits & SPARSE || 1u << instruction->matrix.cbsz <= largest_group) &&
           (matrix->traits & (SWIZZLES | NEGATES) || !instruction->matrix.blgp);
}

static void decode_matrix(struct isa_decoder *decoder)
{
    uint32_t word = decoder->word, next = decoder->next;
    struct isa_instruction *out = decoder->out;
    out->matrix = (struct isa_matrix_modifiers){.cbsz = (uint8_t)isa_bits(word, 10, 8),
                                                .abid = (uint8_t)isa_bits(word, 14, 11),
                                                .blgp = (uint8_t)isa_bits(next, 31, 29)};
    matrix_source(decoder, ISA_MATRIX_A, isa_bit(next, 27));
    matrix_source(decoder, ISA_MATRIX_B, isa_bit(next, 28));
    matrix_source(decoder, ISA_MATRIX_C, isa_bit(word, 15));
    if (isa_bit(word, 15))
        out->destination += ISA_FIRST_ACC;
    decoder->invalid |=
        !has_defined_modifiers(out) ||
        leaves_its_file(out->destination, isa_matrix_registers(out->opcode->matrix, ISA_MATRIX_C));
}

static void decode_long(struct isa_decoder *decoder)
{
    isa_set_opcode(decoder, VOP3 + isa_bits(decoder->word, 25, 16));
    decoder->out->destination = (uint16_t)isa_bits(decoder->word, 7, 0);
    if (decoder->out->opcode->matrix)
        decode_matrix(decoder);
    else if (decoder->out->number >= VOP3P)
        decode_vop3p(decoder);
    else
        decode_vop3(decoder);
}

static void apply_traits(struct isa_decoder *decoder)
{
    struct isa_instruction *out = decoder->out;
    uint32_t traits = out->opcode->traits;
    if (traits & ACCUMULATES)
        set_source(decoder, 2, FIRST_VGPR + out->destination);
    if (traits & FROM_ACC && out->source[0].kind == ISA_VGPR)
        out->source[0].value += ISA_FIRST_ACC;
    if (traits & TO_ACC)
        out->destination += ISA_FIRST_ACC;
    if (traits & (KEEPS_HIGH | KEEPS_LOW) && !out->modifiers.field.width) {
        out->modifiers.field = traits & KEEPS_HIGH ? low_half : high_half;
        out->modifiers.rest = ISA_REST_KEPT;
    }
    bool clamps = isa_is_float(out->opcode->result) || traits & SATURATES;
    /* On a conversion to an integer the bit only enables an exception. */
    out->modifiers.clamp &= clamps || !isa_is_float(out->opcode->sources[0]);
    /* AMD's test of amd_mixed_dot() expects it to have no effect on a dot product of floats. */
    out->modifiers.clamp &= !(traits & DOT && isa_is_float(out->opcode->result));
    decoder->invalid |= out->modifiers.clamp && !clamps;
}

static bool is_modified(const struct isa_instruction *instruction)
{
    const struct isa_modifiers *modifiers = &instruction->modifiers;
    bool modified =
        modifiers->field.width || modifiers->scale || modifiers->clamp || modifiers->dpp;
    for (unsigned i = 0; i < 3; i++) {
        const struct isa_operand *source = &instruction->source[i];
        modified |= source->field.width || source->absolute || source->negate;
    }
    return modified;
}

static isa_handler *choose_handler(const struct isa_instruction *instruction)
{
    if (instruction->opcode->traits & PACKED)
        return isa_run_packed;
    if (instruction->opcode->traits & DOT)
        return isa_run_dot;
    return is_modified(instruction) ? isa_run_modified : isa_run_plain;
}

void isa_decode_vector(struct isa_decoder *decoder)
{
    struct isa_instruction *out = decoder->out;
    out->flag = isa_decode_source(decoder, ISA_VCC, ISA_U64);
    out->flag_destination = ISA_VCC;
    if (isa_bit(decoder->word, 31))
        decode_long(decoder);
    else
        decode_short(decoder);
    apply_traits(decoder);
    if (out->opcode->lanes)
        out->run = choose_handler(out);
}
