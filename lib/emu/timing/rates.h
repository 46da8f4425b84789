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
    double hardware_add; /**< One FP add, while others wait for the same address. */
    double cas_add;      /**< The same through a CAS loop, its retries included. */
    double load_cycles;  /**< A dependent load. It tells which kernels latency bounds. */
};

struct rates {
    unsigned compute_units;
    double hbm;
    const struct die_rates *die;
    const struct link_rates *link;
    /** The link's figures are another machine's: they move the clock, but price nothing. */
    bool link_borrowed;
};

extern const struct rates rates_mi250x;
extern const struct rates rates_mi210;

#endif
