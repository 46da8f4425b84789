/* The names that a program gives to its blocks and to parts of its run: Kokkos labels, roctx ranges
 * and libumx tags. */
#ifndef UMX_TRACER_LABELS_H
#define UMX_TRACER_LABELS_H

#include <stdint.h>

/** The hash of the name of the calling thread's innermost range, or 0. */
uint64_t labels_range(void);

#endif
