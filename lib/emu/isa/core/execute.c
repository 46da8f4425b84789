/* The plain loop, which runs one instruction at a time on any host. */
#include "emu/isa/core/turns.h"

static void turn(struct isa_core *core)
{
    struct isa_wave *wave = core->turns.wave;
    enum isa_step step = ISA_NEXT;
    uint64_t pc = 0, lanes = 0, vector = 0, count = 0;
    while (step == ISA_NEXT) {
        pc = wave->pc;
        struct isa_instruction *instruction = &core->decoded[pc / 4 % ISA_DECODED];
        if (__builtin_expect(instruction->pc != pc || instruction->stamp != core->stamp, 0)) {
            step = isa_fetch(core, pc, instruction, &core->result);
            continue;
        }
        count++;
        vector += instruction->vector_cycles;
        lanes += (uint64_t)__builtin_popcountll(isa_exec(wave));
        wave->cycles += ISA_CYCLES_PER_INSTRUCTION;
        wave->pc = pc + instruction->bytes;
        step = instruction->run(wave, instruction);
        if (count >= core->turns.budget && wave->pc != pc + instruction->bytes)
            break;
    }
    wave->state = step;
    core->result.pc = pc;
    core->result.counts.lane_instructions += lanes;
    core->result.counts.vector_cycles += vector;
    core->result.counts.instructions += count;
}

enum isa_step isa_execute(struct isa_wave *waves, unsigned count, unsigned budget)
{
    return take_turns(waves, count, budget, turn);
}
