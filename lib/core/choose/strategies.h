/* The ways in which a program can hold a buffer that both sides use. */
#ifndef UMX_CHOOSE_STRATEGIES_H
#define UMX_CHOOSE_STRATEGIES_H

#include <umx.h>

struct umx_strategy {
    const char *name;
    umx_kind kind;      /**< What kernels use. */
    umx_kind host_kind; /**< What the CPU uses. */
    bool prefetches;
    const char *summary;
};

enum { UMX_STRATEGIES = 13 };

/** If two strategies take the same time, the earlier one is preferred. */
extern const struct umx_strategy umx_strategies[UMX_STRATEGIES];

/** `device` as `umx try` runs it for a program that has copies. It is not in the table. */
extern const struct umx_strategy umx_no_copies;

/** The one with a single block of that kind, or NULL. */
const struct umx_strategy *umx_strategy_of(umx_kind kind, bool prefetches);

/** The one of that name, or NULL. */
const struct umx_strategy *umx_strategy_named(const char *name);

static inline bool umx_strategy_copies(const struct umx_strategy *strategy)
{
    return strategy->kind != strategy->host_kind;
}

#endif
