/* The moves of the scalar ALU. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/scalar_rows.h"
#include "emu/isa/quick/move.h"
#include "emu/isa/quick/movers.h"

ALWAYS_INLINE uint64_t operand(struct isa_wave *wave, const struct isa_word words[2], unsigned type)
{
    return isa_is_wide(type) ? scalar_pair(wave, words) : scalar_word(wave, words[0]);
}

ALWAYS_INLINE const struct isa_move *finish(struct isa_wave *wave, const struct isa_move *move,
                                            unsigned type, uint32_t traits, uint64_t result)
{
    uint64_t exec = isa_exec(wave);
    write_scalar_result(wave, move->to, type, traits, result);
    if (traits & (SAVES_EXEC | SETS_EXEC) || (isa_is_wide(type) && move->to == ISA_EXEC))
        recount_lanes(wave, move, exec);
    return go_on(wave, move);
}

#define SCALAR(number, name, D, A, B, traits, expression)                                  \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move) \
    {                                                                                      \
        return finish(wave, move, ISA_##D, traits,                                         \
                      name##_result(wave, operand(wave, move->scalars[0], ISA_##A),        \
                                    operand(wave, move->scalars[1], ISA_##B),              \
                                    operand(wave, move->scalars[2], ISA_##D)));            \
    }
#define ALIAS(number, name, D, A, B, traits, function)

#include "emu/isa/core/scalar.def"

#undef SCALAR
#undef ALIAS

#define SCALAR(number, name, D, A, B, traits, expression) [(number)-SOP2] = (name),
#define ALIAS(number, name, D, A, B, traits, function) [(number)-SOP2] = (function),

static isa_mover *const operations[SOPP - SOP2] = {
#include "emu/isa/core/scalar.def"
};

isa_mover *isa_scalar_mover(const struct isa_instruction *instruction)
{
    unsigned type = instruction->opcode->result, to = instruction->destination;
    bool writes_part_of_exec = isa_is_wide(type) ? overlaps_exec(to, 2) && to != ISA_EXEC
                                                 : type != ISA_NONE && overlaps_exec(to, 1);
    if (instruction->number < SOP2 || instruction->number >= SOPP || writes_part_of_exec)
        return NULL;
    return operations[instruction->number - SOP2];
}
