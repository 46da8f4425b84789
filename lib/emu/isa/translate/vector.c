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
    static const struct isa_recipe *const tables[] = {isa_integer_recipes, isa_float_recipes};
    const char *name = isa_original_name(isa_arithmetic_opcodes, opcode);
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        for (const struct isa_recipe *recipe = tables[i]; recipe->name; recipe++)
            if (strcmp(recipe->name, name) == 0)
                return recipe;
    return NULL;
}

static bool has_operand(const struct isa_opcode *opcode, bool (*is_sort)(unsigned type))
{
    return is_sort(opcode->result) || is_sort(opcode->sources[0]) || is_sort(opcode->sources[1]) ||
           is_sort(opcode->sources[2]);
}

static bool has_usual_mode(uint32_t mode, const struct isa_opcode *opcode)
{
    bool rounds_as_usual =
        ((mode | KEEPS_INPUTS | KEEPS_RESULTS) & ISA_MODE_FLOAT) == ISA_MODE_IEEE_DEFAULTS;
    return !(mode & ISA_MODE_INDEXING) && (rounds_as_usual || !has_operand(opcode, isa_is_float));
}

static bool has_usual_operands(const struct isa_instruction *operation)
{
    const struct isa_modifiers *modifiers = &operation->modifiers;
    unsigned type = operation->opcode->result;
    return !isa_reads_status(operation) &&
           !(operation->opcode->traits & (MIXED | DOT | SETS_EXEC)) && !modifiers->dpp &&
           operation->flag.kind == ISA_SGPR && operation->flag_destination + 1 < ISA_EXEC &&
           (type == ISA_F32 || !modifiers->clamp) &&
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

static isa_id narrow_source(struct isa_translator *translator, const struct isa_operand *source)
{
    struct isa_graph *graph = &translator->store->graph;
    isa_id value = isa_run_source(translator, *source).rows[0];
    if (source->field.width)
        value = isa_extract(graph, value, source->field, source->sign_extend);
    value = change_sign(graph, source, value);
    if (source->type == ISA_F32 && !(translator->plan.mode & KEEPS_INPUTS))
        return isa_flush(graph, value);
    return isa_is_half(source->type) ? isa_extract(graph, value, low_half, source->type == ISA_I16)
                                     : value;
}

/** A source of an operation that works on halves. Only its halves are set. */
static struct isa_value wide_source(struct isa_translator *translator,
                                    const struct isa_operand *source)
{
    struct isa_graph *graph = &translator->store->graph;
    if (!isa_is_wide(source->type)) {
        isa_id low = narrow_source(translator, source);
        isa_id high = source->type == ISA_I32
                          ? isa_apply(graph, X86(VPSRAVD), low, isa_word(graph, 31))
                          : isa_word(graph, 0);
        return isa_from_rows(graph, low, high);
    }
    struct isa_value value = isa_run_source(translator, *source);
    for (unsigned half = 0; half < 2; half++)
        value.halves[half] = change_sign(graph, source, value.halves[half]);
    return value;
}

static bool is_mask(const struct isa_graph *graph, isa_id id)
{
    return graph->nodes[id].form & IS_MASK;
}

/** Each of these two uses the recipe, and leaves any flag in @p work. */
static struct isa_value work_on_rows(struct isa_translator *translator, struct isa_work *work)
{
    isa_id *inputs[] = {&work->a, &work->b, &work->c};
    for (unsigned index = 0; index < 3; index++)
        if (work->instruction->opcode->sources[index] != ISA_NONE)
            *inputs[index] = narrow_source(translator, &work->instruction->source[index]);
    if (work->instruction->opcode->traits & FLAG_IN)
        work->flag = isa_run_flag(translator, work->instruction->flag.value);
    return (struct isa_value){.rows = {work->recipe->make(work)}};
}

static struct isa_value work_on_halves(struct isa_translator *translator, struct isa_work *work)
{
    struct isa_graph *graph = work->graph;
    struct isa_value sources[3] = {0};
    isa_id results[2], flags[2];
    for (unsigned index = 0; index < 3; index++)
        if (work->instruction->opcode->sources[index] != ISA_NONE)
            sources[index] = wide_source(translator, &work->instruction->source[index]);
    for (unsigned half = 0; half < 2; half++) {
        work->a = sources[0].halves[half];
        work->b = sources[1].halves[half];
        work->c = sources[2].halves[half];
        results[half] = work->recipe->make(work);
        flags[half] =
            is_mask(graph, work->flag)
                ? isa_operate(graph, X86(VPMOVM2Q), NO_MASK_OPERAND, 0, (isa_id[4]){work->flag})
                : work->flag;
    }
    if (work->flag)
        work->flag = isa_from_halves(graph, flags[0], flags[1]).rows[1];
    return results[0] ? isa_from_halves(graph, results[0], results[1]) : (struct isa_value){0};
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
    struct isa_work work = {.graph = graph, .recipe = recipe, .instruction = operation};
    struct isa_value result = has_operand(opcode, isa_is_wide) ? work_on_halves(translator, &work)
                                                               : work_on_rows(translator, &work);
    if (opcode->traits & FLAG_OUT)
        isa_run_set_flag(translator, operation->flag_destination,
                         is_mask(graph, work.flag) ? work.flag : isa_signs(graph, work.flag));
    if (opcode->result == ISA_F32)
        result.rows[0] = finish_f32(translator, &operation->modifiers, result.rows[0]);
    if (isa_is_half(opcode->result))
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
    struct isa_value result = {0};
    unsigned rows = words_of(opcode->result);
    if (is_packed)
        rows = work_out_packed(translator, halves, recipe, result.rows);
    else
        result = work_out(translator, instruction, recipe);
    for (unsigned row = 0; row < rows; row++)
        isa_run_set_row(translator, instruction->destination + row, result.rows[row]);
    return true;
}
