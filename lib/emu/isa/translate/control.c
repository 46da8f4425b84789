/* The code for branches, waits, barriers and the end of a kernel. */
#include "emu/isa/translate/translator.h"

void isa_write_detour(struct isa_translator *translator, const struct isa_instruction *instruction,
                      ZydisMnemonic if_usual)
{
    struct isa_plan *plan = &translator->plan;
    unsigned char *usual = isa_emit_jump(translator->code, if_usual, NULL);
    struct isa_plan before = *plan;
    isa_plan_count(plan, instruction);
    add(plan, move_for(instruction, isa_move_plainly));
    isa_write_exit(translator, instruction, instruction->pc + instruction->bytes, true);
    plan->instructions = before.instructions;
    plan->vector_cycles = before.vector_cycles;
    isa_land_jump(translator->code, usual);
}

/** Counts the wait for loads, or for stores, as count_wait() does. */
static void write_wait(struct isa_translator *translator, bool for_stores)
{
    struct isa_code *code = translator->code;
    ZydisEncoderOperand awaited =
        for_stores ? FIELD(WAVE, isa_wave, awaited[1]) : FIELD(WAVE, isa_wave, awaited[0]);
    ZydisEncoderOperand count = FIELD(CORE, isa_core, result.counts.waits[0]);
    count.mem.index = ZYDIS_REGISTER_RAX;
    count.mem.scale = sizeof(uint64_t);
    isa_call_moves(translator);
    EMIT(code, X86(LZCNT), REG(EAX), awaited);
    unsigned char *if_none = isa_emit_jump(code, X86(JB), NULL);
    EMIT(code, X86(XOR), REG(EAX), immediate(31));
    EMIT(code, X86(INC), count);
    EMIT(code, X86(MOV), awaited, immediate(0));
    isa_land_jump(code, if_none);
}

static void write_stop(struct isa_translator *translator, const struct isa_instruction *instruction)
{
    bool ends = instruction->number == S_ENDPGM;
    uint64_t after = instruction->pc + instruction->bytes;
    if (ends)
        write_wait(translator, true);
    EMIT(translator->code, X86(MOV), FIELD(WAVE, isa_wave, state),
         immediate(ends ? ISA_ENDED : ISA_AT_BARRIER));
    isa_write_pc(translator, after);
    isa_write_next_turn(translator);
    if (!ends)
        isa_write_next_round(translator, after);
    isa_write_exit(translator, instruction, after, false);
}

/* Each condition has two opcodes: one branches if it is 0, and the next if it is not. */
static void write_branch(struct isa_translator *translator,
                         const struct isa_instruction *instruction)
{
    const ZydisEncoderOperand conditions[] = {FIELD(WAVE, isa_wave, scc), in_sgpr(ISA_VCC, 8),
                                              in_sgpr(ISA_EXEC, 8)};
    uint64_t target = instruction->pc + instruction->bytes + (uint64_t)instruction->immediate * 4;
    unsigned char *if_not_taken = NULL;
    if (instruction->number != S_BRANCH) {
        unsigned index = (unsigned)instruction->number - S_CBRANCH_SCC0;
        EMIT(translator->code, X86(CMP), conditions[index / 2], immediate(0));
        if_not_taken = isa_emit_jump(translator->code, index % 2 ? X86(JZ) : X86(JNZ), NULL);
    }
    isa_write_exit(translator, instruction, target, true);
    if (if_not_taken)
        isa_land_jump(translator->code, if_not_taken);
}

bool isa_translate_control(struct isa_translator *translator,
                           const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    bool stops = number == S_ENDPGM || number == S_BARRIER;
    bool branches = number == S_BRANCH || isa_is_conditional(instruction);
    if (!stops && !branches && number != S_WAITCNT && number != S_NOP)
        return false;
    isa_plan_count(&translator->plan, instruction);
    if (number == S_WAITCNT && !translator->plan.has_waited)
        write_wait(translator, false);
    translator->plan.has_waited |= number == S_WAITCNT;
    if (stops || branches) {
        isa_end_run(translator);
        isa_call_moves(translator);
        (stops ? write_stop : write_branch)(translator, instruction);
    }
    return true;
}
