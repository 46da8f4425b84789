/* What the program and its libraries have registered with libomptarget. Thread-safe. */
#ifndef UMX_TRACER_OPENMP_LIBRARIES_H
#define UMX_TRACER_OPENMP_LIBRARIES_H

#include <stdbool.h>

/** Gives the symbol that is registered for @p address, or NULL. The address is the id of a target
 *  region, or lies in a `declare target` variable. */
const char *libraries_symbol(const void *address);

bool libraries_require_unified_memory(void);

#endif
