/* The registers as a run of vector instructions sees them. */
#include "emu/isa/translate/translator.h"

/* The host works on the next part while it finishes the last, but only if a run is short enough.
 * The other limit is far more than the nodes that any instruction makes. */
enum { LONGEST_RUN = 64, NODES_PER_INSTRUCTION = 256 };

static void drop(struct isa_graph *graph, isa_id store)
{
    graph->nodes[store] = (struct isa_node){.kind = NODE_DROPPED};
}

static void drop_needless_stores(struct isa_translator *translator)
{
    const struct isa_run *run = &translator->run;
    for (unsigned vgpr = 0; vgpr < sizeof run->rows / sizeof *run->rows; vgpr++)
        if (run->rows[vgpr].store && !isa_is_row_needed(translator->ahead, vgpr))
            drop(&translator->store->graph, run->rows[vgpr].store);
    for (unsigned i = 0; i < run->flag_count; i++)
        if (!isa_is_flag_needed(translator->ahead, run->flags[i].sgpr))
            drop(&translator->store->graph, run->flags[i].store);
}

void isa_end_run(struct isa_translator *translator)
{
    if (!translator->run.instructions)
        return;
    isa_call_moves(translator);
    drop_needless_stores(translator);
    isa_write_loop(translator->store);
    isa_graph_clear(&translator->store->graph);
    memset(&translator->run, 0, sizeof translator->run);
}

static struct isa_run_flag *flag_at(struct isa_run *run, uint64_t sgpr)
{
    for (unsigned i = 0; i < run->flag_count; i++)
        if (run->flags[i].sgpr == sgpr)
            return &run->flags[i];
    return NULL;
}

void isa_before_reading(struct isa_translator *translator, uint64_t sgpr, unsigned count)
{
    for (unsigned i = 0; i < translator->run.flag_count; i++)
        if (overlap(translator->run.flags[i].sgpr, 2, sgpr, count))
            isa_end_run(translator);
}

/** Copies the scalar that @p node reads, and makes it read the copy. */
static void save(struct isa_translator *translator, struct isa_node *node, uint64_t sgpr)
{
    struct isa_store *store = translator->store;
    isa_call_moves(translator);
    if (node->kind == NODE_WORD)
        EMIT(translator->code, X86(MOV), REG(EAX), in_sgpr(sgpr, 4));
    else
        isa_load_pair(translator, ZYDIS_REGISTER_RAX, sgpr);
    node->value = isa_offset_in(store, &store->saved[translator->run.saved++]);
    node->form |= IS_SAVED;
    EMIT(translator->code, X86(MOV), in_memory(STORE, node->value, 8), REG(RAX));
}

static void forget(struct isa_translator *translator, uint64_t sgpr, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        translator->sgprs[sgpr + i] = (struct isa_sgpr){.was_written_alone = count == 1};
}

void isa_before_writing(struct isa_translator *translator, uint64_t sgpr, unsigned count)
{
    struct isa_graph *graph = &translator->store->graph;
    if (overlap(sgpr, count, ISA_EXEC, 2))
        isa_end_run(translator);
    isa_before_reading(translator, sgpr, count);
    for (struct isa_node *node = &graph->nodes[graph->last]; node > graph->nodes; node--) {
        bool is_scalar = node->kind >= NODE_FLAG && node->kind <= NODE_PAIR;
        uint64_t read = (node->value - sgpr_offset(0)) / sizeof(uint32_t);
        if (is_scalar && !(node->form & (IS_CONSTANT | IS_SAVED | IS_IN_LDS)) &&
            overlap(read, node->kind == NODE_WORD ? 1 : 2, sgpr, count))
            save(translator, node, read);
    }
    forget(translator, sgpr, count);
}

void isa_before_scalar(struct isa_translator *translator, const struct isa_instruction *instruction)
{
    const struct isa_opcode *opcode = instruction->opcode;
    if (opcode->traits & (SAVES_EXEC | SETS_EXEC))
        isa_before_writing(translator, ISA_EXEC, 2);
    for (unsigned index = 0; index < 2; index++)
        if (instruction->source[index].kind == ISA_SGPR)
            isa_before_reading(translator, instruction->source[index].value,
                               isa_words_of(opcode->sources[index]));
    isa_before_writing(translator, instruction->destination, isa_words_of(opcode->result));
}

/** The run passes a flag on, or replaces it, only as a whole. */
static void before_using_flag(struct isa_translator *translator, uint64_t sgpr)
{
    if (!flag_at(&translator->run, sgpr))
        isa_before_reading(translator, sgpr, 2);
}

bool isa_is_run_full(const struct isa_translator *translator)
{
    return translator->run.instructions >= LONGEST_RUN ||
           translator->store->graph.last + NODES_PER_INSTRUCTION >= ISA_NODES;
}

void isa_make_way_in_run(struct isa_translator *translator,
                         const struct isa_instruction *instruction)
{
    struct isa_run *run = &translator->run;
    uint32_t traits = instruction->opcode->traits;
    if (isa_is_run_full(translator))
        isa_end_run(translator);
    for (unsigned index = 0; index < 3; index++) {
        const struct isa_operand *source = &instruction->source[index];
        if (source->kind == ISA_SGPR)
            isa_before_reading(translator, source->value,
                               instruction->number >= VOP3P ? 2 : isa_words_of(source->type));
    }
    if (traits & FLAG_IN)
        before_using_flag(translator, instruction->flag.value);
    if (traits & FLAG_OUT)
        before_using_flag(translator, instruction->flag_destination);
    if (run->flag_count == ISA_MOST_FLAGS)
        isa_end_run(translator);
    run->instructions++;
}

static isa_id read_from(struct isa_translator *translator, unsigned kind, size_t offset)
{
    struct isa_node node = {offset, (uint16_t)kind, .form = kind == NODE_FLAG ? IS_MASK : 0};
    return isa_node(&translator->store->graph, node);
}

isa_id isa_run_row(struct isa_translator *translator, uint64_t vgpr)
{
    struct isa_run_row *row = &translator->run.rows[vgpr];
    if (!row->now)
        row->now = row->before = read_from(translator, NODE_ROW, row_offset(vgpr));
    return row->now;
}

isa_id isa_run_flag(struct isa_translator *translator, uint64_t sgpr)
{
    const struct isa_run_flag *flag = flag_at(&translator->run, sgpr);
    return flag ? flag->now : read_from(translator, NODE_FLAG, sgpr_offset(sgpr));
}

struct isa_value isa_run_source(struct isa_translator *translator, struct isa_operand source)
{
    struct isa_graph *graph = &translator->store->graph;
    isa_id rows[2] = {0};
    source = isa_resolve(translator, source);
    for (unsigned word = 0; word < isa_words_of(source.type); word++) {
        if (source.kind == ISA_VGPR)
            rows[word] = isa_run_row(translator, source.value + word);
        else if (source.kind == ISA_SGPR)
            rows[word] = read_from(translator, NODE_WORD, sgpr_offset(source.value + word));
        else
            rows[word] = isa_word(graph, (uint32_t)(source.value >> 32 * word));
    }
    if (!rows[1])
        return (struct isa_value){.rows = {rows[0]}};
    if (source.kind != ISA_SGPR || translator->sgprs[source.value].was_written_alone ||
        translator->sgprs[source.value + 1].was_written_alone)
        return isa_from_rows(graph, rows[0], rows[1]);
    isa_id both = read_from(translator, NODE_PAIR, sgpr_offset(source.value));
    return (struct isa_value){{rows[0], rows[1]}, {both, both}};
}

/** Adds a store in place of the @p earlier one to the same register, which nothing will see. */
static isa_id store_instead(struct isa_graph *graph, isa_id earlier, struct isa_node store)
{
    drop(graph, earlier);
    return isa_node(graph, store);
}

void isa_run_set_row(struct isa_translator *translator, unsigned vgpr, isa_id value)
{
    struct isa_run_row *row = &translator->run.rows[vgpr];
    struct isa_node store = {row_offset(vgpr), NODE_STORE_ROW, .overwrites = row->before,
                             .inputs = {value}};
    row->now = value;
    row->store = store_instead(&translator->store->graph, row->store, store);
}

void isa_run_set_flag(struct isa_translator *translator, unsigned sgpr, isa_id mask)
{
    struct isa_run *run = &translator->run;
    struct isa_run_flag *flag = flag_at(run, sgpr);
    if (!flag)
        flag = &run->flags[run->flag_count++];
    struct isa_node store = {sgpr_offset(sgpr), NODE_STORE_FLAG,
                             .inputs = {isa_is_empty(&translator->store->graph, mask) ? 0 : mask}};
    *flag = (struct isa_run_flag){sgpr, mask,
                                  store_instead(&translator->store->graph, flag->store, store)};
    forget(translator, sgpr, 2);
}
