/* How each GPU is documented to treat each kind of memory. Expectations, not observations. */
#ifndef UMX_PLATFORM_BEHAVIOUR_H
#define UMX_PLATFORM_BEHAVIOUR_H

#include "core/platform/kinds.h"
#include "gpus/catalogue.h"

/** The size of a GPU's largest cache: its L2, or the documented one beyond that. */
size_t umx_largest_cache(const umx_device *device);

struct umx_behaviour {
    umx_place initial;
    umx_access gpu, cpu;
};

/** What is known of one block besides its kind. */
struct umx_circumstances {
    bool stays_on_host; /**< The block is in the heap, or was advised to stay on the host. */
    bool mapped;        /**< Advised to be accessed by the GPU, which lets the GPU reach it. */
    bool on_peer; /**< Another GPU's device memory, or advised to go to another GPU of the hive. */
};

/** Returns where a block of @p kind is documented to start, and what accesses by the GPU and the
 *  CPU then do. */
struct umx_behaviour umx_behaviour_of(const struct umx_platform *platform, const umx_device *device,
                                      umx_kind kind, struct umx_circumstances block);

/** What hardware FP atomics do on memory of a grain, and why. */
umx_atomics umx_fp_atomics_rule(const struct umx_platform *platform, umx_grain grain,
                                const char **why);

#endif
