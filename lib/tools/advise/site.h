/* From what a trace says of one call site's blocks to a workload, and its advice. */
#ifndef UMX_ADVISE_SITE_H
#define UMX_ADVISE_SITE_H

#include "core/choose/node.h"

#include <jansson.h>

/** The parts of a workload that a user can state, in place of what a trace says. */
enum umx_stated {
    UMX_STATED_BYTES = 1 << 0,
    UMX_STATED_STEPS = 1 << 1,
    UMX_STATED_CPU = 1 << 2,
    UMX_STATED_GPU = 1 << 3,
    UMX_STATED_PASSES = 1 << 4,
    UMX_STATED_FRACTION = 1 << 5,
    UMX_STATED_ATOMICS = 1 << 6,
};

/** What holds for every site of a trace. */
struct umx_traced {
    const struct umx_node *node;
    const umx_workload *given;
    unsigned stated;     /**< umx_stated bits: the fields of @c given that override the trace. */
    json_t *findings;    /**< Its keys are an allocation's id, a space and a finding's id. */
    const char *copying; /**< The strategy that all copies follow, or NULL if they differ. */
};

/** Sets @c copying, and @c findings, which the caller releases. */
void umx_traced_read(struct umx_traced *traced, const json_t *trace);

/** A new entry of `sites[]`, for the checked entries of `allocations[]` that share a site. */
json_t *umx_site_advice(const json_t *entries, const struct umx_traced *traced);

#endif
