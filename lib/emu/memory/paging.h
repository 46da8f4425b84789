/* Where shared virtual memory lives: GPU faults, prefetches and pinning.
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_PAGING_H
#define UMX_EMU_MEMORY_PAGING_H

#include "emu/memory/job.h"

/** Finds how @p job reaches @p address, which no buffer holds. With XNACK it first handles the
 *  fault, if there is one. @return false if the fault is fatal. */
bool paging_map(struct job *job, uint64_t address, bool write, struct mapping *mapping);

/** Moves the spans of @p at to their prefetch locations, and puts that on the GPUs' clocks.
 *  @param costs  Receives, by the index of each GPU that moved pages, what the caller must spend.
 */
void paging_prefetch(struct interval at, struct cost costs[MACHINE_MOST_GPUS]);

/** Brings the resident pages of @p at back to the host, to be pinned. */
void paging_pin(struct interval at);

/** Evicts until a buffer of @p bytes fits into the memory of @p gpu. @return false if it cannot. */
bool paging_reserve(struct gpu *gpu, uint64_t bytes);

/** As memory_charge_returns() describes. */
struct cost paging_charge_returns(struct gpu *gpu, uint64_t returned);

#endif
