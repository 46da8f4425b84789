/* The kernels of the zero-copy probe, in zero_copy.hip. They run on the default stream. */
#ifndef UMX_PROBES_ZERO_COPY_H
#define UMX_PROBES_ZERO_COPY_H

#include "harness/stream.h"

#ifdef __cplusplus
extern "C" {
#endif

/** a = b + scale * c, over doubles. */
void triad_launch(void *a, const void *b, const void *c, double scale, size_t bytes,
                  unsigned groups);

/** A chain is CHASE_NODES cache lines, each holding the address of the next in one random cycle.
 *  It is small enough for the TLB, so that a step pays for the memory and not for a page walk. */
enum { CHASE_NODES = 16384, CHASE_STRIDE = 128, CHASE_BYTES = CHASE_NODES * CHASE_STRIDE };

/** A linear congruence with a full period. */
#define CHASE_NEXT(node) (((node)*1664525u + 1013904223u) % CHASE_NODES)

void chase_build(void *chain);

/** One thread follows the chain from its first node. */
void chase_launch(const void *chain, unsigned steps);

/** Waits, and gives the address at which it stopped. @return the runtime's error code. */
int chase_end(uintptr_t *address);

#ifdef __cplusplus
}
#endif

#endif
