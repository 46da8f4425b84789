/* The emulated machine: the host, its GPUs and the links between them.
 *
 * Buffers, queues and resident pages point to their GPU. Where such a pointer says where a page is,
 * NULL stands for the host. The machine is complete before any other thread sees it. After that
 * only the clock changes, and each GPU's @c use, which the memory lock guards. */
#ifndef UMX_EMU_DEVICE_MACHINE_H
#define UMX_EMU_DEVICE_MACHINE_H

#include "emu/device/platforms.h"
#include "emu/timing/clock.h"

#include <stddef.h>

enum {
    MACHINE_MOST_GPUS = WIRING_GPUS,
    MACHINE_MOST_NODES = 4 + MACHINE_MOST_GPUS, /* The host's NUMA nodes come first. */
    /* The first GPU's id; the others follow. Any number would do but 0, which means the host. */
    MACHINE_FIRST_GPU_ID = 0x9a25,
    MACHINE_FIRST_RENDER_MINOR = 128,
};

/** Some of the machine's GPUs, each by its @c bit. */
typedef unsigned gpu_set;

/** What this process has made of one GPU's memory. */
struct gpu_use {
    uint64_t buffer_bytes;    /**< Held by buffers and objects. */
    uint64_t resident_bytes;  /**< Held by pages that have migrated there. */
    struct paging totals;     /**< Since the process started. */
    struct paging returns;    /**< Moves that were no part of a job or a prefetch. */
    uint64_t returns_claimed; /**< The bytes of those that some barrier is to pay for. */
    uint64_t returns_charged; /**< The bytes of those that are on the clock. */
};

struct gpu {
    unsigned index; /**< In the machine. */
    gpu_set bit;
    uint32_t id;   /**< In the driver's requests and events. */
    unsigned node; /**< In the topology. */
    unsigned numa_node;
    int render_minor;
    unsigned target_version; /**< Its ISA: major x 10000 + minor x 100 + stepping. */
    const struct platform *platform;
    bool coherent_link; /**< To the host. */
    uint64_t memory_bytes;
    struct rates rates;
    struct gpu_use use;
};

struct machine {
    const struct platform *platform;
    unsigned numa_nodes;
    size_t gpu_count;
    struct gpu gpus[MACHINE_MOST_GPUS];
    struct clock clock;
};

/** This process's machine, which the first call builds from the settings. */
struct machine *machine(void);

/** The first @p gpus of the platform's node, each with that much memory. A machine of one GPU has
 *  one NUMA node. */
struct machine machine_of(const struct platform *platform, unsigned gpus, uint64_t memory_bytes);

/** The GPU after @p previous, or the first for NULL; NULL after the last. */
struct gpu *machine_next_gpu(const struct gpu *previous);

#define GPUS_FOREACH(name) for (struct gpu * (name) = NULL; ((name) = machine_next_gpu(name));)

/** Each returns NULL if there is none, as for the ids KFD_HOST and KFD_NOWHERE. */
struct gpu *machine_gpu_with_id(uint32_t id);
struct gpu *machine_gpu_with_minor(int render_minor);

/** The memory that no buffer holds. Migrated pages count as available, since they can be
 *  evicted. */
static inline uint64_t gpu_available_bytes(const struct gpu *gpu)
{
    return gpu->memory_bytes - gpu->use.buffer_bytes;
}

void machine_after_fork(void);

#endif
