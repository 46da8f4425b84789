/* Whether a call site should change. A change is advised only if the present strategy has a time,
 * the change gains enough, and it loses nowhere in the range that the trace leaves open. */
#ifndef UMX_ADVISE_DECIDE_H
#define UMX_ADVISE_DECIDE_H

#include "tools/advise/workload.h"

/** The most urgent first. */
enum umx_ruling {
    UMX_RULING_FIX,      /**< The present strategy is not valid. */
    UMX_RULING_CHANGE,   /**< Another is faster. */
    UMX_RULING_UNSURE,   /**< Another may be faster, or slower. */
    UMX_RULING_UNPRICED, /**< The present one has no time, or others share the blocks. */
    UMX_RULING_KEEP,
    UMX_RULING_SKIPPED, /**< There is no workload to judge. */
    UMX_RULINGS,
};

/** What the trace or the figures leave open, one bit each. */
enum umx_doubt {
    UMX_DOUBT_TRAFFIC = 1 << 0,
    UMX_DOUBT_STEPS = 1 << 1,
    UMX_DOUBT_ATOMICS = 1 << 2,
    UMX_DOUBT_ROOM = 1 << 3,
    UMX_DOUBT_CACHE = 1 << 4,
    UMX_DOUBT_LATENCY = 1 << 5,
    UMX_DOUBT_NOISE = 1 << 6,
};

struct umx_span {
    double least, most;
};

/** Times are modelled, for all the site's blocks in one process. They are 0 if not known. */
struct umx_decision {
    enum umx_ruling verdict;
    const struct umx_strategy *now;
    const struct umx_strategy *best;  /**< NULL if none is valid. */
    const struct umx_strategy *trial; /**< The best change that `umx try` can run, or NULL. */
    const char *fault;                /**< Why the present strategy is not valid. */
    const char *sharing; /**< Why its use by other GPUs or processes leaves it unpriced, or NULL. */
    double now_seconds, best_seconds, trial_seconds;
    bool trial_needs_gpu;  /**< The gain would show only on a real GPU. */
    double overhead;       /**< What page moves and the link add, if it is priced alone. */
    double slow_starts;    /**< The part of that which a kernel pays once, for any host memory. */
    double shared_seconds; /**< Of @c now_seconds, the launches that count for other sites. */
    unsigned doubts;
    struct umx_span now_span, saved_span; /**< Over those doubts. A saving can be negative. */
};

struct umx_decision umx_decide(const struct umx_case *site);

/** The seconds that the best strategy gains, or 0 unless a change is advised or may be. */
double umx_decision_saves(const struct umx_decision *decision);

const char *umx_ruling_name(enum umx_ruling verdict);

/** Says what one doubt is, and what would settle it. */
const char *umx_doubt_words(enum umx_doubt doubt);

#endif
