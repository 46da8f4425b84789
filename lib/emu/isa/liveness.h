/* Which of the words that a load fetches a kernel goes on to compute with. */
#ifndef UMX_EMU_ISA_LIVENESS_H
#define UMX_EMU_ISA_LIVENESS_H

#include "emu/isa/wave.h"

/** A bit for each 32-bit word. To move a word or to store it is not to compute with it. Only the
 *  instructions up to the next branch are looked at, so a later use is missed. */
unsigned isa_used_words(struct isa_core *core, const struct isa_instruction *load);

#endif
