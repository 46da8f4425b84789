/* From an address in a kernel to the instruction there. */
#ifndef UMX_EMU_ISA_FETCH_H
#define UMX_EMU_ISA_FETCH_H

#include "emu/isa/core/variant.h"
#include "emu/isa/wave.h"

/** Reads and decodes the instruction at @p pc.
 *  @retval ISA_STOPPED  It cannot be read or run, and @p failure says why. */
enum isa_step isa_fetch(struct isa_core *core, uint64_t pc, struct isa_instruction *out,
                        struct isa_result *failure);

/** Call this before the turns of a workgroup's waves. Code is fetched afresh in a new epoch, so the
 * driver can end even a loop that reads no data. */
static inline void isa_follow_epoch(struct isa_core *core)
{
    isa_tlb_refresh(&core->tlb);
    if (core->decoded_in != core->tlb.epoch) {
        core->decoded_in = core->tlb.epoch;
        core->stamp++;
    }
}

#endif
