/* The vector ALU's operations on one lane. Each row of the two tables becomes a function here,
 * whose name is the instruction's with _in_lane added, and a signature with _is added.
 *
 *   LANES(number, name, result type, three source types, traits, expression)
 *   ALIAS(number, name, result type, three source types, traits, the row whose function it shares)
 *   TESTS(number of cmp, number of cmpx, function, suffix, source type, traits)
 *
 * An expression has the sources a, b and c in the C type for their isa_type, the lane's number i,
 * the instruction's clamp bit and a pointer to the lane's flag. With no result type, its value is
 * the flag. Where an operation MULTIPLIES, first is the product. */
#ifndef UMX_EMU_ISA_VECTOR_ROWS_H
#define UMX_EMU_ISA_VECTOR_ROWS_H

#include "emu/isa/core/division.h"
#include "emu/isa/core/functions.h"
#include "emu/isa/core/operation.h"
#include "emu/isa/core/small_floats.h"

#define VALUE_NONE(bits) (uint32_t)(bits)
#define VALUE_U16(bits) (uint16_t)(bits)
#define VALUE_I16(bits) (int16_t)(bits)
#define VALUE_F16(bits) f16_value((uint32_t)(bits))
#define VALUE_U32(bits) (uint32_t)(bits)
#define VALUE_I32(bits) (int32_t)(bits)
#define VALUE_F32(bits) f32_value((uint32_t)(bits))
#define VALUE_U64(bits) (bits)
#define VALUE_I64(bits) (int64_t)(bits)
#define VALUE_F64(bits) f64_value(bits)

#define BITS_NONE(value) (value)
#define BITS_U16(value) (uint16_t)(value)
#define BITS_I16(value) (uint16_t)(value)
#define BITS_F16(value) f16_bits(value)
#define BITS_U32(value) (value)
#define BITS_I32(value) (uint32_t)(value)
#define BITS_F32(value) f32_bits(value)
#define BITS_U64(value) (value)
#define BITS_I64(value) (uint64_t)(value)
#define BITS_F64(value) f64_bits(value)

/* @p mask is all_if or wide_if: a loop vectorises best if all in it has one width. */
#define PASSES(mask, test, a, b)   \
    ((a) < (b)    ? mask((test)&1) \
     : (a) == (b) ? mask((test)&2) \
     : (a) > (b)  ? mask((test)&4) \
                  : mask((test)&8))

#define LANES(number, name, D, A, B, C, traits, expression)                                        \
    static const struct signature name##_is = {ISA_##D, ISA_##A, ISA_##B, ISA_##C, traits};        \
    ALWAYS_INLINE uint64_t name##_in_lane(const struct isa_lanes *lanes, size_t i, uint64_t first, \
                                          uint64_t second, uint64_t third, uint32_t *flag)         \
    {                                                                                              \
        value_##A a = VALUE_##A(first);                                                            \
        value_##B b = VALUE_##B(second);                                                           \
        value_##C c = VALUE_##C(third);                                                            \
        bool clamp = lanes->clamp;                                                                 \
        (void)a, (void)b, (void)c, (void)clamp, (void)i, (void)flag;                               \
        return BITS_##D((value_##D)(expression));                                                  \
    }
#define ALIAS(number, name, D, A, B, C, traits, function)

/* TESTS stays defined, so that whoever reads the tables again sees a comparison as LANES. */
#define TESTS(cmp, cmpx, function, suffix, A, traits)               \
    LANES(cmp, function, NONE, A, A, NONE, FLAG_OUT,                \
          isa_is_wide(ISA_##A) ? PASSES(wide_if, lanes->test, a, b) \
                               : PASSES(all_if, lanes->test, a, b))

#include "emu/isa/core/vector_float.def"
#include "emu/isa/core/vector_integer.def"

#undef LANES
#undef ALIAS

#endif
