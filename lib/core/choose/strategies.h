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

/** Of two that take the same time, the earlier is preferred. */
extern const struct umx_strategy umx_strategies[UMX_STRATEGIES];

/** The one of that name, or NULL. */
const struct umx_strategy *umx_strategy_named(const char *name);

static inline bool umx_strategy_copies(const struct umx_strategy *strategy)
{
    return strategy->kind != strategy->host_kind;
}

#endif
