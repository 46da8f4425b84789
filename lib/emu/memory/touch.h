/* Seeing CPU touches without blocking any.
 *
 * MADV_COLD clears the accessed bits of a mapping's pages, and smaps shows whether one has been
 * set again. Nothing is protected, so system calls and signal handlers work on watched pages.
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_TOUCH_H
#define UMX_EMU_MEMORY_TOUCH_H

#include "emu/host/vma.h"

#include <stdbool.h>

/** Gives @p at pages of its own, which touch_clear() needs. */
void touch_prepare(struct interval at);

/** Forgets the touches of @p at so far. It passes over pages that are off the kernel's lists: new
 *  ones in a CPU's batch, and those that compaction or reclaim is handling. So check the result. */
void touch_clear(struct interval at);

/** Reads the smaps entry of @p at without walking the memory below it. The pages move to a low
 *  address and back, so no thread may use them meanwhile.
 *  @return false if they cannot be moved. */
bool touch_look_at_unused(struct interval at, struct vma *vma);

enum { TOUCH_ATTEMPTS = 3 };

/** Gets such pages back on the lists, with more patience for each @p attempt from 0. */
void touch_settle(int attempt);

/** Makes later reads of smaps cheaper if @p vma, taken from smaps, belongs to the runtime's
 *  compiler. Its code runs once, yet holds most of the pages that the kernel walks. They leave the
 *  page table and stay in the page cache, from where any use brings them back. */
void touch_lighten(const struct vma *vma);

struct touch_support {
    bool marks;   /**< smaps shows the advice on a mapping. Some sandboxes ignore it. */
    bool touches; /**< Touches can be seen, and the settings want them to bring pages back. */
};

/** The first call tries the mechanism on a scratch mapping, and says so if it fails. */
struct touch_support touch_support(void);

#endif
