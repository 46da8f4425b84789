/* Writes the code for a graph: a loop over those parts of the wave that have active lanes. */
#ifndef UMX_EMU_ISA_TRANSLATE_LOOP_H
#define UMX_EMU_ISA_TRANSLATE_LOOP_H

#include "emu/isa/translate/store.h"

/** A graph may store this many flags, since each is gathered in a register of the host. */
enum { ISA_MOST_FLAGS = 6 };

/** Writes the loop for the store's graph. Rows are stored in active lanes only, and the flags of
 *  the other lanes become 0. Flags are stored after all else has been read. */
void isa_write_loop(struct isa_store *store);

#endif
