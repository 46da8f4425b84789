/* Seeing CPU touches without blocking any.
 *
 * MADV_COLD clears the accessed bits of a mapping's pages, and smaps shows whether one has been
 * set again. Nothing is protected, so system calls and signal handlers work on watched pages.
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_TOUCH_H
#define UMX_EMU_MEMORY_TOUCH_H

#include "emu/host/vma.h"

#include <stdbool.h>

/** Gives @p at real, private pages. touch_clear() ignores missing pages and shared ones. */
void touch_prepare(struct interval at);

/** Clears the accessed bits of @p at. Linux skips pages that are not on its LRU lists: new pages
 *  that still wait in a per-CPU batch, and pages that it is compacting or reclaiming. So check the
 *  result. */
void touch_clear(struct interval at);

/** Reads the smaps entry of @p at without walking the memory below it. The pages move to a low
 *  address and back, so no thread may use them meanwhile.
 *  @return false if they cannot be moved. */
bool touch_look_at_unused(struct interval at, struct vma *vma);

/** A mark is MADV_RANDOM or MADV_SEQUENTIAL. */
int touch_other_mark(int mark);

/** Whether the mapping @p vma, which holds @p address, has a mark. @p mark is the likely one. This
 * does not read smaps, and so costs the same however much memory is in use.
 *  @return false also if it cannot tell. */
bool touch_has_mark(const struct vma *vma, uint64_t address, int mark);

enum { TOUCH_ATTEMPTS = 3 };

/** Makes Linux put such pages on its lists. It waits longer for each @p attempt, counted from 0. */
void touch_settle(int attempt);

/** Makes later scans cheaper if @p vma, an entry of smaps, belongs to the runtime's compiler. The
 *  compiler runs only once, but a scan would walk all of its pages. So they are removed from the
 *  page table. They stay in the page cache, and come back if they are used. */
void touch_lighten(const struct vma *vma);

struct touch_support {
    bool marks;   /**< smaps shows the advice on a mapping. Some sandboxes ignore it. */
    bool touches; /**< Touches can be seen, and the settings want them to bring pages back. */
};

/** The first call tries the mechanism on a scratch mapping, and says so if it fails. */
struct touch_support touch_support(void);

#endif
