/* A strategy's predicted time, as a sum that a reader can check. */
#ifndef UMX_CHOOSE_COST_H
#define UMX_CHOOSE_COST_H

#include "core/choose/route.h"

enum umx_part { UMX_PART_CPU, UMX_PART_GPU, UMX_PART_MOVES, UMX_PARTS };

/** An operation, done @c count times. */
struct umx_term {
    const char *what;
    enum umx_part part;
    double count;
    double bytes; /**< 0 for a latency. */
    double each;  /**< Seconds, or NAN if there is no figure. */
    umx_basis basis;
    const char *source, *assumption;
    bool penalty; /**< No rate is known, so the price is high on purpose. */
};

enum { UMX_MOST_TERMS = 16 };

struct umx_cost {
    struct umx_term terms[UMX_MOST_TERMS];
    size_t count;
    double seconds; /**< NAN if any term is. */
};

/** @param rates  The node's own, or another GPU's in their place. */
struct umx_cost umx_cost_of(const struct umx_route *route, const struct umx_curve *rates);

#endif
