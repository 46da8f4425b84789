#include "emu/isa/core/fetch.h"

#include "emu/isa/core/decode.h"
#include "emu/isa/matrix.h"

/* A SIMD has 16 lanes, and a quarter of that for the functions from v_exp_f32 to v_cos_f32. */
enum { CYCLES_PER_FUNCTION = 16 };
enum { FIRST_FUNCTION = VOP1 + 0x20, LAST_FUNCTION = VOP1 + 0x2a };

static uint8_t vector_cycles(const struct isa_instruction *instruction)
{
    unsigned number = instruction->number;
    if (instruction->opcode->matrix)
        return instruction->opcode->matrix->cycles;
    if (number >= FIRST_FUNCTION && number <= LAST_FUNCTION)
        return CYCLES_PER_FUNCTION;
    return number < SOP2 ? ISA_CYCLES_PER_INSTRUCTION : 0;
}

static enum isa_step refuse(enum isa_target target, struct isa_result *failure,
                            const struct isa_instruction *instruction, const uint32_t words[2])
{
    char name[ISA_NAME_BYTES];
    isa_name(instruction, name);
    if (isa_lacks(target, instruction->opcode))
        return isa_refuse(failure, "%s (not an instruction of %s)", name, isa_targets[target].name);
    return isa_refuse(failure, instruction->bytes > sizeof *words ? "%s (%08x %08x)" : "%s (%08x)",
                      name, words[0], words[1]);
}

/* The next word is read only if it is needed, since it may lie in a page that does not exist. */
enum isa_step isa_fetch(struct isa_core *core, uint64_t pc, struct isa_instruction *out,
                        struct isa_result *failure)
{
    uint32_t words[2] = {0};
    uint64_t address = pc;
    for (unsigned count = 1;; count++) {
        if (!isa_tlb_read(&core->tlb, &address, &words[count - 1], sizeof *words))
            return isa_fault(failure, address, false);
        isa_decode(core->dispatch->target, words[0], words[1], out);
        if (count == 2 || out->bytes == sizeof *words)
            break;
    }
    if (!out->run)
        return refuse(core->dispatch->target, failure, out, words);
    out->vector_cycles = vector_cycles(out);
    out->pc = pc;
    out->stamp = core->stamp;
    return ISA_NEXT;
}
