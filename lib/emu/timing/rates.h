/* The cost model's parameters. Times are in seconds and rates in bytes per second. */
#ifndef UMX_EMU_TIMING_RATES_H
#define UMX_EMU_TIMING_RATES_H

#include "emu/timing/wiring.h"

#include <stdbool.h>

/** A transfer that takes latency + bytes / rate. */
struct transfer {
    double latency;
    double rate;
};

/** What depends on the link to the host. */
struct link_rates {
    struct transfer copy;  /**< By a copy engine, to the GPU. */
    double copy_out;       /**< Its rate the other way. */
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
    double event;        /**< Recording a HIP event. */
    double hardware_add; /**< One FP add, while others wait for the same address. */
    double cas_add;      /**< The same through a CAS loop, its retries included. */
    double l1_cycles, l2_cycles, load_cycles; /**< A dependent load from L1, L2 and HBM. */
    double l1_rate, l2_rate, lds_rate;        /**< For each compute unit. */
    double l2_bytes;
};

/** What depends on the links between GPUs. */
struct peer_rates {
    const struct wiring *wiring;
    struct transfer copy;   /**< By copy engines. The rate is that of one link. */
    double engine;          /**< The most that one engine moves, however wide the route is. */
    struct transfer access; /**< By a kernel, over one link. The latency includes the launch. */
    struct transfer fault, prefetch; /**< Pages go by way of the host, so no route matters. */
};

/** An APU's rates on the host's memory, which is its own. They are 0 for any other GPU. */
struct apu_rates {
    double mapped, paged;    /**< A kernel's, on each of those kinds of memory_source. */
    struct transfer mapping; /**< Of pages at a kernel's first touch. */
};

/** Figures that are another machine's. They move the clock, but price nothing. */
struct borrowed {
    bool link, paging, cas;
};

struct rates {
    unsigned gpu; /**< Its index in the wiring. */
    unsigned compute_units;
    double hbm;
    struct die_rates die;
    struct link_rates link;
    struct peer_rates peers;
    struct apu_rates apu;
    struct borrowed borrowed;
};

/** The parameters of an emulated GPU in the catalogue, but for the wiring. */
struct rates rates_of(const char *gpu);

#endif
