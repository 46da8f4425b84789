/* Seeing CPU touches without blocking any.
 *
 * MADV_COLD clears the accessed bits of a mapping's pages, and smaps shows whether one has been
 * set again. Nothing is protected, so system calls and signal handlers work on watched pages.
 * A huge page has only one accessed bit, so it is much faster to clear and to read.
 *
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_TOUCH_H
#define UMX_EMU_MEMORY_TOUCH_H

#include "emu/device/device.h"
#include "emu/host/vma.h"

#include <stdbool.h>

/** Gives @p at real, private pages: one huge page if it is exactly that large. touch_clear()
 * ignores missing pages and shared ones. */
void touch_prepare(struct interval at);

/** The same with small pages, whose parts can be watched on their own. */
void touch_prepare_small(struct interval at);

/** Turns @p at, which is aligned, into a huge page, and sets its accessed bit. The data stays as it
 *  is, and other threads may be using it. @return false if Linux cannot, as before 6.1. */
bool touch_make_huge(struct interval at);

/** Whether all pages of @p at, which has a huge page's size, have been read or written. */
bool touch_is_full(struct interval at);

/** Splits the huge pages that overlap @p at, so that a read of any of their parts will be seen.
 *  Pages that were missing stay so. @return Whether there may be new pages, for touch_settle(). */
bool touch_split_in_place(struct interval at);

/** Splits the huge pages that overlap @p at, and may clear accessed bits in @p at. Linux may put
 * its shared page in the place of each page of zeroes, and a read of that leaves no trace. */
void touch_make_small(struct interval at);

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

struct touch_support {
    bool marks;   /**< smaps shows the advice on a mapping. Some sandboxes ignore it. */
    bool touches; /**< Touches can be seen, and the settings want them to bring pages back. */
};

/** The first call tries the mechanism on a scratch mapping, and says so if it fails. */
struct touch_support touch_support(void);

#endif
