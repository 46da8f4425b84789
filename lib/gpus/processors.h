/* The AMD GPU processors that umx has heard of. Others keep arriving, and are no error. */
#ifndef UMX_GPUS_PROCESSORS_H
#define UMX_GPUS_PROCESSORS_H

#include <stdbool.h>

enum { UMX_HAS_XNACK = 1, UMX_HAS_SRAMECC = 2, UMX_IS_INTEGRATED = 4 };

struct umx_processor {
    const char *name;
    unsigned mach; /**< The low byte of a code object's e_flags. */
    unsigned traits;
    const char *generic;  /**< The target of its family, or NULL. */
    const char *products; /**< With ", " between them, or NULL. */
};

/** Up to one with no name. Generic targets are among them. */
extern const struct umx_processor umx_processors[];

/** Each returns NULL if there is none. */
const struct umx_processor *umx_processor_named(const char *name);
const struct umx_processor *umx_processor_of_mach(unsigned mach);

/** Whether the processor is known and has @p trait. */
bool umx_processor_has(const char *name, unsigned trait);

#endif
