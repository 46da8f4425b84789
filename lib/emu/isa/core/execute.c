/* The plain loop, which runs one instruction at a time on any host. */
#include "emu/isa/core/fetch.h"

enum isa_step isa_execute(struct isa_wave *wave, unsigned budget)
{
    struct isa_core *core = wave->core;
    enum isa_step step = ISA_NEXT;
    uint64_t pc = 0, lanes = 0, vector = 0, began = wave->cycles;
    unsigned count = 0;
    wave->poll_pc = 0;
    isa_follow_epoch(core);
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
        if (count >= budget && wave->pc != pc + instruction->bytes)
            break;
    }
    core->result.pc = pc;
    core->result.counts.instructions += count;
    core->result.counts.lane_instructions += lanes;
    core->result.counts.vector_cycles += vector;
    core->result.counts.cycles += wave->cycles - began;
    return step;
}
