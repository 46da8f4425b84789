/* False sharing. Once a granule has come to the GPU for the second time, it is guarded for two
 * turns of the CPU, to learn whether the two sides have any byte in common. */
#ifndef UMX_CHECKER_SHARING_H
#define UMX_CHECKER_SHARING_H

#include "checker/uses.h"

void sharing_note_arrival(struct extent granule);

/** Follows what a kernel has used. The guards have to be held. @p operation can be NULL. */
void sharing_follow_kernel(const struct operation *operation, const struct use_list *footprint);

/** Follows an access to a page under GUARD_STUDY. @p site is called at most once.
 *  @return whether that page has to stay guarded. */
bool sharing_follow_cpu(struct extent at, uint64_t (*site)(void *context), void *context);

/** Ends the studies of @p at. */
void sharing_forget(struct extent at);

#endif
