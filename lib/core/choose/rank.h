/* Every strategy, judged and priced for one workload on one node. */
#ifndef UMX_CHOOSE_RANK_H
#define UMX_CHOOSE_RANK_H

#include "core/choose/cost.h"
#include "core/choose/rules.h"

struct umx_candidate {
    struct umx_route route; /**< It points to the node and the workload. */
    struct umx_rejection rejection;
    struct umx_cost cost;
    bool timed;   /**< It is valid, and the node has a figure for every term. */
    double order; /**< Its time, or else its time with the figures of a similar GPU. */
    /** A valid strategy that does as well without this one's prefetches or advice, or NULL. */
    const struct umx_strategy *same_as;
};

/** The timed come first, then the valid without a time, then the rejected. */
struct umx_ranking {
    struct umx_candidate candidates[UMX_STRATEGIES];
    size_t valid;
};

/** Checks a workload, and lets atomics make the GPU read and write.
 *  @retval UMX_ERR_INVALID  A value is out of range, or contradicts another. */
umx_status umx_workload_settle(umx_workload *work);

/** @p strategy less the prefetches and the coarse grain that can buy nothing on that node. */
const struct umx_strategy *umx_strategy_plain(const struct umx_node *node,
                                              const struct umx_strategy *strategy);

/** @param work  Settled. */
void umx_rank_strategies(const struct umx_node *node, const umx_workload *work,
                         struct umx_ranking *ranking);

/** The needs that can leave a workload with no valid strategy. */
enum umx_need { UMX_NEED_SHARING, UMX_NEED_ATOMICS, UMX_NEED_MALLOC, UMX_NEED_SIZE, UMX_NEEDS };

struct umx_conflict {
    /** For each need, the best strategy if it alone were given up, or NULL if none. */
    const struct umx_strategy *without[UMX_NEEDS];
    bool conflicting; /**< Two needs conflict. If false, a single need cannot be met. */
    char summary[400];
};

/** Explains a ranking that has no valid strategy. */
struct umx_conflict umx_conflict_of(const struct umx_node *node, const umx_workload *work);

#endif
