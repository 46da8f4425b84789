/* The code that leaves a translation: to call moves, for another translation, or for good. */
#include "emu/isa/translate/translator.h"

/** Ends a row of moves that has not left the block. */
static const struct isa_move *come_back(struct isa_wave *wave, const struct isa_move *move)
{
    (void)wave, (void)move;
    return NULL;
}

void isa_call_moves(struct isa_translator *translator)
{
    struct isa_plan *plan = &translator->plan;
    struct isa_code *code = translator->code;
    if (plan->first == plan->next)
        return;
    add(plan, (struct isa_move){.run = come_back});
    EMIT(code, X86(MOV), REG(RDI), in_register(WAVE));
    EMIT(code, X86(LEA), REG(RSI), isa_in_store(translator->store, plan->first));
    EMIT(code, X86(CALL), FIELD(ZYDIS_REGISTER_RSI, isa_move, run));
    EMIT(code, X86(TEST), REG(RAX), REG(RAX));
    isa_emit_jump(code, X86(JNZ), translator->way_out);
    plan->first = plan->next;
}

/** Leaves in rcx what the count of instructions will be with this block's. */
static void add_instructions(struct isa_translator *translator)
{
    EMIT(translator->code, X86(MOV), REG(RCX), FIELD(CORE, isa_core, result.counts.instructions));
    EMIT(translator->code, X86(ADD), REG(RCX), immediate(translator->plan.instructions));
}

/** Counts the block as the loop in quick/execute.c would. add_instructions() comes first. */
static void count_block(struct isa_translator *translator)
{
    struct isa_code *code = translator->code;
    int64_t instructions = translator->plan.instructions;
    EMIT(code, X86(MOV), FIELD(CORE, isa_core, result.counts.instructions), REG(RCX));
    EMIT(code, X86(POPCNT), REG(RAX), in_sgpr(ISA_EXEC, 8));
    EMIT(code, X86(IMUL), REG(RAX), REG(RAX), immediate(instructions));
    EMIT(code, X86(ADD), FIELD(CORE, isa_core, result.counts.lane_instructions), REG(RAX));
    if (translator->plan.vector_cycles)
        EMIT(code, X86(ADD), FIELD(CORE, isa_core, result.counts.vector_cycles),
             immediate(translator->plan.vector_cycles));
    EMIT(code, X86(ADD), FIELD(WAVE, isa_wave, cycles),
         immediate(instructions * ISA_CYCLES_PER_INSTRUCTION));
}

/** The jumps that give up going on to another translation. They all lead to the same place. */
struct refusals {
    unsigned char *jumps[5];
    unsigned count;
};

static void refuse_if(struct isa_code *code, struct refusals *refusals, ZydisMnemonic jump,
                      ZydisEncoderOperand a, ZydisEncoderOperand b)
{
    EMIT(code, X86(CMP), a, b);
    refusals->jumps[refusals->count++] = isa_emit_jump(code, jump, NULL);
}

/** Refuses unless the translation at @p pc may run. */
static const struct isa_translation *begin_chain(struct isa_translator *translator,
                                                 struct refusals *refusals, uint64_t pc)
{
    struct isa_code *code = translator->code;
    const struct isa_translation *next = isa_store_slot(translator->store, translator->wave, pc);
    EMIT(code, X86(MOV), REG(RAX), FIELD(CORE, isa_core, stamp));
    refuse_if(code, refusals, X86(JNZ), isa_in_store(translator->store, &next->stamp), REG(RAX));
    return next;
}

static void end_chain(struct isa_translator *translator, const struct refusals *refusals,
                      const struct isa_translation *next)
{
    EMIT(translator->code, X86(JMP), isa_in_store(translator->store, &next->chain));
    for (unsigned i = 0; i < refusals->count; i++)
        isa_land_jump(translator->code, refusals->jumps[i]);
}

/** Goes on to the translation at @p pc, unless it may not run or a jump ends the wave's turn. */
static void write_chain(struct isa_translator *translator, uint64_t pc, bool jumps)
{
    struct refusals refusals = {0};
    const struct isa_translation *next = begin_chain(translator, &refusals, pc);
    add_instructions(translator);
    if (jumps)
        refuse_if(translator->code, &refusals, X86(JNB), REG(RCX),
                  FIELD(CORE, isa_core, turns.limit));
    count_block(translator);
    end_chain(translator, &refusals, next);
}

/** Counts the block, and begins the turn of the wave in rdx at @p next, as take_turns() would. */
static void change_waves(struct isa_translator *translator, const struct isa_translation *next)
{
    struct isa_code *code = translator->code;
    add_instructions(translator);
    count_block(translator);
    EMIT(code, X86(MOV), in_register(WAVE), REG(RDX));
    EMIT(code, X86(MOV), POINTER_FIELD(CORE, isa_core, turns.wave), in_register(WAVE));
    EMIT(code, X86(MOV), REG(RAX), immediate((int64_t)next->pc));
    EMIT(code, X86(MOV), FIELD(CORE, isa_core, turns.pc), REG(RAX));
    EMIT(code, X86(ADD), REG(RCX), FIELD(CORE, isa_core, turns.budget));
    EMIT(code, X86(MOV), FIELD(CORE, isa_core, turns.limit), REG(RCX));
}

void isa_write_next_turn(struct isa_translator *translator)
{
    struct isa_code *code = translator->code;
    struct refusals refusals = {0};
    const ZydisRegister other = ZYDIS_REGISTER_RDX;
    uint64_t start = translator->plan.core->turns.pc;
    EMIT(code, X86(LEA), in_register(other), in_memory(WAVE, sizeof(struct isa_wave), 8));
    refuse_if(code, &refusals, X86(JNB), in_register(other),
              POINTER_FIELD(CORE, isa_core, turns.end));
    EMIT(code, X86(MOV), REG(RAX), immediate((int64_t)start));
    refuse_if(code, &refusals, X86(JNZ), FIELD(other, isa_wave, pc), REG(RAX));
    refuse_if(code, &refusals, X86(JNZ), FIELD(other, isa_wave, state), immediate(ISA_NEXT));
    refuse_if(code, &refusals, X86(JNZ), FIELD(other, isa_wave, mode),
              immediate((int32_t)translator->plan.mode));
    const struct isa_translation *next = begin_chain(translator, &refusals, start);
    change_waves(translator, next);
    end_chain(translator, &refusals, next);
}

/** Opens the barrier as isa_group_run() would, if all waves have come to it as @p last has. */
static bool open_barrier(struct isa_core *core, const struct isa_wave *last)
{
    struct isa_turns *turns = &core->turns;
    if (last + 1 != turns->end || core->result.counts.instructions >= turns->rounds_limit)
        return false;
    for (const struct isa_wave *wave = turns->first; wave < last; wave++)
        if (wave->state != ISA_AT_BARRIER || wave->pc != last->pc || wave->mode != last->mode)
            return false;
    for (struct isa_wave *wave = turns->first; wave <= last; wave++) {
        wave->state = ISA_NEXT;
        wave->poll_pc = 0;
    }
    if (turns->has_rivals)
        isa_begin_stretch(core);
    return true;
}

void isa_write_next_round(struct isa_translator *translator, uint64_t pc)
{
    struct isa_code *code = translator->code;
    struct refusals refusals = {0};
    const struct isa_translation *next = begin_chain(translator, &refusals, pc);
    EMIT(code, X86(MOV), REG(RDI), in_register(CORE));
    EMIT(code, X86(MOV), REG(RSI), in_register(WAVE));
    isa_emit_test(code, (uintptr_t)open_barrier);
    refusals.jumps[refusals.count++] = isa_emit_jump(code, X86(JZ), NULL);
    EMIT(code, X86(MOV), REG(RDX), POINTER_FIELD(CORE, isa_core, turns.first));
    change_waves(translator, next);
    end_chain(translator, &refusals, next);
}

void isa_write_pc(struct isa_translator *translator, uint64_t pc)
{
    EMIT(translator->code, X86(MOV), REG(RAX), immediate((int64_t)pc));
    EMIT(translator->code, X86(MOV), FIELD(WAVE, isa_wave, pc), REG(RAX));
}

void isa_write_exit(struct isa_translator *translator, const struct isa_instruction *last,
                    uint64_t pc, bool may_chain)
{
    struct isa_plan *plan = &translator->plan;
    struct isa_code *code = translator->code;
    isa_end_run(translator);
    isa_call_moves(translator);
    if (may_chain)
        write_chain(translator, pc, pc != last->pc + last->bytes);
    isa_plan_end(plan, last); /* This move is never run. It tells the loop what to count. */
    isa_write_pc(translator, pc);
    EMIT(code, X86(LEA), REG(RAX), isa_in_store(translator->store, plan->first));
    isa_emit_jump(code, X86(JMP), translator->way_out);
    plan->first = plan->next;
}
