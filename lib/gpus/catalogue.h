/* The GPU catalogue: a row for each GPU, or family of GPUs, whose documented rules umx knows.
 * Its name is the key to its figures in published.h. */
#ifndef UMX_GPUS_CATALOGUE_H
#define UMX_GPUS_CATALOGUE_H

#include "gpus/specs.h"

#include <umx.h>

enum umx_memory_model {
    UMX_MODEL_UNKNOWN,
    UMX_MODEL_DISCRETE, /**< The GPU has memory of its own, and XNACK decides whether pages move. */
    UMX_MODEL_SHARED,   /**< One physical memory, so nothing moves. */
    UMX_MODEL_CUDA,     /**< Managed memory moves; there is no mode and no grain. */
};

/** The assumptions with which the adviser may replace a figure that is not published for a GPU.
 *  core/choose/rates.c has the sentence that tells the user about each. */
enum umx_stand_in {
    UMX_CPU_AS_AFTER_PREFETCH = 1 << 0,
    UMX_FAR_CPU_AS_COPIES = 1 << 1,
    UMX_NO_CLIFF_WITHOUT_XNACK = 1 << 2,
    UMX_COPY_OUT_AS_IN = 1 << 3,
    UMX_LINK_BY_PEAKS = 1 << 4,
    UMX_REST_AS_MI250X = 1 << 5,
    UMX_LAUNCH_AS_SHORTEST_COPY = 1 << 6,
};

enum { UMX_MOST_RELATIVES = 3 };

struct umx_platform {
    const char *name;
    struct umx_specs specs;
    /** Patterns, as for fnmatch(), of the other processors that follow these rules. */
    const char *relatives[UMX_MOST_RELATIVES];

    enum umx_memory_model model;
    umx_atomics fine_fp_atomics; /**< Hardware FP atomics on fine-grained memory. */
    const char *source;          /**< The source of @c model and @c fine_fp_atomics. */
    /** How many transfers the memory makes in each cycle of the clock that the runtime reports. It
     *  is 0 if that is not known, as for GDDR6 and an APU's DDR, where it differs between
     *  products. */
    int transfers_per_clock;
    /** The family's largest cache beyond L2, or 0. The runtime reports only L2. */
    unsigned outer_cache_mib;
    bool adds_only_f32; /**< FP64 adds are always CAS loops. */

    bool is_typical;    /**< See umx_platform_typical(). */
    unsigned stand_ins; /**< umx_stand_in bits. */
    /** Sentences that the adviser adds, or NULL. */
    struct {
        const char *xnack;  /**< Added if XNACK is on. */
        const char *copies; /**< Added for a strategy that copies. */
        /** Added if the prediction assumes that a CPU touch brings pages back. */
        const char *returns;
    } caveats;
};

/** The list ends with a row whose name is NULL. */
extern const struct umx_platform umx_platforms[];

/** The platform of a processor such as "gfx90a" or "sm_90"; never NULL. Only the host link tells
 *  an MI250X from an MI210, and an MI300A from an MI300X. */
const struct umx_platform *umx_platform_find(const char *processor, bool coherent_link);

/** The platform of that name, in either letter case, or NULL. */
const struct umx_platform *umx_platform_named(const char *name);

/** Whether `umx advise --target` takes it. */
bool umx_platform_is_target(const struct umx_platform *platform);

/** Returns the GPU whose figures are used to rank strategies if @p platform has no figures. It is
 *  an APU if @p platform is an APU, and a discrete GPU otherwise. */
const struct umx_platform *umx_platform_typical(const struct umx_platform *platform);

#endif
