/* Writes the code for the common instructions of the scalar ALU. The first source is loaded into
 * rax, which also takes the result, and the second into rcx. */
#include "emu/isa/core/decode.h"
#include "emu/isa/translate/translator.h"

/** What comes before a recipe's operation. */
enum preparation {
    NOTHING,
    INVERT_A,
    INVERT_B,
    COUNT_IN_B,
    TEST_SCC,
    COMPARE,
    NEGATE_INTO_B,
    HIGH_PRODUCT,
};

static const struct recipe {
    const char *name;
    enum preparation preparation;
    ZydisMnemonic operation; /**< On rax and rcx. Without one, the only source is the result. */
    ZydisMnemonic set_scc;   /**< Besides the trait NONZERO. */
} recipes[] = {
#define ROW(row, before, mnemonic, scc)               \
    {                                                 \
        .name = #row, before, X86(mnemonic), X86(scc) \
    }
#define BOTH(name, preparation, operation)            \
    ROW(name##_b32, preparation, operation, INVALID), \
        ROW(name##_b64, preparation, operation, INVALID)
    BOTH(s_mov, NOTHING, INVALID),
    ROW(s_movk_i32, NOTHING, INVALID, INVALID),
    BOTH(s_cselect, TEST_SCC, CMOVZ),
    ROW(s_add_u32, NOTHING, ADD, SETB),
    ROW(s_sub_u32, NOTHING, SUB, SETB),
    ROW(s_addc_u32, TEST_SCC, ADC, SETB),
    ROW(s_subb_u32, TEST_SCC, SBB, SETB),
    ROW(s_add_i32, NOTHING, ADD, SETO),
    ROW(s_sub_i32, NOTHING, SUB, SETO),
    ROW(s_mul_i32, NOTHING, IMUL, INVALID),
    ROW(s_mul_hi_u32, HIGH_PRODUCT, MOV, INVALID),
    ROW(s_abs_i32, NEGATE_INTO_B, CMOVNS, INVALID),
    ROW(s_min_i32, COMPARE, CMOVNL, SETL),
    ROW(s_min_u32, COMPARE, CMOVNB, SETB),
    ROW(s_max_i32, COMPARE, CMOVLE, SETNLE),
    ROW(s_max_u32, COMPARE, CMOVBE, SETNBE),
    ROW(s_cmp_eq_i32, NOTHING, CMP, SETZ),
    ROW(s_cmp_lg_i32, NOTHING, CMP, SETNZ),
    ROW(s_cmp_gt_i32, NOTHING, CMP, SETNLE),
    ROW(s_cmp_ge_i32, NOTHING, CMP, SETNL),
    ROW(s_cmp_lt_i32, NOTHING, CMP, SETL),
    ROW(s_cmp_le_i32, NOTHING, CMP, SETLE),
    ROW(s_cmp_eq_u32, NOTHING, CMP, SETZ),
    ROW(s_cmp_lg_u32, NOTHING, CMP, SETNZ),
    ROW(s_cmp_gt_u32, NOTHING, CMP, SETNBE),
    ROW(s_cmp_ge_u32, NOTHING, CMP, SETNB),
    ROW(s_cmp_lt_u32, NOTHING, CMP, SETB),
    ROW(s_cmp_le_u32, NOTHING, CMP, SETBE),
    ROW(s_cmp_eq_u64, NOTHING, CMP, SETZ),
    ROW(s_cmp_lg_u64, NOTHING, CMP, SETNZ),
    BOTH(s_not, INVERT_A, INVALID),
    BOTH(s_and, NOTHING, AND),
    BOTH(s_or, NOTHING, OR),
    BOTH(s_xor, NOTHING, XOR),
    BOTH(s_andn2, INVERT_B, AND),
    BOTH(s_orn2, INVERT_B, OR),
    ROW(s_and_saveexec_b64, NOTHING, AND, INVALID),
    ROW(s_or_saveexec_b64, NOTHING, OR, INVALID),
    ROW(s_xor_saveexec_b64, NOTHING, XOR, INVALID),
    ROW(s_andn2_saveexec_b64, INVERT_B, AND, INVALID),
    BOTH(s_lshl, COUNT_IN_B, SHL),
    BOTH(s_lshr, COUNT_IN_B, SHR),
    ROW(s_ashr_i32, COUNT_IN_B, SAR, INVALID),
    ROW(s_ashr_i64, COUNT_IN_B, SAR, INVALID),
    {0},
};

static const struct recipe *recipe_for(const struct isa_instruction *instruction)
{
    if (isa_reads_status(instruction) || !isa_scalar_mover(instruction))
        return NULL;
    const char *name = isa_original_name(isa_scalar_opcodes, instruction->opcode);
    for (const struct recipe *recipe = recipes; recipe->name; recipe++)
        if (strcmp(recipe->name, name) == 0)
            return recipe;
    return NULL;
}

struct isa_operand isa_resolve(const struct isa_translator *translator, struct isa_operand operand)
{
    if (operand.kind != ISA_SGPR)
        return operand;
    const struct isa_sgpr *words = &translator->sgprs[operand.value];
    if (words[0].is_constant && (!isa_is_wide(operand.type) || words[1].is_constant)) {
        operand.kind = ISA_CONSTANT;
        operand.value = words[0].value | (uint64_t)words[1].value << 32;
    }
    return operand;
}

static ZydisEncoderOperand sized(ZydisRegister wide, unsigned type)
{
    return in_register(isa_is_wide(type) ? wide : ZYDIS_REGISTER_EAX + (wide - ZYDIS_REGISTER_RAX));
}

void isa_load_pair(struct isa_translator *translator, ZydisRegister to, uint64_t sgpr)
{
    struct isa_code *code = translator->code;
    if (!translator->sgprs[sgpr].was_written_alone &&
        !translator->sgprs[sgpr + 1].was_written_alone) {
        EMIT(code, X86(MOV), in_register(to), in_sgpr(sgpr, 8));
        return;
    }
    EMIT(code, X86(MOV), sized(to, ISA_U32), in_sgpr(sgpr, 4));
    EMIT(code, X86(MOV), REG(EDX), in_sgpr(sgpr + 1, 4));
    EMIT(code, X86(SHL), REG(RDX), immediate(32));
    EMIT(code, X86(OR), in_register(to), REG(RDX));
}

static void load(struct isa_translator *translator, ZydisRegister to, struct isa_operand source)
{
    bool is_wide = isa_is_wide(source.type);
    if (source.kind == ISA_CONSTANT)
        EMIT(translator->code, X86(MOV), sized(to, source.type),
             immediate(is_wide ? (int64_t)source.value : (int32_t)source.value));
    else if (source.kind == ISA_SGPR && is_wide)
        isa_load_pair(translator, to, source.value);
    else if (source.kind == ISA_SGPR)
        EMIT(translator->code, X86(MOV), sized(to, source.type), in_sgpr(source.value, 4));
}

/** Gets @p a and @p b ready for an operation. @return The operand that is to be its second. */
static ZydisEncoderOperand prepare(struct isa_code *code, enum preparation preparation,
                                   ZydisEncoderOperand a, ZydisEncoderOperand b)
{
    switch (preparation) {
    case NOTHING:
        break;
    case COUNT_IN_B:
        return REG(CL);
    case INVERT_A:
    case INVERT_B:
        EMIT(code, X86(NOT), preparation == INVERT_A ? a : b);
        break;
    case TEST_SCC: /* This also makes it the carry. */
        EMIT(code, X86(MOVZX), REG(EDX), FIELD(WAVE, isa_wave, scc));
        EMIT(code, X86(NEG), REG(EDX));
        break;
    case COMPARE:
        EMIT(code, X86(CMP), a, b);
        break;
    case NEGATE_INTO_B:
        EMIT(code, X86(MOV), b, a);
        EMIT(code, X86(NEG), b);
        break;
    case HIGH_PRODUCT:
        EMIT(code, X86(MUL), b);
        return REG(EDX);
    }
    return b;
}

static void write_operation(struct isa_code *code, const struct recipe *recipe, unsigned type)
{
    ZydisEncoderOperand a = sized(ZYDIS_REGISTER_RAX, type);
    ZydisEncoderOperand b = prepare(code, recipe->preparation, a, sized(ZYDIS_REGISTER_RCX, type));
    if (recipe->operation)
        EMIT(code, recipe->operation, a, b);
    if (recipe->set_scc)
        EMIT(code, recipe->set_scc, FIELD(WAVE, isa_wave, scc));
}

/** Sets EXEC to rax, and corrects the count of lanes as recount_lanes() does. The old EXEC goes
 *  to the instruction's destination if it is to be saved. */
static void write_exec(struct isa_translator *translator, const struct isa_instruction *instruction)
{
    struct isa_code *code = translator->code;
    EMIT(code, X86(MOV), REG(RDX), in_sgpr(ISA_EXEC, 8));
    if (instruction->opcode->traits & SAVES_EXEC)
        EMIT(code, X86(MOV), in_sgpr(instruction->destination, 8), REG(RDX));
    EMIT(code, X86(MOV), in_sgpr(ISA_EXEC, 8), REG(RAX));
    EMIT(code, X86(POPCNT), REG(RDX), REG(RDX));
    EMIT(code, X86(POPCNT), REG(RAX), REG(RAX));
    EMIT(code, X86(SUB), REG(RDX), REG(RAX));
    EMIT(code, X86(IMUL), REG(RDX), REG(RDX), immediate(translator->plan.instructions + 1));
    EMIT(code, X86(ADD), FIELD(CORE, isa_core, result.counts.lane_instructions), REG(RDX));
}

static void write_result(struct isa_translator *translator,
                         const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    ZydisEncoderOperand result = sized(ZYDIS_REGISTER_RAX, opcode->result);
    if (opcode->traits & NONZERO) {
        EMIT(translator->code, X86(TEST), result, result);
        EMIT(translator->code, X86(SETNZ), FIELD(WAVE, isa_wave, scc));
    }
    if (opcode->traits & SAVES_EXEC || instruction->destination == ISA_EXEC)
        write_exec(translator, instruction);
    else
        EMIT(translator->code, X86(MOV),
             in_sgpr(instruction->destination, sizeof(uint32_t) * isa_words_of(opcode->result)),
             result);
}

static void note_constant(struct isa_translator *translator,
                          const struct isa_instruction *instruction, uint64_t value)
{
    for (unsigned word = 0; word < isa_words_of(instruction->opcode->result); word++) {
        struct isa_sgpr *sgpr = &translator->sgprs[instruction->destination + word];
        sgpr->is_constant = true;
        sgpr->value = (uint32_t)(value >> 32 * word);
    }
}

bool isa_translate_scalar(struct isa_translator *translator,
                          const struct isa_instruction *instruction)
{
    const struct recipe *recipe = recipe_for(instruction);
    if (!recipe)
        return false;
    bool has_first = instruction->opcode->sources[0] != ISA_NONE;
    struct isa_operand a = isa_resolve(translator, instruction->source[!has_first]);
    struct isa_operand b = isa_resolve(translator, instruction->source[1]);
    isa_before_scalar(translator, instruction);
    isa_call_moves(translator);
    load(translator, ZYDIS_REGISTER_RAX, a);
    if (recipe->operation)
        load(translator, ZYDIS_REGISTER_RCX, b);
    write_operation(translator->code, recipe, a.type);
    if (instruction->opcode->result != ISA_NONE)
        write_result(translator, instruction);
    if (!recipe->operation && !recipe->preparation && a.kind == ISA_CONSTANT)
        note_constant(translator, instruction, a.value);
    return true;
}
