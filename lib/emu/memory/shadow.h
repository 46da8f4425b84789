/* Coarse-grained host memory at its weakest: a running kernel and the CPU miss each other's writes.
 *
 * Kernels work on a copy of each such page, made at their first touch, and the bytes that changed
 * are written back at their end. Kernels that run at one time share the copy, as they would share
 * the GPU's cache, so that their atomics add up. Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_SHADOW_H
#define UMX_EMU_MEMORY_SHADOW_H

#include "emu/memory/job.h"

/** Narrows @p mapping to the page that holds @p address, and points it at that page's copy. */
void shadow_redirect(const struct job *job, uint64_t address, struct mapping *mapping);

/** Writes back the pages that @p job has used. */
void shadow_release(const struct job *job);

void shadow_after_fork(void);

#endif
