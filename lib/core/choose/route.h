/* How a buffer's contents reach the kernels under one strategy. The rules, the cost and the printed
 * calls all follow from it. */
#ifndef UMX_CHOOSE_ROUTE_H
#define UMX_CHOOSE_ROUTE_H

#include "core/choose/node.h"
#include "core/choose/strategies.h"

struct umx_route {
    const struct umx_node *node;
    const umx_workload *work;
    const struct umx_strategy *strategy;

    umx_when to_device, to_host; /**< The copies or prefetches that the program makes. */
    umx_copies in, out;          /**< Those copies, counted. */
    bool on_host;                /**< Kernels use it over the link. */
    bool may_be_on_host; /**< Kernels might use it over the link, but the price assumes not. */
    bool on_demand;      /**< The GPU reaches it through XNACK. */
    bool migrates;       /**< A GPU touch pulls its pages in. */
    bool returns;        /**< A CPU touch pulls them back. */
    bool thrashes;       /**< A pass touches more than the GPU holds. */
    bool cached;         /**< The GPU's cache serves the repeats within a pass. */
    double paged_bytes;  /**< What a pass touches, in whole units of migration. */
    double cpu_part; /**< The bytes that the CPU touches in a later step, or 0 if no fewer than in
                          the first. */
    double cpu_paged_bytes; /**< The same in whole units of migration. */
};

struct umx_route umx_route_of(const struct umx_node *node, const umx_workload *work,
                              const struct umx_strategy *strategy);

/** No cache holds fine-grained host memory, nor any host memory on an MI300X. */
bool umx_is_cacheable(const struct umx_route *route);

/** Whether the CPU reads what kernels have written. */
static inline bool umx_wants_results(const umx_workload *work)
{
    return (work->cpu & UMX_USE_READ) && (work->gpu & UMX_USE_WRITE);
}

/** Whether @p bytes are too many for a memory of @p capacity, of which the runtime needs some. */
static inline bool umx_overfills(double bytes, size_t capacity)
{
    return capacity && bytes >= (double)capacity;
}

#endif
