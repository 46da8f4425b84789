/* What every isa_executor does around the turns of its waves. */
#ifndef UMX_EMU_ISA_TURNS_H
#define UMX_EMU_ISA_TURNS_H

#include "emu/isa/core/fetch.h"
#include "emu/isa/core/lanes.h"

/** Runs the turn of the core's wave, counts its instructions, and leaves its new state in it. */
typedef void isa_turn(struct isa_core *core);

ALWAYS_INLINE enum isa_step take_turns(struct isa_wave *waves, unsigned count, unsigned budget,
                                       isa_turn *turn)
{
    struct isa_core *core = waves->core;
    struct isa_turns *turns = &core->turns;
    struct isa_wave *end = waves + count;
    uint64_t cycles = 0;
    enum isa_step lowest = ISA_ENDED;
    bool has_stopped = false;
    isa_follow_epoch(core);
    turns->first = waves;
    turns->end = end;
    turns->budget = budget;
    for (struct isa_wave *wave = waves; wave < end; wave++) {
        cycles -= wave->cycles;
        wave->poll_pc = 0;
    }
    for (struct isa_wave *wave = waves; wave < end && !has_stopped; wave++) {
        if (wave->state > ISA_WAITING)
            continue;
        wave->state = ISA_NEXT;
        turns->wave = wave;
        turns->pc = wave->pc;
        turns->limit = core->result.counts.instructions + budget;
        turn(core);
        wave = turns->wave;
        has_stopped = wave->state == ISA_STOPPED;
    }
    for (struct isa_wave *wave = waves; wave < end; wave++) {
        cycles += wave->cycles;
        lowest = wave->state < lowest ? wave->state : lowest;
    }
    core->result.counts.cycles += cycles;
    return has_stopped ? ISA_STOPPED : lowest;
}

#endif
