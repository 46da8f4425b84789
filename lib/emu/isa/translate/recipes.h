/* How the host does each operation of the vector ALU that the translator knows.
 *
 * A recipe gives the same bits as the operation's row in core/, except for the sign and payload
 * of a NaN. It sees sources after their modifiers, with 16-bit integers extended to 32 bits and
 * f16 as f32. An f16 result is given as f32, and then rounded. If
 * any operand has 64 bits, the recipe is used once for each half of the lanes. Narrower values
 * then lie in the low words. */
#ifndef UMX_EMU_ISA_TRANSLATE_RECIPES_H
#define UMX_EMU_ISA_TRANSLATE_RECIPES_H

#include "emu/isa/translate/graph.h"

struct isa_recipe;

/** One use of a recipe. */
struct isa_work {
    struct isa_graph *graph;
    const struct isa_recipe *recipe;
    const struct isa_instruction *instruction;
    isa_id a, b, c;
    /** A mask for an operation with FLAG_IN. With FLAG_OUT, the recipe sets it to a mask, or to a
     *  vector whose lanes have the flag as their top bit. */
    isa_id flag;
};

struct isa_recipe {
    const char *name; /**< Of the row in core/. The row's aliases share the recipe. */
    isa_id (*make)(struct isa_work *work);
    ZydisMnemonic first, second; /**< These three mean what @c make wants. */
    unsigned number;
    /** Optional. Gives the lanes for which @c make would be wrong, in the form of a flag. */
    isa_id (*unusual)(struct isa_work *work);
};

/** Each ends at a NULL name. */
extern const struct isa_recipe isa_integer_recipes[], isa_float_recipes[];

/* Recipes and their parts that both tables use. */

static inline isa_id apply(struct isa_work *work, ZydisMnemonic mnemonic, isa_id a, isa_id b)
{
    return isa_apply(work->graph, mnemonic, a, b);
}

static inline isa_id word(struct isa_work *work, uint32_t bits)
{
    return isa_word(work->graph, bits);
}

static inline isa_id pair(struct isa_work *work, uint64_t bits)
{
    return isa_word_pair(work->graph, bits);
}

static inline isa_id compare(struct isa_work *work, ZydisMnemonic mnemonic, unsigned predicate,
                             isa_id a, isa_id b)
{
    return isa_operate(work->graph, mnemonic, IS_MASK | HAS_IMMEDIATE, predicate,
                       (isa_id[4]){a, b});
}

/** The bits for less, equal, greater and unordered of a comparison. */
static inline unsigned test_of(const struct isa_work *work)
{
    return (unsigned)work->instruction->number - work->instruction->opcode->number;
}

/** The predicates of the host's integer comparisons. */
enum { EQUAL, LESS, AT_MOST, NEVER, UNEQUAL, AT_LEAST, GREATER, ALWAYS };

#endif
