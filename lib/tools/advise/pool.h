/* Call sites that allocate in a loop, and what a pool would save them. */
#ifndef UMX_ADVISE_POOL_H
#define UMX_ADVISE_POOL_H

#include "tools/advise/workload.h"

/** A new `pool` for a site whose blocks come from @p call, or NULL unless it needs one.
 *  @param now  Its present strategy, or NULL if it has no workload. */
json_t *umx_pool_advice(const struct umx_seen *seen, const char *call,
                        const struct umx_given *given, const struct umx_node *node,
                        const struct umx_strategy *now);

#endif
