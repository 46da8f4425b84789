/* Looks ahead in a block, to find the registers whose values the kernel will never read. */
#ifndef UMX_EMU_ISA_TRANSLATE_AHEAD_H
#define UMX_EMU_ISA_TRANSLATE_AHEAD_H

#include "emu/isa/instruction.h"

/** The instructions that are still to come. */
struct isa_ahead {
    const struct isa_instruction *next, *end;
};

/** Whether the active lanes of a vector register, or a pair of scalar ones, may still be read. It
 *  is false only if they are overwritten or the kernel ends before any branch. */
bool isa_is_row_needed(struct isa_ahead ahead, unsigned vgpr);
bool isa_is_flag_needed(struct isa_ahead ahead, unsigned sgpr);

#endif
