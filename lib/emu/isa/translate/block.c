/* Translates a block, instruction by instruction. */
#include "emu/isa/translate/translate.h"
#include "emu/isa/translate/translator.h"

#include <sys/param.h>

/** Gets ready for an instruction that moves will do. Some of those can overtake the run. */
static void before_moves(struct isa_translator *translator,
                         const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    bool is_scalar_load = number >= SMEM && number < DS;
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

static bool translate_operation(struct isa_translator *translator,
                                const struct isa_instruction *instruction)
{
    if (instruction->number < SOP2)
        return isa_translate_vector(translator, instruction);
    return instruction->number < DS ? isa_translate_scalar(translator, instruction)
                                    : isa_translate_lds(translator, instruction);
}

/** @return false if the rest of the block cannot be translated with @p instruction. */
static bool translate_instruction(struct isa_translator *translator,
                                  const struct isa_instruction *instruction)
{
    if (isa_translate_control(translator, instruction))
        return true;
    if (translate_operation(translator, instruction)) {
        isa_plan_count(&translator->plan, instruction);
        return true;
    }
    before_moves(translator, instruction);
    return isa_plan_instruction(&translator->plan, instruction);
}

/** Decodes the block at @p pc. It is empty if the first instruction cannot be run. */
static struct isa_ahead decode_block(struct isa_plan *plan, uint64_t pc, unsigned longest)
{
    struct isa_result ignored;
    struct isa_ahead block = {plan->copies, plan->copies};
    const struct isa_instruction *next = isa_plan_fetch(plan, pc, &ignored);
    for (; next; next = isa_plan_fetch_after(plan, next))
        if (++block.end - block.next == longest || isa_ends_block(next))
            break;
    return block;
}

static void translate_all(struct isa_translator *translator)
{
    struct isa_ahead *ahead = &translator->ahead;
    const struct isa_instruction *last;
    bool goes_on;
    do {
        last = ahead->next;
        goes_on = translate_instruction(translator, last);
    } while (++ahead->next < ahead->end && goes_on);
    /* An instruction that cuts a block short may have changed the mode, so no chain follows it. */
    if (!isa_ends_block(last))
        isa_write_exit(translator, last, last->pc + last->bytes, goes_on);
}

/** Writes the end of a function, and then its start. @return The function. */
static isa_mover *write_frame(struct isa_translator *translator)
{
    struct isa_code *code = translator->code;
    translator->way_out = code->at;
    EMIT(code, X86(POP), in_register(CORE));
    EMIT(code, X86(POP), in_register(STORE));
    EMIT(code, X86(POP), in_register(WAVE));
    EMIT(code, X86(RET), {0});
    isa_mover *function = (isa_mover *)(uintptr_t)code->at;
    EMIT(code, X86(PUSH), in_register(WAVE));
    EMIT(code, X86(PUSH), in_register(STORE));
    EMIT(code, X86(PUSH), in_register(CORE));
    EMIT(code, X86(MOV), in_register(WAVE), REG(RDI));
    EMIT(code, X86(MOV), in_register(STORE), immediate((intptr_t)translator->store));
    EMIT(code, X86(MOV), in_register(CORE), POINTER_FIELD(WAVE, isa_wave, core));
    return function;
}

const struct isa_move *isa_translate(struct isa_wave *wave, const struct isa_row_movers *movers,
                                     unsigned longest)
{
    struct isa_core *core = wave->core;
    struct isa_store *store = isa_store_with_room(core);
    if (!store)
        return NULL;
    struct isa_translation *translation = isa_store_slot(store, wave, wave->pc);
    struct isa_move *entry = &store->moves[store->moves_used];
    struct isa_translator translator = {.store = store,
                                        .code = &store->code,
                                        .wave = wave,
                                        .translation = translation,
                                        .plan = {core, movers, entry + 1, entry + 1,
                                                 &store->instructions[store->instructions_used],
                                                 .mode = wave->mode}};
    translator.ahead =
        decode_block(&translator.plan, wave->pc, MIN(longest, ISA_LONGEST_TRANSLATION));
    if (translator.ahead.next == translator.ahead.end)
        return NULL;
    size_t bytes = translator.ahead.end[-1].pc + translator.ahead.end[-1].bytes - wave->pc;
    store->code.failed = false;
    isa_graph_clear(&store->graph);
    *entry = (struct isa_move){.run = write_frame(&translator)};
    const unsigned char *chain = store->code.at;
    translate_all(&translator);
    if (store->code.failed)
        return NULL;
    store->moves_used = (unsigned)(translator.plan.next - store->moves);
    store->instructions_used = (unsigned)(translator.plan.copies - store->instructions);
    translation->entry = entry;
    translation->chain = chain;
    isa_store_keep(store, core, translation, bytes);
    return entry;
}
