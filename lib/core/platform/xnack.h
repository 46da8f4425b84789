/* How the driver and ROCr decide the XNACK mode of a process. */
#ifndef UMX_PLATFORM_XNACK_H
#define UMX_PLATFORM_XNACK_H

#include "core/platform/topology.h"

struct umx_xnack_decision {
    umx_xnack mode;
    char why[256];
};

/** Applies the documented rules to the GPUs and to amdgpu.noretry below @p root.
 *  @param request  The value of HSA_XNACK, or NULL. */
struct umx_xnack_decision umx_xnack_decide(const struct umx_topology *topology, const char *root,
                                           const char *request);

/** The mode that a target id such as "gfx90a:sramecc+:xnack-" names. */
umx_xnack umx_xnack_of_target(const char *target);

/** Writes the target id that the runtime gives @p gpu in @p mode. */
void umx_gpu_target(const struct umx_gpu *gpu, umx_xnack mode, char *target, size_t size);

#endif
