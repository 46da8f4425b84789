/* Makes a block when a wave first reaches it, and has it translated once it has run often. */
#ifndef UMX_EMU_ISA_QUICK_MAKING_H
#define UMX_EMU_ISA_QUICK_MAKING_H

#include "emu/isa/quick/movers.h"

/** A block's count of runs, once the translator has had it. */
enum { ISA_TRANSLATED = INT32_MAX };

/** Makes @p block the one at the wave's pc. It takes an earlier translation only if @p translates.
 *  @return false if the instruction there cannot be run. The core's result then says why. */
bool isa_make_block(struct isa_wave *wave, struct isa_block *block,
                    const struct isa_row_movers *movers, bool translates);

/** Call this before each run of a block that the translator has not had. It may translate it. One
 *  that cannot be translated keeps its moves, and is not tried again in this dispatch. */
void isa_count_run(struct isa_wave *wave, struct isa_block *block,
                   const struct isa_row_movers *movers);

#endif
