/* The GPUs that can be emulated, and their nodes. The catalogue has their sizes and figures, under
 * the same names. Their behaviour is stated here, separately from what libumx expects of them. */
#ifndef UMX_EMU_DEVICE_PLATFORMS_H
#define UMX_EMU_DEVICE_PLATFORMS_H

#include "emu/timing/rates.h"

#include <stdint.h>

struct memory_rules {
    bool drops_fp_atomics; /**< On fine-grained memory, wherever the page is. */
    bool
        drops_host_int_atomics; /**< On fine-grained memory: PCIe carries only add, swap and CAS. */
    /** If true, the GPU caches a peer's or the host's memory only if that is coarse-grained, and
     *  then does not see the CPU's changes. If false, it caches all of a peer's memory and none of
     *  the host's. */
    bool caches_by_grain;
    bool has_one_memory; /**< An APU. The host's memory is its own, so no page moves. */
};

/** What the driver tells of a GPU's design, in its topology. */
struct chip {
    const char *name;
    unsigned chiplets;
    unsigned shader_arrays, units_per_array;
    unsigned l1_kib, l3_mib;
    unsigned memory_bits, memory_mhz;
    unsigned counter_mhz;  /**< Of the clock that wall_clock64() reads. */
    unsigned peer_engines; /**< Copy engines for Infinity Fabric, beside the two for the host. */
    unsigned firmware, engine_firmware;
    /** The bits for shared virtual memory and for a coherent host are added later. The bit for the
     *  debugger's firmware is left out, because ROCr would then need the debugger's requests. */
    unsigned capability;
};

/** How the GPUs of a whole node are joined. With --gpus N, only the first N of them exist. */
struct node_plan {
    unsigned numa_nodes, numa_distance;
    uint8_t numa_node[WIRING_GPUS];
    uint16_t pci_bus[WIRING_GPUS]; /**< With the domain in the high byte. */
    unsigned host_weight;          /**< Of the link to the host. */
    unsigned link_mb_per_s;        /**< The peak of one link between GPUs, each way. */
    struct wiring wiring;
};

struct platform {
    const char *name;
    const char *product; /**< As libdrm names it. */
    unsigned device_id;
    unsigned reserved_mib; /**< Of its memory, which device allocations cannot have. */
    uint64_t hive_id;      /**< Without a hive, ROCr offers no fine-grained device pool. */
    bool needs_rocm_6;
    struct memory_rules rules;
    struct chip chip;
    struct node_plan node;
};

/** Up to one with no name. */
extern const struct platform platforms[];

/** NULL if there is none. */
const struct platform *platform_named(const char *name);

/** The memory that programs can use. */
uint64_t platform_memory_bytes(const struct platform *platform);

/** Those of the node's first GPU. */
struct rates platform_rates(const struct platform *platform);

#endif
