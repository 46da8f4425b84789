/* The scalar ALU's operations. Each row of scalar.def is read twice: it becomes a function of the
 * instruction's name, and an entry among the opcodes.
 *
 *   SCALAR(number, name, result type, two source types, traits, expression)
 *   ALIAS(number, name, result type, two source types, traits, the row whose function it shares)
 *
 * An expression has the sources a and b, the destination's old value, and scc, which it may
 * assign. In SOPK, a is the register and b the immediate. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/integers.h"

#include <stdlib.h>

static uint32_t carrying(uint64_t exact, bool *scc)
{
    *scc = exact > UINT32_MAX;
    return (uint32_t)exact;
}

static int32_t overflowing(int64_t exact, bool *scc)
{
    *scc = exact != (int32_t)exact;
    return (int32_t)exact;
}

/* One bit for each @p group bits, set if any of them is. */
static uint64_t narrow_bits(uint64_t bits, unsigned group)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / group; i++)
        result |= (uint64_t)((bits >> i * group & ones64(group)) != 0) << i;
    return result;
}

static uint64_t widen_bits(uint64_t bits, unsigned group)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / group; i++)
        result |= isa_bit(bits, i) ? ones64(group) << i * group : 0;
    return result;
}

ALWAYS_INLINE uint64_t operand(const struct isa_wave *wave, const struct isa_operand *source,
                               unsigned type)
{
    return type == ISA_NONE ? 0 : isa_scalar(wave, source);
}

ALWAYS_INLINE void write_result(struct isa_wave *wave, const struct isa_instruction *instruction,
                                unsigned type, uint32_t traits, uint64_t result)
{
    if (isa_is_wide(type))
        isa_set_pair(wave, instruction->destination, traits & SAVES_EXEC ? isa_exec(wave) : result);
    else if (type != ISA_NONE)
        wave->s[instruction->destination] = (uint32_t)result;
    if (traits & (SAVES_EXEC | SETS_EXEC))
        isa_set_pair(wave, ISA_EXEC, result);
    if (traits & NONZERO)
        wave->scc = result != 0;
}

#define SCALAR(number, name, D, A, B, traits, expression)                                       \
    static enum isa_step name(struct isa_wave *wave, const struct isa_instruction *instruction) \
    {                                                                                           \
        value_##A a = (value_##A)operand(wave, &instruction->source[0], ISA_##A);               \
        value_##B b = (value_##B)operand(wave, &instruction->source[1], ISA_##B);               \
        value_##D old = (value_##D)operand(wave, &instruction->source[2], ISA_##D);             \
        bool scc = wave->scc;                                                                   \
        value_##D result = (value_##D)(expression);                                             \
        wave->scc = scc;                                                                        \
        write_result(wave, instruction, ISA_##D, traits, (uint64_t)result);                     \
        (void)a, (void)b, (void)old;                                                            \
        return ISA_NEXT;                                                                        \
    }
#define ALIAS(number, name, D, A, B, traits, function)

#include "emu/isa/core/scalar.def"

#undef SCALAR
#undef ALIAS

#define ALIAS(number, name, D, A, B, traits, function) \
    {#name, function, NULL, traits, number, ISA_##D, .sources = {ISA_##A, ISA_##B}},
#define SCALAR(number, name, D, A, B, traits, expression) ALIAS(number, name, D, A, B, traits, name)

const struct isa_opcode isa_scalar_opcodes[] = {
#include "emu/isa/core/scalar.def"
    {0},
};
