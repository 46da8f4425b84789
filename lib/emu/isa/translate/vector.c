/* Adds an instruction of the vector ALU to the run: its modifiers, as core/vector.c has them, and
 * its recipe. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/floats.h"
#include "emu/isa/translate/recipes.h"
#include "emu/isa/translate/translator.h"

/** Bits of MODE: f32 denormals are kept in inputs, and in results. */
enum { KEEPS_INPUTS = 1 << 4, KEEPS_RESULTS = 1 << 5 };

static const struct isa_field low_half = {0, 16};

static const struct isa_recipe *recipe_for(const struct isa_opcode *opcode)
{
    static const struct isa_recipe *const tables[] = {isa_integer_recipes, isa_float_recipes, NULL};
    const char *name = isa_original_name(isa_arithmetic_opcodes, opcode);
    for (size_t i = 0; tables[i]; i++)
        for (const struct isa_recipe *recipe = tables[i]; recipe->name; recipe++)
            if (strcmp(recipe->name, name) == 0)
                return recipe;
    return NULL;
}

static bool has_usual_mode(uint32_t mode, const struct isa_opcode *opcode)
{
    bool rounds_as_usual =
        ((mode | KEEPS_INPUTS | KEEPS_RESULTS) & ISA_MODE_FLOAT) == ISA_MODE_IEEE_DEFAULTS;
    return !(mode & ISA_MODE_INDEXING) &&
           (rounds_as_usual || !isa_has_operand(opcode, isa_is_float));
}

static bool has_usual_operands(const struct isa_instruction *operation)
{
    const struct isa_modifiers *modifiers = &operation->modifiers;
    unsigned type = operation->opcode->result;
    return !isa_reads_status(operation) && !(operation->opcode->traits & (DOT | SETS_EXEC)) &&
           !modifiers->dpp && operation->flag.kind == ISA_SGPR &&
           operation->flag_destination + 1 < ISA_EXEC && (type == ISA_F32 || !modifiers->clamp) &&
           (type != ISA_F16 || !modifiers->scale) &&
           !(isa_is_wide(type) && (modifiers->field.width || modifiers->scale));
}

static isa_id change_sign(struct isa_graph *graph, const struct isa_operand *source, isa_id value)
{
    bool is_wide = isa_is_wide(source->type);
    uint64_t sign = UINT64_C(1) << (is_wide ? 63 : isa_is_half(source->type) ? 15 : 31);
    if (source->absolute)
        value = is_wide ? isa_apply(graph, X86(VPANDQ), value, isa_word_pair(graph, ~sign))
                        : isa_apply(graph, X86(VPANDD), value, isa_word(graph, (uint32_t)~sign));
    if (source->negate)
        value = is_wide ? isa_apply(graph, X86(VPXORQ), value, isa_word_pair(graph, sign))
                        : isa_apply(graph, X86(VPXORD), value, isa_word(graph, (uint32_t)sign));
    return value;
}

static isa_id from_f16(struct isa_graph *graph, isa_id vector)
{
    isa_id packed = isa_operate(graph, X86(VPMOVDW), NARROW_RESULT, 0, (isa_id[4]){vector});
    return isa_operate(graph, X86(VCVTPH2PS), NARROW_INPUT, 0, (isa_id[4]){packed});
}

static isa_id to_f16(struct isa_graph *graph, isa_id vector)
{
    enum { TO_NEAREST = 0 };
    isa_id packed = isa_operate(graph, X86(VCVTPS2PH), NARROW_RESULT | HAS_IMMEDIATE, TO_NEAREST,
                                (isa_id[4]){vector});
    return isa_operate(graph, X86(VPMOVZXWD), NARROW_INPUT, 0, (isa_id[4]){packed});
}

static isa_id narrow_source(struct isa_translator *translator, const struct isa_operand *source)
{
    struct isa_graph *graph = &translator->store->graph;
    isa_id value = isa_run_source(translator, *source).rows[0];
    if (source->field.width)
        value = isa_extract(graph, value, source->field, source->sign_extend);
    value = change_sign(graph, source, value);
    if (source->type == ISA_F16)
        return from_f16(graph, value);
    if (source->type == ISA_F32 && !(translator->plan.mode & KEEPS_INPUTS))
        return isa_flush(graph, value);
    return isa_is_half(source->type) ? isa_extract(graph, value, low_half, source->type == ISA_I16)
                                     : value;
}

/** Gives the @p halves of a source, for an operation that has an operand of 64 bits. */
static void wide_source(struct isa_translator *translator, const struct isa_operand *source,
                        isa_id halves[2])
{
    struct isa_graph *graph = &translator->store->graph;
    if (isa_is_wide(source->type)) {
        struct isa_value value = isa_run_source(translator, *source);
        for (unsigned half = 0; half < 2; half++)
            halves[half] = change_sign(graph, source, value.halves[half]);
        return;
    }
    isa_id low = narrow_source(translator, source);
    isa_id high = source->type == ISA_I32 ? isa_apply(graph, X86(VPSRAVD), low, isa_word(graph, 31))
                                          : isa_word(graph, 0);
    struct isa_value extended = isa_from_rows(graph, low, high);
    memcpy(halves, extended.halves, sizeof extended.halves);
}

/** The mask for a flag in either of the forms that a recipe may give it. */
static isa_id as_mask(struct isa_graph *graph, isa_id flag)
{
    return graph->nodes[flag].form & IS_MASK ? flag : isa_signs(graph, flag);
}

static isa_id mask_from_halves(struct isa_graph *graph, isa_id flags[2])
{
    for (unsigned half = 0; half < 2; half++)
        if (graph->nodes[flags[half]].form & IS_MASK)
            flags[half] =
                isa_operate(graph, X86(VPMOVM2Q), NO_MASK_OPERAND, 0, (isa_id[4]){flags[half]});
    return isa_signs(graph, isa_from_halves(graph, flags[0], flags[1]).rows[1]);
}

/** The uses of a recipe for one operation: one on rows, or one on each half. */
struct uses {
    struct isa_work work[2];
    unsigned count;
};

static struct uses prepare_uses(struct isa_translator *translator,
                                const struct isa_instruction *operation,
                                const struct isa_recipe *recipe)
{
    const struct isa_opcode *opcode = operation->opcode;
    struct uses uses = {.count = isa_has_operand(opcode, isa_is_wide) ? 2 : 1};
    isa_id inputs[3][2] = {0};
    for (unsigned index = 0; index < 3 && opcode->sources[index] != ISA_NONE; index++) {
        if (uses.count == 1)
            inputs[index][0] = narrow_source(translator, &operation->source[index]);
        else
            wide_source(translator, &operation->source[index], inputs[index]);
    }
    isa_id flag = opcode->traits & FLAG_IN ? isa_run_flag(translator, operation->flag.value) : 0;
    for (unsigned i = 0; i < uses.count; i++)
        uses.work[i] = (struct isa_work){&translator->store->graph,
                                         recipe,
                                         operation,
                                         inputs[0][i],
                                         inputs[1][i],
                                         inputs[2][i],
                                         flag};
    return uses;
}

/** One mask from the @p flags of all uses. A flag that came in is already for all lanes. */
static isa_id mask_of(const struct uses *uses, isa_id flags[2])
{
    struct isa_graph *graph = uses->work[0].graph;
    bool is_whole = uses->count == 1 || uses->work[0].instruction->opcode->traits & FLAG_IN;
    return is_whole ? as_mask(graph, flags[0]) : mask_from_halves(graph, flags);
}

static isa_id unusual_lanes(struct isa_translator *translator,
                            const struct isa_instruction *operation,
                            const struct isa_recipe *recipe)
{
    struct uses uses = prepare_uses(translator, operation, recipe);
    isa_id flags[2] = {0};
    for (unsigned i = 0; i < uses.count; i++)
        flags[i] = recipe->unusual(&uses.work[i]);
    return mask_of(&uses, flags);
}

/** Sees to it that the run only gets to @p instruction if its recipe is right for all lanes. */
static void guard(struct isa_translator *translator, const struct isa_instruction *instruction,
                  const struct isa_recipe *recipe)
{
    struct isa_graph *graph = &translator->store->graph;
    isa_id lanes = unusual_lanes(translator, instruction, recipe);
    if (lanes == translator->run.empty_mask || isa_is_empty(graph, lanes))
        return;
    isa_run_set_flag(translator, ISA_GUARD_FLAG, lanes);
    isa_end_run(translator);
    EMIT(translator->code, X86(CMP), in_sgpr(ISA_GUARD_FLAG, 8), immediate(0));
    isa_write_detour(translator, instruction, X86(JZ));
    isa_make_way_in_run(translator, instruction);
    translator->run.empty_mask = unusual_lanes(translator, instruction, recipe);
}

/* The host's maximum gives its second input for NaN. */
static isa_id finish_f32(struct isa_translator *translator, const struct isa_modifiers *modifiers,
                         isa_id value)
{
    static const float scales[] = {1, 2, 4, 0.5f};
    struct isa_graph *graph = &translator->store->graph;
    if (modifiers->scale)
        value = isa_apply(graph, X86(VMULPS), value,
                          isa_word(graph, f32_bits(scales[modifiers->scale])));
    if (modifiers->clamp) {
        value = isa_apply(graph, X86(VMAXPS), value, isa_word(graph, 0));
        value = isa_apply(graph, X86(VMINPS), value, isa_word(graph, f32_bits(1)));
    }
    return translator->plan.mode & KEEPS_RESULTS ? value : isa_flush(graph, value);
}

static isa_id insert_field(struct isa_translator *translator,
                           const struct isa_instruction *operation, isa_id value)
{
    struct isa_graph *graph = &translator->store->graph;
    const struct isa_modifiers *modifiers = &operation->modifiers;
    struct isa_field field = modifiers->field;
    value = isa_extract(graph, value, (struct isa_field){0, field.width},
                        modifiers->rest == ISA_REST_SIGN);
    value = isa_apply(graph, X86(VPSLLVD), value, isa_word(graph, field.shift));
    if (modifiers->rest != ISA_REST_KEPT)
        return value;
    isa_id old = isa_run_row(translator, operation->destination);
    isa_id kept = isa_word(graph, ~(ones32(field.width) << field.shift));
    return isa_apply(graph, X86(VPORD), value, isa_apply(graph, X86(VPANDD), old, kept));
}

/** Sets the flag of @p operation. @return The rows that its destination is to get. */
static struct isa_value work_out(struct isa_translator *translator,
                                 const struct isa_instruction *operation,
                                 const struct isa_recipe *recipe)
{
    struct isa_graph *graph = &translator->store->graph;
    const struct isa_opcode *opcode = operation->opcode;
    struct uses uses = prepare_uses(translator, operation, recipe);
    struct isa_value result = {0};
    isa_id flags[2] = {0};
    for (unsigned i = 0; i < uses.count; i++) {
        result.rows[i] = recipe->make(&uses.work[i]);
        flags[i] = uses.work[i].flag;
    }
    if (uses.count == 2 && opcode->result != ISA_NONE)
        result = isa_from_halves(graph, result.rows[0], result.rows[1]);
    if (opcode->traits & FLAG_OUT)
        isa_run_set_flag(translator, operation->flag_destination, mask_of(&uses, flags));
    if (opcode->result == ISA_F32)
        result.rows[0] = finish_f32(translator, &operation->modifiers, result.rows[0]);
    if (opcode->result == ISA_F16)
        result.rows[0] = to_f16(graph, result.rows[0]);
    else if (isa_is_half(opcode->result))
        result.rows[0] = isa_extract(graph, result.rows[0], low_half, false);
    if (opcode->result != ISA_NONE && operation->modifiers.field.width)
        result.rows[0] = insert_field(translator, operation, result.rows[0]);
    return result;
}

/** The rows of a packed instruction's destination. @return How many there are. */
static unsigned work_out_packed(struct isa_translator *translator,
                                const struct isa_instruction halves[2],
                                const struct isa_recipe *recipe, isa_id rows[2])
{
    struct isa_graph *graph = &translator->store->graph;
    for (unsigned half = 0; half < 2; half++)
        rows[half] = work_out(translator, &halves[half], recipe).rows[0];
    if (!isa_is_half(halves[0].opcode->result))
        return 2;
    isa_id high = isa_apply(graph, X86(VPSLLVD), rows[1], isa_word(graph, 16));
    rows[0] = isa_apply(graph, X86(VPORD), rows[0], high);
    return 1;
}

bool isa_translate_vector(struct isa_translator *translator,
                          const struct isa_instruction *instruction)
{
    struct isa_instruction halves[2];
    bool is_packed = isa_split_packed(&translator->plan, instruction, halves);
    const struct isa_opcode *opcode = is_packed ? halves[0].opcode : instruction->opcode;
    const struct isa_recipe *recipe = recipe_for(opcode);
    if (!recipe || !has_usual_mode(translator->plan.mode, opcode) ||
        !has_usual_operands(instruction))
        return false;
    isa_make_way_in_run(translator, instruction);
    if (recipe->unusual)
        guard(translator, instruction, recipe);
    struct isa_value result = {0};
    unsigned rows = isa_words_of(opcode->result);
    if (is_packed)
        rows = work_out_packed(translator, halves, recipe, result.rows);
    else
        result = work_out(translator, instruction, recipe);
    for (unsigned row = 0; row < rows; row++)
        isa_run_set_row(translator, instruction->destination + row, result.rows[row]);
    return true;
}
