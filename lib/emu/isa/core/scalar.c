/* The scalar ALU's opcodes. Each row of the table that scalar_rows.h explains becomes a handler
 * of the instruction's name, and an entry among the opcodes. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/scalar_rows.h"

ALWAYS_INLINE uint64_t operand(const struct isa_wave *wave, const struct isa_operand *source,
                               unsigned type)
{
    return type == ISA_NONE ? 0 : isa_scalar(wave, source);
}

#define SCALAR(number, name, D, A, B, traits, expression)                                       \
    static enum isa_step name(struct isa_wave *wave, const struct isa_instruction *instruction) \
    {                                                                                           \
        const struct isa_operand *sources = instruction->source;                                \
        uint64_t result = name##_result(wave, operand(wave, &sources[0], ISA_##A),              \
                                        operand(wave, &sources[1], ISA_##B),                    \
                                        operand(wave, &sources[2], ISA_##D));                   \
        write_scalar_result(wave, instruction->destination, ISA_##D, traits, result);           \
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
