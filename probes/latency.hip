#include "harness/kernel.hpp"
#include "latency.h"

__device__ uintptr_t walk_end;

KERNEL ring_kernel(ring ring)
{
    unsigned node = blockIdx.x * GROUP_THREADS + threadIdx.x;
    if (node < ring.nodes)
        *reinterpret_cast<char **>(RING_NODE(ring, node)) =
            RING_NODE(ring, node + 1 < ring.nodes ? node + 1 : 0);
}

// The warming and the walk share a kernel, since a GPU may empty its caches between kernels.
//
// Every node holds an even address, so `odd` is always 0. The compiler cannot know that. It has to
// keep the warming loads, and it cannot send the walk through the scalar cache, which the loads of
// real kernels do not use.
KERNEL walk_kernel(ring ring, unsigned warmed_nodes, unsigned steps)
{
    uintptr_t odd = 0;
#pragma unroll 4
    for (unsigned node = threadIdx.x; node < warmed_nodes; node += blockDim.x)
        odd |= *reinterpret_cast<const uintptr_t *>(RING_NODE(ring, node)) & 1;
    __syncthreads();
    if (threadIdx.x > 0 && !odd)
        return;
    const void *node = ring.block + odd;
    for (; steps >= STEPS_IN_A_GROUP; steps -= STEPS_IN_A_GROUP) {
#pragma unroll
        for (unsigned step = 0; step < STEPS_IN_A_GROUP; step++)
            node = *static_cast<const void *const *>(node);
    }
    walk_end = reinterpret_cast<uintptr_t>(node);
}

void ring_build(ring ring)
{
    ring_kernel<<<(ring.nodes + GROUP_THREADS - 1) / GROUP_THREADS, GROUP_THREADS>>>(ring);
}

void ring_walk(ring ring, bool warms, unsigned steps)
{
    walk_kernel<<<1, warms ? GROUP_THREADS : 1>>>(ring, warms ? ring.nodes : 0, steps);
}

int ring_walk_end(uintptr_t *address)
{
    return GPU(MemcpyFromSymbol)(address, walk_end, sizeof walk_end);
}
