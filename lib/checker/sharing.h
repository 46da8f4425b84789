/* Finds false sharing. When a granule migrates to the GPU for the second time, a "study" of it
 * begins. The granule is guarded for two turns of the CPU, to learn whether the CPU and the GPU use
 * any of the same bytes. */
#ifndef UMX_CHECKER_SHARING_H
#define UMX_CHECKER_SHARING_H

#include "checker/uses.h"

/** Notes that a fault has moved this granule to the GPU. */
void sharing_note_arrival(struct extent granule);

/** Adds a kernel's uses to the studies. The guards must be held. @p operation can be NULL. */
void sharing_follow_kernel(const struct operation *operation, const struct use_list *footprint);

/** Adds a CPU access to the study of its page.
 *  @param site Gives the access's site. It is called at most once, with @p context.
 *  @return whether the page has to stay guarded. */
bool sharing_follow_cpu(struct extent at, uint64_t (*site)(void *context), void *context);

/** Ends the studies of @p at. */
void sharing_forget(struct extent at);

#endif
