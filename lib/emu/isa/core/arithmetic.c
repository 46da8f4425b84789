/* The vector ALU's opcodes. Each row of the tables that vector_rows.h explains becomes a function
 * of the instruction's name, which loops over the lanes, and an entry among the opcodes. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/vector_rows.h"

#define LANES(number, name, D, A, B, C, traits, expression) \
    static void name(const struct isa_lanes *lanes)         \
    {                                                       \
        apply(lanes, name##_is, name##_in_lane);            \
    }
#define ALIAS(number, name, D, A, B, C, traits, function)

#include "emu/isa/core/vector_float.def"
#include "emu/isa/core/vector_integer.def"

#undef LANES
#undef ALIAS
#undef TESTS

#define ENTRY(number, text, D, A, B, C, traits, function) \
    {text, NULL, function, traits, number, ISA_##D, .sources = {ISA_##A, ISA_##B, ISA_##C}},
#define LANES(number, name, D, A, B, C, traits, expression) \
    ENTRY(number, #name, D, A, B, C, traits, name)
#define ALIAS(number, name, D, A, B, C, traits, function) \
    ENTRY(number, #name, D, A, B, C, traits, function)
#define TESTS(cmp, cmpx, function, suffix, A, traits)                                \
    ENTRY(cmp, "v_cmp_%s_" #suffix, NONE, A, A, NONE, FLAG_OUT | (traits), function) \
    ENTRY(cmpx, "v_cmpx_%s_" #suffix, NONE, A, A, NONE, FLAG_OUT | SETS_EXEC | (traits), function)

const struct isa_opcode isa_arithmetic_opcodes[] = {
#include "emu/isa/core/vector_float.def"
#include "emu/isa/core/vector_integer.def"
    {0},
};
