/* The levels of cache and memory that the rows of the latency probe show. A level is a range of
 * sizes over which the time of a load stays the same. */
#ifndef UMX_RESULTS_LEVELS_H
#define UMX_RESULTS_LEVELS_H

#include "tools/results/survey.h"

enum { UMX_MOST_LEVELS = 8 };

struct umx_level {
    const char *name; /**< "L1 cache", "L2 cache", "Infinity Cache", "memory" or "unnamed level". */
    double least_bytes, most_bytes;
    double latency_ns;
    bool is_memory;
};

/** From the fastest to the slowest. */
struct umx_levels {
    struct umx_level each[UMX_MOST_LEVELS];
    size_t count;
};

/** The timed rows of the sweep in one XNACK mode: off, if it was surveyed. */
struct umx_rows umx_latency_sweep(struct umx_rows rows);

/** Unstable rows are passed over, so that noise neither makes a level nor splits one. */
struct umx_levels umx_levels_of(struct umx_rows sweep, const struct umx_gpu_facts *gpu);

#endif
