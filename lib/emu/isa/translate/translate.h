/* The translator, which turns a block that runs often into AVX-512 code for the host.
 *
 * To the loop in quick/execute.c, a translation is a block with a single move. It gives the same
 * results and counts as the block that it replaces. But it may go straight on to other
 * translations, and to the turns of the next waves. It then counts all blocks but the last itself.
 *
 * Each host thread has its own translations. They outlast the dispatch, and serve again wherever
 * the same code is found at the same address. */
#ifndef UMX_EMU_ISA_TRANSLATE_H
#define UMX_EMU_ISA_TRANSLATE_H

#include "emu/isa/quick/movers.h"

#if ISA_HAS_TRANSLATOR

/** The translation that was made earlier of the block at the wave's pc, or NULL. */
const struct isa_move *isa_find_translation(struct isa_wave *wave);

/** Translates the block at the wave's pc, up to its @p longest instructions. To make room, this may
 *  forget all the core's blocks.
 *  @return NULL if that cannot be done, as where Linux forbids a program to make code. */
const struct isa_move *isa_translate(struct isa_wave *wave, const struct isa_row_movers *movers,
                                     unsigned longest);

#else

#define isa_find_translation(wave) ((void)(wave), NULL)
#define isa_translate(wave, movers, longest) ((void)(wave), (void)(movers), (void)(longest), NULL)

#endif

#endif
