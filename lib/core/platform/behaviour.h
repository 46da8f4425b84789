/* How each GPU is documented to treat each kind of memory. Expectations, not observations. */
#ifndef UMX_PLATFORM_BEHAVIOUR_H
#define UMX_PLATFORM_BEHAVIOUR_H

#include "core/platform/kinds.h"

enum umx_memory_model {
    UMX_MODEL_UNKNOWN,
    UMX_MODEL_DISCRETE, /**< The GPU has memory of its own, and XNACK decides whether pages move. */
    UMX_MODEL_SHARED,   /**< One physical memory, so nothing moves. */
    UMX_MODEL_CUDA,     /**< Managed memory moves; there is no mode and no grain. */
};

struct umx_platform {
    const char *name;
    enum umx_memory_model model;
    umx_atomics fine_fp_atomics; /**< Hardware FP atomics on fine-grained memory. */
    const char *source;
    /** Transfers of its memory for each tick of the clock that the runtime reports, or 0 if that
     *  is not known: GDDR6 and an APU's DDR differ from part to part. */
    int transfers_per_clock;
    /** The family's largest cache beyond L2, or 0. The runtime reports only L2. */
    unsigned outer_cache_mib;
};

/** The platform of a processor such as "gfx90a" or "sm_90"; never NULL. Only the host link tells
 *  an MI250X from an MI210, and an MI300A from an MI300X. */
const struct umx_platform *umx_platform_find(const char *processor, bool coherent_link);

/** The platform of that name, in either letter case, or NULL. */
const struct umx_platform *umx_platform_named(const char *name);

/** The size of a GPU's largest cache: its L2, or the documented one beyond that. */
size_t umx_largest_cache(const umx_device *device);

struct umx_behaviour {
    umx_place initial;
    umx_access gpu, cpu;
};

/** What is known of one block besides its kind. */
struct umx_circumstances {
    bool stays_on_host; /**< In the heap, or advised to stay. */
    bool mapped;        /**< Advised to be accessed by the GPU, which lets the GPU reach it. */
};

struct umx_behaviour umx_behaviour_of(const struct umx_platform *platform, const umx_device *device,
                                      umx_kind kind, struct umx_circumstances block);

/** What hardware FP atomics do on memory of a grain, and why. */
umx_atomics umx_fp_atomics_rule(const struct umx_platform *platform, umx_grain grain,
                                const char **why);

#endif
