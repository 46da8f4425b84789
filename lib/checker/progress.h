/* Keeps track of which operations have run.
 *
 * The checker makes each kernel run before its launch returns, so that the guards are in place for
 * the CPU's next access. But if streams overlap, a kernel may have to wait for modelled time to
 * pass. The memory that it may use then gets GUARD_SUSPECT. The time passes early only if the CPU
 * touches that memory. */
#ifndef UMX_CHECKER_PROGRESS_H
#define UMX_CHECKER_PROGRESS_H

#include "checker/operations.h"

/** Updates the waiting operations, the uses and the guards. Call it after the host has waited for
 *  something, or a kernel has run. */
void progress_catch_up(void);

/** Notes that @p operation is about to run, so all the work that is ordered before it has run. */
void progress_up_to(const struct operation *operation);

/** Notes that the emulator has run all the work that it can. */
void progress_to_the_end(void);

/** Guards the memory that a waiting launch may use: the blocks at these addresses, and the blocks
 *  that it is likely to reach through pointers. The guards must be held. */
void progress_suspect(const struct operation *launch, const uint64_t *addresses, size_t count);

#endif
