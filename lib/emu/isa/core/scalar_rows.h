/* The scalar ALU's operations. Each row of scalar.def becomes a function here, whose name is the
 * instruction's with _result added.
 *
 *   SCALAR(number, name, result type, two source types, traits, expression)
 *   ALIAS(number, name, result type, two source types, traits, the row whose function it shares)
 *
 * An expression has the sources a and b, the destination's old value, and scc, which it may
 * assign. In SOPK, a is the register and b the immediate. */
#ifndef UMX_EMU_ISA_SCALAR_ROWS_H
#define UMX_EMU_ISA_SCALAR_ROWS_H

#include "emu/isa/core/integers.h"

#include <stdlib.h>

static inline uint32_t carrying(uint64_t exact, bool *scc)
{
    *scc = exact > UINT32_MAX;
    return (uint32_t)exact;
}

static inline int32_t overflowing(int64_t exact, bool *scc)
{
    *scc = exact != (int32_t)exact;
    return (int32_t)exact;
}

/* One bit for each @p group bits, set if any of them is. */
static inline uint64_t narrow_bits(uint64_t bits, unsigned group)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / group; i++)
        result |= (uint64_t)((bits >> i * group & ones64(group)) != 0) << i;
    return result;
}

static inline uint64_t widen_bits(uint64_t bits, unsigned group)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 64 / group; i++)
        result |= isa_bit(bits, i) ? ones64(group) << i * group : 0;
    return result;
}

/* Each function gives the result, and sets the wave's SCC. */
#define SCALAR(number, name, D, A, B, traits, expression)                                        \
    ALWAYS_INLINE uint64_t name##_result(struct isa_wave *wave, uint64_t first, uint64_t second, \
                                         uint64_t third)                                         \
    {                                                                                            \
        value_##A a = (value_##A)first;                                                          \
        value_##B b = (value_##B)second;                                                         \
        value_##D old = (value_##D)third;                                                        \
        bool scc = wave->scc;                                                                    \
        value_##D result = (value_##D)(expression);                                              \
        wave->scc = (traits)&NONZERO ? result != 0 : scc;                                        \
        (void)a, (void)b, (void)old;                                                             \
        return (uint64_t)result;                                                                 \
    }
#define ALIAS(number, name, D, A, B, traits, function)

#include "emu/isa/core/scalar.def"

#undef SCALAR
#undef ALIAS

/** Writes the @p result of an operation with this @p type and these @p traits. */
ALWAYS_INLINE void write_scalar_result(struct isa_wave *wave, unsigned sgpr, unsigned type,
                                       uint32_t traits, uint64_t result)
{
    if (isa_is_wide(type))
        isa_set_pair(wave, sgpr, traits & SAVES_EXEC ? isa_exec(wave) : result);
    else if (type != ISA_NONE)
        wave->s[sgpr] = (uint32_t)result;
    if (traits & (SAVES_EXEC | SETS_EXEC))
        isa_set_pair(wave, ISA_EXEC, result);
}

#endif
