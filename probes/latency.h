/* The kernels of the latency probe, in latency.hip. They run on the default stream. */
#ifndef UMX_PROBES_LATENCY_H
#define UMX_PROBES_LATENCY_H

#include "harness/stream.h"

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A block cut into slots of one cache line each. The nodes of the ring are scattered over the
 *  slots. Each holds the address of the next node, and the last holds that of the first. */
struct ring {
    char *block;
    unsigned slots, slot_bytes;
    unsigned nodes; /**< At most @c slots. */
};

/** The address of a node. The factor is a prime above any number of slots, so no two nodes share a
 *  slot. */
#define RING_NODE(ring, number) \
    ((ring).block + (uint64_t)(number)*2654435761u % (ring).slots * (ring).slot_bytes)

/** A walk takes its steps in groups of this many, so that its loop costs little beside the loads.
 */
enum { STEPS_IN_A_GROUP = 16 };

void ring_build(struct ring ring);

/** One thread takes @p steps steps from the first node.
 *  @param warms  The workgroup first loads every node, in the ring's order but many at a time. That
 *                leaves the caches as a whole lap would, and is hundreds of times faster. */
void ring_walk(struct ring ring, bool warms, unsigned steps);

/** Waits, and gives the address at which the walk stopped. @return the runtime's error code. */
int ring_walk_end(uintptr_t *address);

#ifdef __cplusplus
}
#endif

#endif
