/* The moves of the scalar ALU, and scalar loads. */
#include "emu/isa/core/decode.h"
#include "emu/isa/core/scalar_rows.h"
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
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

static bool overlaps_exec(unsigned first, unsigned count)
{
    return first < ISA_EXEC + 2 && first + count > ISA_EXEC;
}

isa_mover *isa_scalar_mover(const struct isa_instruction *instruction)
{
    unsigned type = instruction->opcode->result, to = instruction->destination;
    bool writes_part_of_exec = isa_is_wide(type) ? overlaps_exec(to, 2) && to != ISA_EXEC
                                                 : type != ISA_NONE && overlaps_exec(to, 1);
    if (instruction->number < SOP2 || instruction->number >= SOPP || writes_part_of_exec)
        return NULL;
    return operations[instruction->number - SOP2];
}

__attribute__((noinline)) static void observe(struct isa_wave *wave, const struct isa_move *move,
                                              uint64_t address)
{
    isa_observe(wave, move->instruction, CHECKER_LOAD,
                (struct isa_lane_addresses){.address = &address, .lanes = 1});
}

ALWAYS_INLINE uint64_t address_of(struct isa_wave *wave, const struct isa_move *move)
{
    return (scalar_pair(wave, move->scalars[0]) + (uint64_t)(int32_t)move->scalars[1][0].constant +
            scalar_word(wave, move->scalars[2][0])) &
           ~UINT64_C(3);
}

ALWAYS_INLINE struct isa_argument *argument_of(struct isa_core *core, uint64_t address)
{
    return &core->blocks.arguments[address / 4 % ISA_ARGUMENTS_KEPT];
}

__attribute__((noinline)) static const struct isa_move *load_anew(struct isa_wave *wave,
                                                                  const struct isa_move *move)
{
    struct isa_core *core = wave->core;
    uint64_t address = address_of(wave, move);
    unsigned bytes = move->instruction->opcode->bytes;
    if (isa_within_page(address, bytes) < bytes)
        return isa_move_plainly(wave, move);
    if (core->tlb.memory->observe)
        observe(wave, move, address);
    wave->clock_pc = 0;
    isa_tlb_refresh(&core->tlb);
    const struct isa_page *page = isa_tlb_find(&core->tlb, address, false);
    if (!page)
        return leave(wave, move, isa_fault(&core->result, address, false));
    advance_clock(wave, move);
    count_scalar_load(wave, page, address);
    restore_clock(wave, move);
    const unsigned char *host = page->host + address % ISA_PAGE_BYTES;
    if (describes_dispatch(core->dispatch, address) && !page->visit)
        *argument_of(core, address) =
            (struct isa_argument){address, core->tlb.stamp, host, bytes, page->place};
    for (unsigned word = 0; word < bytes / 4; word++)
        wave->s[move->to + word] = ((const volatile uint32_t *)host)[word];
    return go_on(wave, move);
}

/* Every wave loads the same arguments, so the way to them is remembered. */
ALWAYS_INLINE const struct isa_move *load(struct isa_wave *wave, const struct isa_move *move,
                                          unsigned bytes)
{
    struct isa_core *core = wave->core;
    uint64_t address = address_of(wave, move);
    const struct isa_argument *known = argument_of(core, address);
    isa_tlb_refresh(&core->tlb);
    if (known->address != address || known->stamp != core->tlb.stamp || known->bytes < bytes)
        return load_anew(wave, move);
    wave->clock_pc = 0;
    count_argument_load(wave, known->place);
    memcpy(&wave->s[move->to], known->host, bytes);
    return go_on(wave, move);
}

#define LOAD(name, bytes)                                                                  \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move) \
    {                                                                                      \
        return load(wave, move, bytes);                                                    \
    }

LOAD(load_1, 4)
LOAD(load_2, 8)
LOAD(load_4, 16)
LOAD(load_8, 32)
LOAD(load_16, 64)

isa_mover *isa_scalar_load_mover(const struct isa_instruction *instruction)
{
    static isa_mover *const by_number[] = {load_1, load_2, load_4, load_8, load_16};
    unsigned number = (unsigned)instruction->number - SMEM;
    if (number >= sizeof by_number / sizeof *by_number || instruction->addressing.coherent ||
        overlaps_exec(instruction->destination, instruction->opcode->bytes / 4u))
        return NULL;
    return by_number[number];
}
