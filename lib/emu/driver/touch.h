/* Seeing CPU touches without blocking any.
 *
 * MADV_COLD clears the accessed bits of a mapping's pages, and smaps shows whether one has been
 * set again. Nothing is protected, so system calls and signal handlers work on watched pages.
 * Callers hold the memory lock. */
#ifndef UMX_EMU_DRIVER_TOUCH_H
#define UMX_EMU_DRIVER_TOUCH_H

#include "emu/driver/intervals.h"

#include <stdbool.h>

/** Gives @p at pages of its own, which touch_clear() needs. */
void touch_prepare(struct interval at);

/** Forgets the touches of @p at so far. */
void touch_clear(struct interval at);

/** The first call tries the mechanism on a scratch mapping, and says so if it fails. */
bool touch_works(void);

#endif
