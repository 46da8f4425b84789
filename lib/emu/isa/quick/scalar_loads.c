/* The moves of scalar loads. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/observe.h"
#include "emu/isa/quick/move.h"

__attribute__((noinline)) static void observe(struct isa_wave *wave, const struct isa_move *move,
                                              uint64_t address)
{
    isa_observe(wave, move->instruction, CHECKER_LOAD,
                &(struct isa_lane_addresses){.address = &address, .lanes = 1});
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
    count_scalar_load(wave, time_of(wave, move), page, address);
    const unsigned char *host = page->host + address % ISA_PAGE_BYTES;
    if (describes_dispatch(core->dispatch, address) && !page->visit)
        *argument_of(core, address) =
            (struct isa_argument){address, core->tlb.stamp, host, bytes, page->place};
    for (unsigned word = 0; word < bytes / 4; word++)
        wave->s[move->to + word] = ((const volatile uint32_t *)host)[word];
    return go_on(wave, move);
}

/* Every wave loads the same arguments, so the way to them is remembered. They stay in place for the
 * whole dispatch, so the driver's epoch can wait for the wave's next turn. The base's two words are
 * read apart, since the host stalls on a load that spans two recent stores. */
ALWAYS_INLINE const struct isa_move *load(struct isa_wave *wave, const struct isa_move *move,
                                          unsigned bytes)
{
    struct isa_core *core = wave->core;
    const uint32_t *base = word_at(wave, move->scalars[0][0].at);
    uint64_t address = (base[0] | (uint64_t)((const volatile uint32_t *)base)[1] << 32) +
                       (uint64_t)(int32_t)move->scalars[1][0].constant;
    const struct isa_argument *known = argument_of(core, address);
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
    return instruction->source[2].kind == ISA_ABSENT ? by_number[number] : load_anew;
}
