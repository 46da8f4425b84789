/* The part of the catalogue that the emulator shares: names and published sizes. How a GPU behaves
 * is in catalogue.h, which the emulator must not include. Nothing here uses the heap. */
#ifndef UMX_GPUS_SPECS_H
#define UMX_GPUS_SPECS_H

#include <stdbool.h>

/** The GPU that is emulated by default. */
#define UMX_DEFAULT_EMULATED_GPU "mi250x"

/** One GPU as the runtime sees it. For an MI250X, that is one die. A field that is not known is 0
 *  or NULL. */
struct umx_specs {
    const char *processor; /**< If this is set, users can name the GPU in options. */
    const char *series;    /**< A series that this GPU stands for, such as "mi200". */
    unsigned memory_gib;   /**< If this is set, `umx advise --target` accepts the GPU. */
    unsigned host_gib;     /**< The host's memory, if the GPU comes in only one sort of node. */
    bool coherent_link;    /**< Infinity Fabric joins it to the CPU, and not PCIe. */

    bool is_emulated;   /**< It has a row in emu/device/platforms.c, and the figures below. */
    unsigned node_gpus; /**< How many of them the emulated node can have. */
    unsigned compute_units;
    unsigned clock_mhz;
    unsigned l2_mib;               /**< The L2 size of all its chiplets together. */
    unsigned l1_cycles, l2_cycles; /**< The latency of a load that hits there. */
    unsigned load_cycles;          /**< The latency of a load from its own memory. */
    unsigned link_mb_per_s;        /**< The peak of the host link, each way. */
};

/** The GPU of that name in the catalogue, such as "mi250x", or NULL. */
const struct umx_specs *umx_specs_of(const char *name);

/** Names for a message or for the help. */
struct umx_gpu_list {
    char text[256];
};

/** List the GPUs that `umx advise` accepts, and the GPUs that can be emulated. @p separator goes
 *  between the names, except that @p last goes before the last name. The default emulated GPU comes
 *  first in its list. */
struct umx_gpu_list umx_list_targets(const char *separator, const char *last);
struct umx_gpu_list umx_list_emulated(const char *separator, const char *last);

#endif
