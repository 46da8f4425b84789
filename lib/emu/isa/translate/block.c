/* Translates a block, instruction by instruction. */
#include "emu/isa/translate/translate.h"
#include "emu/isa/translate/translator.h"

/** Gets ready for an instruction that moves will do. Some of those can overtake the run. */
static void before_moves(struct isa_translator *translator,
                         const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    bool is_scalar_load = number >= SMEM && number < DS;
    if (number == S_NOP || number == S_WAITCNT)
        return;
    bool reads_status = isa_reads_status(instruction);
    if (!reads_status && isa_scalar_mover(instruction)) {
        isa_before_scalar(translator, instruction);
    } else if (!reads_status && is_scalar_load && !instruction->addressing.coherent &&
               isa_scalar_load_mover(instruction)) {
        isa_before_reading(translator, instruction->addressing.base.value, 2);
        if (instruction->source[2].kind == ISA_SGPR)
            isa_before_reading(translator, instruction->source[2].value, 1);
        isa_before_writing(translator, instruction->destination, instruction->opcode->bytes / 4u);
    } else {
        isa_end_run(translator);
        if (number < DS)
            memset(translator->sgprs, 0, sizeof translator->sgprs);
    }
}

/** @return Whether the block may go on after @p instruction. */
static bool translate_instruction(struct isa_translator *translator,
                                  const struct isa_instruction *instruction)
{
    if (isa_translate_branch(translator, instruction))
        return instruction->number != S_BRANCH;
    if (instruction->number < SOP2 ? isa_translate_vector(translator, instruction)
                                   : isa_translate_scalar(translator, instruction)) {
        isa_plan_count(&translator->plan, instruction);
        return true;
    }
    before_moves(translator, instruction);
    return isa_plan_instruction(&translator->plan, instruction);
}

/** @return The bytes of GPU code that it has translated. */
static size_t translate_from(struct isa_translator *translator, const struct isa_instruction *first)
{
    const struct isa_instruction *last, *next = first;
    bool goes_on;
    do {
        last = next;
        goes_on = translate_instruction(translator, last);
        next = goes_on && translator->plan.instructions < ISA_LONGEST_TRANSLATION
                   ? isa_plan_fetch_after(&translator->plan, last)
                   : NULL;
    } while (next);
    /* An instruction that ends a block may have changed the mode, which a chain takes as given. */
    isa_write_exit(translator, last, last->pc + last->bytes, goes_on);
    return last->pc + last->bytes - first->pc;
}

/** Writes the start and the end of a function. The third word on the stack keeps it aligned.
 *  @return The function. */
static isa_mover *write_frame(struct isa_translator *translator)
{
    struct isa_code *code = translator->code;
    translator->way_out = code->at;
    EMIT(code, X86(POP), REG(RCX));
    EMIT(code, X86(POP), in_register(STORE));
    EMIT(code, X86(POP), in_register(WAVE));
    EMIT(code, X86(RET), {0});
    isa_mover *function = (isa_mover *)(uintptr_t)code->at;
    EMIT(code, X86(PUSH), in_register(WAVE));
    EMIT(code, X86(PUSH), in_register(STORE));
    EMIT(code, X86(PUSH), REG(RCX));
    EMIT(code, X86(MOV), in_register(WAVE), REG(RDI));
    EMIT(code, X86(MOV), in_register(STORE), immediate((intptr_t)translator->store));
    return function;
}

const struct isa_move *isa_translate(struct isa_wave *wave, const struct isa_row_movers *movers)
{
    struct isa_core *core = wave->core;
    struct isa_store *store = isa_store_with_room(core);
    if (!store)
        return NULL;
    struct isa_move *entry = &store->moves[store->moves_used];
    struct isa_translator translator = {.store = store,
                                        .code = &store->code,
                                        .wave = wave,
                                        .plan = {core, movers, entry + 1, entry + 1,
                                                 &store->instructions[store->instructions_used],
                                                 .mode = wave->mode}};
    struct isa_result ignored;
    const struct isa_instruction *first = isa_plan_fetch(&translator.plan, wave->pc, &ignored);
    if (!first)
        return NULL;
    store->code.failed = false;
    isa_graph_clear(&store->graph);
    *entry = (struct isa_move){.run = write_frame(&translator)};
    const unsigned char *chain = store->code.at;
    size_t bytes = translate_from(&translator, first);
    if (store->code.failed)
        return NULL;
    store->moves_used = (unsigned)(translator.plan.next - store->moves);
    store->instructions_used = (unsigned)(translator.plan.copies - store->instructions);
    struct isa_translation *translation = isa_store_slot(store, wave, wave->pc);
    translation->entry = entry;
    translation->chain = chain;
    isa_store_keep(store, core, translation, bytes);
    return entry;
}
