/* What every isa_executor does around the turns of its waves. */
#ifndef UMX_EMU_ISA_TURNS_H
#define UMX_EMU_ISA_TURNS_H

#include "emu/isa/core/fetch.h"
#include "emu/isa/core/lanes.h"

/** Runs one turn, and leaves the wave's new state in it. @return The instructions that it ran. */
typedef uint64_t isa_turn(struct isa_core *core, struct isa_wave *wave, unsigned budget);

ALWAYS_INLINE enum isa_step take_turns(struct isa_wave *waves, unsigned count, unsigned budget,
                                       isa_turn *turn)
{
    struct isa_core *core = waves->core;
    enum isa_step lowest = ISA_ENDED;
    isa_follow_epoch(core);
    for (struct isa_wave *wave = waves; wave < waves + count; wave++) {
        if (wave->state <= ISA_WAITING) {
            core->result.counts.cycles -= wave->cycles;
            wave->poll_pc = 0;
            wave->state = ISA_NEXT;
            uint64_t instructions = turn(core, wave, budget);
            core->result.counts.instructions += instructions;
            core->result.counts.cycles += wave->cycles;
        }
        if (wave->state == ISA_STOPPED)
            return ISA_STOPPED;
        lowest = wave->state < lowest ? wave->state : lowest;
    }
    return lowest;
}

#endif
