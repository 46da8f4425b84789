/* The vector ALU's operations. Each row of the tables included here is read twice: it becomes a
 * function of the instruction's name, which loops over the lanes, and an entry among the opcodes.
 *
 *   LANES(number, name, result type, three source types, traits, expression)
 *   ALIAS(number, name, result type, three source types, traits, the row whose function it shares)
 *   TESTS(number of cmp, number of cmpx, function, suffix, source type, traits)
 *
 * An expression has the sources a, b and c in the C type for their isa_type, the lane's number i,
 * the instruction's clamp bit, and the lane's flag, which it may assign. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/division.h"

#define READ_NONE(rows) 0
#define READ_U16(rows) ((rows)[i] & 0xffff)
#define READ_I16(rows) isa_signed((rows)[i], 16)
#define READ_F16(rows) f16_value((rows)[i])
#define READ_U32(rows) (rows)[i]
#define READ_I32(rows) (int32_t)(rows)[i]
#define READ_F32(rows) f32_value((rows)[i])
#define READ_U64(rows) wide_lane(rows, i)
#define READ_I64(rows) (int64_t) wide_lane(rows, i)
#define READ_F64(rows) f64_value(wide_lane(rows, i))

#define WRITE_NONE(rows, value) (void)(value)
#define WRITE_U16(rows, value) (rows)[i] = 0xffff & (value)
#define WRITE_I16(rows, value) (rows)[i] = 0xffff & (uint32_t)(value)
#define WRITE_F16(rows, value) (rows)[i] = f16_bits(value)
#define WRITE_U32(rows, value) (rows)[i] = (value)
#define WRITE_I32(rows, value) (rows)[i] = (uint32_t)(value)
#define WRITE_F32(rows, value) (rows)[i] = f32_bits(value)
#define WRITE_U64(rows, value) set_wide_lane(rows, i, value)
#define WRITE_I64(rows, value) set_wide_lane(rows, i, (uint64_t)(value))
#define WRITE_F64(rows, value) set_wide_lane(rows, i, f64_bits(value))

ALWAYS_INLINE uint32_t passes(unsigned test, bool less, bool equal, bool greater)
{
    uint32_t unordered = all_if(test & 8);
    return unordered ^ (all_if(less) & (all_if(test & 1) ^ unordered)) ^
           (all_if(equal) & (all_if(test & 2) ^ unordered)) ^
           (all_if(greater) & (all_if(test & 4) ^ unordered));
}

#define LANES(number, name, D, A, B, C, traits, expression)       \
    static void name(const struct isa_lanes *lanes)               \
    {                                                             \
        const struct isa_lanes own = *lanes;                      \
        const bool clamp = own.clamp;                             \
        EACH_LANE(i) {                                            \
            value_##A a = READ_##A(own.a);                        \
            value_##B b = READ_##B(own.b);                        \
            value_##C c = READ_##C(own.c);                        \
            uint32_t flag = FLAG_IN & (traits) ? own.flag[i] : 0; \
            value_##D result = (value_##D)(expression);           \
            WRITE_##D(own.d, result);                             \
            if (FLAG_OUT & (traits))                              \
                own.flag[i] = flag;                               \
            (void)a, (void)b, (void)c, (void)clamp;               \
        }                                                         \
    }
#define ALIAS(number, name, D, A, B, C, traits, function)
#define TESTS(cmp, cmpx, function, suffix, A, traits) \
    LANES(cmp, function, NONE, A, A, NONE, FLAG_OUT, flag = passes(own.test, a < b, a == b, b < a))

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
