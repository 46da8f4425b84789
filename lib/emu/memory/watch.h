/* Whether the CPU uses host memory between the kernels that use it, for `umx trace --emulate`.
 *
 * Such pages do not move, so no event shows it. After a kernel their accessed bits are cleared
 * (touch.h), and when the next one reaches them they are counted. That is slow, so each mapping is
 * watched only between its first 257 kernels. Thread-safe. */
#ifndef UMX_EMU_MEMORY_WATCH_H
#define UMX_EMU_MEMORY_WATCH_H

#include "emu/memory/job.h"

/** A kernel is about to use this mapping of host memory, so the CPU's touches of it are counted
 * now. The caller holds the memory lock. */
void watch_note(const struct job *job, const struct mapping *mapping);

/** The kernel that has just ended kept data at these addresses, and not only its arguments. */
void watch_mark_used(struct interval at);

/** Tells how many bytes of each used mapping the CPU touched before this kernel, where that is
 *  known, and starts to watch them again.
 *  @param tell  NULL after a kernel whose memory is not worth watching. */
void watch_restart(const struct job *job, void (*tell)(struct interval at, uint64_t touched_bytes));

/** Whether any of the CPU's addresses @p host may be watched. The caller holds the memory lock. */
bool watch_overlaps(struct interval host);

void watch_after_fork(void);

#endif
