/* Adds LDS accesses to the run, if their addresses have a shape that lds_guard.h knows.
 *
 * The guard stands before the run, so the addresses must not be results of that run. The run's loop
 * takes one part of the wave through all its instructions before the next part starts. So a store
 * only joins a run if no later part would load what it has stored, and then ends that run. */
#include "emu/isa/core/access.h"
#include "emu/isa/translate/translator.h"

#include <sys/param.h>

enum { PART_BYTES = 64 };

/** @return 0 if @p instruction is to be left to the moves. */
static enum isa_lds_shape shape_for(struct isa_core *core,
                                    const struct isa_instruction *instruction)
{
    unsigned misfits = *isa_lds_misfits(core, instruction->pc), bytes = instruction->opcode->bytes;
    if (bytes < 4 || misfits == ISA_ANY_SHAPE)
        return 0;
    if (misfits & ISA_WALKS)
        return ISA_SHARES;
    return bytes <= 8 ? ISA_WALKS : 0;
}

static struct isa_lds_use *next_use(struct isa_store *store)
{
    return &store->lds_uses[store->lds_uses_used];
}

static void write_guard(struct isa_translator *translator,
                        const struct isa_instruction *instruction)
{
    struct isa_code *code = translator->code;
    isa_end_run(translator);
    isa_call_moves(translator);
    struct isa_lds_use *uses = next_use(translator->store);
    EMIT(code, X86(MOV), REG(RDI), in_register(WAVE));
    EMIT(code, X86(LEA), REG(RSI), isa_in_store(translator->store, uses));
    EMIT(code, X86(LEA), REG(RDX),
         isa_in_store(translator->store, &translator->translation->entry));
    isa_emit_test(code, (uintptr_t)isa_guard_lds);
    isa_write_detour(translator, instruction, X86(JNZ));
    translator->run.lds_uses = uses;
}

/** The run's use that is like @p wanted. It gets one if it has none. */
static struct isa_lds_use *use_like(struct isa_translator *translator, struct isa_lds_use wanted)
{
    struct isa_lds_use *use = translator->run.lds_uses;
    for (; use < next_use(translator->store); use++)
        if (use->row == wanted.row && use->bytes == wanted.bytes && use->shape == wanted.shape)
            return use;
    if (use > translator->run.lds_uses)
        use[-1].is_last = false;
    translator->store->lds_uses_used++;
    *use = wanted;
    return use;
}

/** Adds an access to @p use. @return Its place, as a node has it. */
static uint64_t add_access(struct isa_store *store, struct isa_lds_use *use, uint32_t offset)
{
    use->lowest = MIN(use->lowest, offset);
    use->highest = MAX(use->highest, offset);
    use->accesses++;
    return (uint64_t)isa_offset_in(store, use->parts) << 32 | offset;
}

static isa_id read_at(struct isa_graph *graph, enum isa_node_kind kind, uint64_t place)
{
    return isa_node(graph, (struct isa_node){place, (uint16_t)kind, .form = IS_IN_LDS});
}

/** Each two bits of @p choice name 128 bits for the result: two pieces of @p a, then two of @p b.
 */
static isa_id shuffle_pieces(struct isa_graph *graph, isa_id a, isa_id b, unsigned choice)
{
    return isa_operate(graph, X86(VSHUFI64X2), HAS_IMMEDIATE, choice, (isa_id[4]){a, b});
}

static void add_load(struct isa_translator *translator, const struct isa_lds_use *use,
                     uint64_t place, unsigned vgpr)
{
    struct isa_graph *graph = &translator->store->graph;
    isa_id rows[ISA_MAX_LANE_WORDS] = {0};
    if (use->shape == ISA_SHARES) {
        for (unsigned word = 0; word < use->bytes / 4; word++)
            rows[word] = read_at(graph, NODE_WORD, place + word * sizeof(uint32_t));
    } else if (use->bytes == 4) {
        rows[0] = read_at(graph, NODE_ROW, place);
    } else {
        isa_id low = read_at(graph, NODE_ROW, place);
        isa_id high = read_at(graph, NODE_ROW, place + PART_BYTES);
        isa_id first = shuffle_pieces(graph, low, high, 0x88);
        struct isa_value value =
            isa_from_halves(graph, first, shuffle_pieces(graph, low, high, 0xdd));
        memcpy(rows, value.rows, sizeof value.rows);
    }
    for (unsigned word = 0; word < use->bytes / 4; word++)
        isa_run_set_row(translator, vgpr + word, rows[word]);
}

static void add_loads(struct isa_translator *translator, const struct isa_instruction *instruction,
                      struct isa_lds_use wanted, unsigned count)
{
    struct isa_run *run = &translator->run;
    if (!run->lds_uses || isa_is_run_full(translator) ||
        run->rows[instruction->source[0].value].store)
        write_guard(translator, instruction);
    run->instructions++;
    struct isa_lds_use *use = use_like(translator, wanted);
    for (unsigned i = 0; i < count; i++) {
        uint32_t offset =
            count == 1 ? (uint32_t)instruction->immediate : isa_paired_offset(instruction, i);
        add_load(translator, use, add_access(translator->store, use, offset),
                 instruction->destination + i * use->bytes / 4);
    }
}

/* The run's loads must all walk the same array as the store, from the same place or further on. The
 * guard then checks that the parts ascend, so that none stores where a later one loads. */
static bool may_join(const struct isa_translator *translator,
                     const struct isa_instruction *instruction, struct isa_lds_use wanted)
{
    const struct isa_run *run = &translator->run;
    const struct isa_lds_use *use = run->lds_uses;
    return use && use->is_last && use->row == wanted.row && use->bytes == wanted.bytes &&
           use->shape == ISA_WALKS && wanted.shape == ISA_WALKS &&
           use->lowest >= (uint32_t)instruction->immediate && !isa_is_run_full(translator) &&
           !run->rows[instruction->source[0].value].store;
}

static void add_store(struct isa_translator *translator, const struct isa_instruction *instruction)
{
    struct isa_graph *graph = &translator->store->graph;
    struct isa_lds_use *use = translator->run.lds_uses;
    uint64_t vgpr = instruction->source[1].value;
    struct isa_node store = {add_access(translator->store, use, (uint32_t)instruction->immediate),
                             NODE_STORE_LDS, IS_IN_LDS, .inputs = {isa_run_row(translator, vgpr)}};
    if (use->bytes == 8) {
        struct isa_value value =
            isa_from_rows(graph, store.inputs[0], isa_run_row(translator, vgpr + 1));
        for (unsigned half = 0; half < 2; half++) {
            isa_id pieces =
                shuffle_pieces(graph, value.halves[0], value.halves[1], half ? 0xee : 0x44);
            store.inputs[half] = shuffle_pieces(graph, pieces, pieces, 0xd8);
        }
    }
    use->must_ascend = true;
    isa_node(graph, store);
    isa_end_run(translator);
}

bool isa_translate_lds(struct isa_translator *translator, const struct isa_instruction *instruction)
{
    struct isa_lds_accesses accesses = isa_lds_accesses_of(instruction);
    struct isa_lds_use wanted = {.first_pc = instruction->pc,
                                 .last_pc = translator->ahead.end[-1].pc,
                                 .row = (uint32_t)row_offset(instruction->source[0].value),
                                 .bytes = instruction->opcode->bytes,
                                 .lowest = UINT32_MAX,
                                 .shape = shape_for(translator->plan.core, instruction),
                                 .is_last = true};
    if (!accesses.count || !wanted.shape)
        return false;
    if (!accesses.write)
        add_loads(translator, instruction, wanted, accesses.count);
    else if (accesses.count == 1 && may_join(translator, instruction, wanted))
        add_store(translator, instruction);
    else
        return false;
    return true;
}
