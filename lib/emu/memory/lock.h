/* The memory lock. It is recursive, and guards buffers, spans, paging, shadows and the SMI clients.
 * Kernels and copies run without it, on translations that stay good until the epoch changes. */
#ifndef UMX_EMU_MEMORY_LOCK_H
#define UMX_EMU_MEMORY_LOCK_H

#include <stdint.h>

extern _Atomic uint64_t memory_epoch;

void memory_lock(void);
void memory_unlock(void);

/** Gives up the lock if this thread holds it, for a thread that will never run again. */
void memory_abandon(void);

/** Raises the epoch: a translation given earlier may no longer hold. */
void memory_invalidate(void);

void memory_after_fork(void);

#endif
