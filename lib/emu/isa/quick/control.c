/* The moves that branch, wait or leave a block. */
#include "emu/isa/core/traffic.h"
#include "emu/isa/quick/move.h"
#include "emu/isa/quick/movers.h"

const struct isa_move *isa_move_plainly(struct isa_wave *wave, const struct isa_move *move)
{
    uint64_t exec = isa_exec(wave), next = address_after(move);
    wave->pc = next;
    advance_clock(wave, move);
    wave->state = move->instruction->run(wave, move->instruction);
    restore_clock(wave, move);
    if (isa_exec(wave) != exec)
        recount_lanes(wave, move, exec);
    if (wave->state != ISA_NEXT || wave->pc != next)
        return move;
    return go_on(wave, move);
}

const struct isa_move *isa_move_out(struct isa_wave *wave, const struct isa_move *move)
{
    return leave(wave, move, ISA_NEXT);
}

const struct isa_move *isa_move_wait(struct isa_wave *wave, const struct isa_move *move)
{
    count_wait(wave, false);
    return go_on(wave, move);
}

static const struct isa_move *end(struct isa_wave *wave, const struct isa_move *move)
{
    count_wait(wave, true);
    return leave(wave, move, ISA_ENDED);
}

static const struct isa_move *barrier(struct isa_wave *wave, const struct isa_move *move)
{
    return leave(wave, move, ISA_AT_BARRIER);
}

static const struct isa_move *branch(struct isa_wave *wave, const struct isa_move *move)
{
    wave->pc = address_after(move) + (uint64_t)move->instruction->immediate * 4;
    return move;
}

#define BRANCH_IF(name, condition)                                                         \
    static const struct isa_move *name(struct isa_wave *wave, const struct isa_move *move) \
    {                                                                                      \
        return (condition) ? branch(wave, move) : go_on(wave, move);                       \
    }

BRANCH_IF(branch_scc0, !wave->scc)
BRANCH_IF(branch_scc1, wave->scc)
BRANCH_IF(branch_vccz, !isa_pair(wave, ISA_VCC))
BRANCH_IF(branch_vccnz, isa_pair(wave, ISA_VCC))
BRANCH_IF(branch_execz, !isa_exec(wave))
BRANCH_IF(branch_execnz, isa_exec(wave))

isa_mover *isa_control_mover(const struct isa_instruction *instruction)
{
    static isa_mover *const by_number[] = {
        [0x01] = end,          [0x02] = branch,        [0x04] = branch_scc0,
        [0x05] = branch_scc1,  [0x06] = branch_vccz,   [0x07] = branch_vccnz,
        [0x08] = branch_execz, [0x09] = branch_execnz, [0x0a] = barrier,
    };
    unsigned number = (unsigned)instruction->number - SOPP;
    return number < sizeof by_number / sizeof *by_number ? by_number[number] : NULL;
}
