/* The AMD GPU processors that umx knows. New processors keep appearing, so an unknown one is not an
 * error. */
#ifndef UMX_GPUS_PROCESSORS_H
#define UMX_GPUS_PROCESSORS_H

#include <stdbool.h>

enum {
    UMX_HAS_XNACK = 1 << 0, /**< Its target id has the feature. */
    UMX_HAS_SRAMECC = 1 << 1,
    UMX_IS_INTEGRATED = 1 << 2,
    UMX_HAS_NO_FP_ADD = 1 << 3, /**< Set for RDNA before gfx11, which has no FP atomic add. */

    /* When the driver lets the processor retry faults, which it must do for XNACK to be on. A
     * processor has at most one of these three traits. */
    UMX_RETRIES_IF_ENABLED = 1 << 4,      /**< With amdgpu.noretry=0. */
    UMX_RETRIES_UNLESS_DISABLED = 1 << 5, /**< Also with amdgpu.noretry left at -1. */
    UMX_RETRIES_PER_PROCESS = 1 << 6, /**< As each process chooses, whatever amdgpu.noretry is. */
    UMX_CAN_RETRY = UMX_RETRIES_IF_ENABLED | UMX_RETRIES_UNLESS_DISABLED | UMX_RETRIES_PER_PROCESS,
};

struct umx_processor {
    const char *name;
    unsigned mach; /**< The low byte of a code object's e_flags. */
    unsigned traits;
    const char *generic;  /**< The target of its family, or NULL. */
    const char *products; /**< With ", " between them, or NULL. */
};

/** The list ends with a row whose name is NULL. It includes the generic targets. */
extern const struct umx_processor umx_processors[];

/** Find a processor by its name or by its number. Each returns NULL if there is no such
 *  processor. */
const struct umx_processor *umx_processor_named(const char *name);
const struct umx_processor *umx_processor_of_mach(unsigned mach);

/** Whether the processor is known and has @p trait. */
bool umx_processor_has(const char *name, unsigned trait);

/** Whether the processor has @p trait. For an unknown processor, this answers for its nearest known
 *  relative. */
bool umx_processor_likely_has(const char *name, unsigned trait);

#endif
