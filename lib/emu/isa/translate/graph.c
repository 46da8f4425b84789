#include "emu/isa/translate/graph.h"

_Static_assert(sizeof(struct isa_node) == 3 * sizeof(uint64_t), "nodes are compared as words");

/* Unpacking and shuffling stay within 128 bits, which is quickest. The order that this gives the
 * lanes of a half matters to no operation. */
static const ZydisMnemonic unpacks[2] = {X86(VPUNPCKLDQ), X86(VPUNPCKHDQ)};
static const unsigned word_selectors[2] = {0x88, 0xdd};

void isa_graph_clear(struct isa_graph *graph)
{
    graph->last = 0;
    memset(graph->buckets, 0, sizeof graph->buckets);
}

isa_id isa_node(struct isa_graph *graph, struct isa_node node)
{
    uint64_t words[3], known[3], hash = 0;
    memcpy(words, &node, sizeof words);
    for (unsigned i = 0; i < 3; i++)
        hash = (hash ^ hash >> 32 ^ words[i]) * UINT64_C(0x9e3779b97f4a7c15);
    isa_id *bucket = &graph->buckets[(hash >> 48) % ISA_NODE_BUCKETS];
    memcpy(known, &graph->nodes[*bucket], sizeof known);
    if (memcmp(known, words, sizeof words) != 0) {
        *bucket = ++graph->last;
        graph->nodes[*bucket] = node;
    }
    return *bucket;
}

isa_id isa_word(struct isa_graph *graph, uint32_t bits)
{
    return isa_node(graph, (struct isa_node){bits, NODE_WORD, .form = IS_CONSTANT});
}

isa_id isa_word_pair(struct isa_graph *graph, uint64_t bits)
{
    return isa_node(graph, (struct isa_node){bits, NODE_PAIR, .form = IS_CONSTANT});
}

isa_id isa_operate(struct isa_graph *graph, ZydisMnemonic mnemonic, unsigned form, unsigned value,
                   const isa_id inputs[4])
{
    struct isa_node node = {value, NODE_OPERATION, (uint16_t)form, .mnemonic = (uint16_t)mnemonic};
    memcpy(node.inputs, inputs, sizeof node.inputs);
    return isa_node(graph, node);
}

static bool is_constant(const struct isa_graph *graph, isa_id id, unsigned kind)
{
    return graph->nodes[id].kind == kind && graph->nodes[id].form & IS_CONSTANT;
}

/** @return 0 if this is not one of the operations that constants often meet. */
static isa_id work_out(struct isa_graph *graph, ZydisMnemonic mnemonic, isa_id a, isa_id b)
{
    unsigned kind = graph->nodes[a].kind;
    if (!is_constant(graph, a, kind) || !is_constant(graph, b, kind))
        return 0;
    uint64_t x = graph->nodes[a].value, y = graph->nodes[b].value;
    const struct {
        ZydisMnemonic mnemonic;
        unsigned kind;
        uint64_t result;
    } cases[] = {
        {X86(VPANDD), NODE_WORD, x & y}, {X86(VPANDQ), NODE_PAIR, x & y},
        {X86(VPXORD), NODE_WORD, x ^ y}, {X86(VPXORQ), NODE_PAIR, x ^ y},
        {X86(VPSUBD), NODE_WORD, x - y}, {X86(VPSLLVD), NODE_WORD, y < 32 ? x << y : 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (cases[i].mnemonic == mnemonic && cases[i].kind == kind)
            return kind == NODE_WORD ? isa_word(graph, (uint32_t)cases[i].result)
                                     : isa_word_pair(graph, cases[i].result);
    return 0;
}

/** @return 0 if this is no shift by a constant. */
static isa_id shift_by_constant(struct isa_graph *graph, ZydisMnemonic mnemonic, isa_id a, isa_id b)
{
    static const struct {
        ZydisMnemonic by_vector, by_constant;
        unsigned kind;
    } shifts[] = {
        {X86(VPSLLVD), X86(VPSLLD), NODE_WORD}, {X86(VPSLLVQ), X86(VPSLLQ), NODE_PAIR},
        {X86(VPSRLVD), X86(VPSRLD), NODE_WORD}, {X86(VPSRLVQ), X86(VPSRLQ), NODE_PAIR},
        {X86(VPSRAVD), X86(VPSRAD), NODE_WORD}, {X86(VPSRAVQ), X86(VPSRAQ), NODE_PAIR},
    };
    uint64_t count = graph->nodes[b].value;
    for (size_t i = 0; i < sizeof shifts / sizeof *shifts; i++)
        if (shifts[i].by_vector == mnemonic && is_constant(graph, b, shifts[i].kind) && count < 64)
            return count ? isa_operate(graph, shifts[i].by_constant, HAS_IMMEDIATE, (unsigned)count,
                                       (isa_id[4]){a})
                         : a;
    return 0;
}

isa_id isa_apply(struct isa_graph *graph, ZydisMnemonic mnemonic, isa_id a, isa_id b)
{
    isa_id simpler = work_out(graph, mnemonic, a, b);
    if (!simpler)
        simpler = shift_by_constant(graph, mnemonic, a, b);
    return simpler ? simpler : isa_operate(graph, mnemonic, 0, 0, (isa_id[4]){a, b});
}

isa_id isa_choose(struct isa_graph *graph, isa_id mask, isa_id chosen, isa_id otherwise)
{
    return isa_operate(graph, X86(VPBLENDMD), 0, 0, (isa_id[4]){otherwise, chosen, 0, mask});
}

isa_id isa_signs(struct isa_graph *graph, isa_id vector)
{
    return isa_operate(graph, X86(VPMOVD2M), IS_MASK | NO_MASK_OPERAND, 0, (isa_id[4]){vector});
}

static bool is_zero(const struct isa_graph *graph, isa_id id)
{
    return is_constant(graph, id, NODE_WORD) && !graph->nodes[id].value;
}

bool isa_is_empty(const struct isa_graph *graph, isa_id mask)
{
    const struct isa_node *node = &graph->nodes[mask];
    return node->mnemonic == X86(VPMOVD2M) && is_zero(graph, node->inputs[0]);
}

bool isa_is_zero_extended(const struct isa_graph *graph, isa_id half)
{
    const struct isa_node *node = &graph->nodes[half];
    if (is_constant(graph, half, NODE_PAIR))
        return node->value <= UINT32_MAX;
    return (node->mnemonic == unpacks[0] || node->mnemonic == unpacks[1]) &&
           is_zero(graph, node->inputs[1]);
}

isa_id isa_flush(struct isa_graph *graph, isa_id vector)
{
    isa_id has_exponent = isa_operate(graph, X86(VPTESTMD), IS_MASK, 0,
                                      (isa_id[4]){vector, isa_word(graph, 0x7f800000)});
    return isa_choose(graph, has_exponent, vector,
                      isa_apply(graph, X86(VPANDD), vector, isa_word(graph, 0x80000000)));
}

isa_id isa_extract(struct isa_graph *graph, isa_id vector, struct isa_field field, bool is_signed)
{
    if (!field.shift && !is_signed)
        return isa_apply(graph, X86(VPANDD), vector, isa_word(graph, (1u << field.width) - 1));
    isa_id at_top =
        isa_apply(graph, X86(VPSLLVD), vector, isa_word(graph, 32u - field.shift - field.width));
    return isa_apply(graph, is_signed ? X86(VPSRAVD) : X86(VPSRLVD), at_top,
                     isa_word(graph, 32u - field.width));
}

/** Whether @p a and @p b are the two results that @p first and @p second make of one value. */
static bool are_made_by(const struct isa_graph *graph, isa_id a, isa_id b, ZydisMnemonic first,
                        ZydisMnemonic second)
{
    const struct isa_node *x = &graph->nodes[a], *y = &graph->nodes[b];
    bool has_both_words = first != second || x->value < y->value;
    return x->mnemonic == first && y->mnemonic == second && has_both_words &&
           x->inputs[0] == y->inputs[0] && x->inputs[1] == y->inputs[1];
}

static isa_id join(struct isa_graph *graph, isa_id low, isa_id high, unsigned half)
{
    if (is_constant(graph, low, NODE_WORD) && is_constant(graph, high, NODE_WORD))
        return isa_word_pair(graph, graph->nodes[low].value | graph->nodes[high].value << 32);
    if (are_made_by(graph, low, high, X86(VSHUFPS), X86(VSHUFPS)))
        return graph->nodes[low].inputs[half];
    const struct isa_node *x = &graph->nodes[low], *y = &graph->nodes[high];
    bool is_uniform = x->kind == NODE_WORD && y->kind == NODE_WORD;
    if (is_uniform && x->form & y->form & IS_IN_LDS && y->value == x->value + sizeof(uint32_t))
        return isa_node(graph, (struct isa_node){x->value, NODE_PAIR, .form = IS_IN_LDS});
    return isa_apply(graph, unpacks[half && !is_uniform], low, high);
}

static isa_id split(struct isa_graph *graph, isa_id first, isa_id second, unsigned word)
{
    if (first == second && is_constant(graph, first, NODE_PAIR))
        return isa_word(graph, (uint32_t)(graph->nodes[first].value >> 32 * word));
    if (are_made_by(graph, first, second, unpacks[0], unpacks[1]))
        return graph->nodes[first].inputs[word];
    return isa_operate(graph, X86(VSHUFPS), HAS_IMMEDIATE, word_selectors[word],
                       (isa_id[4]){first, second});
}

struct isa_value isa_from_rows(struct isa_graph *graph, isa_id low, isa_id high)
{
    isa_id first = join(graph, low, high, 0);
    return (struct isa_value){{low, high}, {first, join(graph, low, high, 1)}};
}

struct isa_value isa_from_halves(struct isa_graph *graph, isa_id first, isa_id second)
{
    isa_id low = split(graph, first, second, 0);
    return (struct isa_value){{low, split(graph, first, second, 1)}, {first, second}};
}
