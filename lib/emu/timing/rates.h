/* The cost model's parameters. Times are in seconds and rates in bytes per second. */
#ifndef UMX_EMU_TIMING_RATES_H
#define UMX_EMU_TIMING_RATES_H

#include <stdbool.h>

/** A transfer that takes latency + bytes / rate. */
struct transfer {
    double latency;
    double rate;
};

/** What depends on the link to the host. */
struct link_rates {
    struct transfer copy;  /**< By a copy engine, either way. */
    struct transfer read;  /**< By a kernel, from host memory. The latency includes the launch. */
    struct transfer write; /**< The same, to host memory. */
    struct transfer fault; /**< Migration on demand. Here latency and transfer overlap. */
    struct transfer to_device; /**< Prefetch. */
    struct transfer to_host;   /**< Prefetch, eviction and the return after a CPU touch. */
};

/** What depends only on the die. */
struct die_rates {
    double hertz;
    double launch;       /**< An empty kernel. */
    double wait;         /**< What the host adds by waiting for it. */
    double hardware_add; /**< One FP add, while others wait for the same address. */
    double cas_add;      /**< The same through a CAS loop, its retries included. */
    double l1_cycles, l2_cycles, load_cycles; /**< A dependent load from L1, L2 and HBM. */
    double l1_rate, l2_rate, lds_rate;        /**< For each compute unit. */
    double l2_bytes;
};

struct rates {
    unsigned compute_units;
    double hbm;
    struct die_rates die;
    struct link_rates link;
    /** The link's figures are another machine's: they move the clock, but price nothing. */
    bool link_borrowed;
};

/** The parameters of a GPU in the catalogue. One whose figure is not published is 0.
 *  @param lender     The GPU whose waits, atomics and link are taken: @p gpu, or a relative.
 *                    Its launches are too, unless @p gpu has a figure for them.
 *  @param migration  The fitted rate of faults and of prefetches to the GPU. */
struct rates rates_of(const char *gpu, const char *lender, double migration);

#endif
