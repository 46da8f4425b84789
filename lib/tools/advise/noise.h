/* What a profile's unstable figures could really be.
 *
 * Data reaches a kernel by some path, such as a copy or a fault. In an extreme of the noise, one
 * path is as fast as its figures allow and all others are as slow, or the other way round. */
#ifndef UMX_ADVISE_NOISE_H
#define UMX_ADVISE_NOISE_H

#include "core/choose/node.h"

#include <jansson.h>

/** The largest uncertainty of an unstable figure among the node's rates, or 0. */
double umx_worst_noise(const struct umx_node *node);

/** How many extremes there are: 0 if no figure is unstable. */
unsigned umx_extremes_of(const struct umx_node *node);

/** Sets the rates of @p node, which began as a copy of @p surveyed, to those of one extreme. */
void umx_set_extreme(struct umx_node *node, const struct umx_node *surveyed, unsigned extreme);

/** A new array of the names of the strategies that noise could make faster than the best one. */
json_t *umx_rivals_within_noise(const struct umx_node *node, const umx_workload *work);

#endif
