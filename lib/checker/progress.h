/* Which operations have run.
 *
 * The checker has each kernel run before its launch returns, so that the CPU's next access meets
 * the guards. Where streams overlap, a kernel may have to wait for modelled time to pass. The
 * memory that it may use is then guarded as suspect, and the time passes only if the CPU goes
 * there. */
#ifndef UMX_CHECKER_PROGRESS_H
#define UMX_CHECKER_PROGRESS_H

#include "checker/operations.h"

/** Draws the conclusions from what the host has learnt, and from the kernels that have run. */
void progress_catch_up(void);

/** @p operation is about to run, so all that is ordered before it has. */
void progress_up_to(const struct operation *operation);

/** The emulator has nothing left that it can run. */
void progress_to_the_end(void);

/** Guards what a launch that has not run may use: the blocks at these addresses, and those that it
 *  is likely to reach through pointers. The guards have to be held. */
void progress_suspect(const struct operation *launch, const uint64_t *addresses, size_t count);

#endif
