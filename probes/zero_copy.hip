#include "harness/kernel.hpp"
#include "zero_copy.h"

using Doubles = Pair<double>;

// Two pairs from each operand make four loads in flight for each thread.
constexpr unsigned DEPTH = 2;

struct Operands {
    Doubles b, c;
};

KERNEL triad_kernel(Doubles *a, const Doubles *b, const Doubles *c, double scale, size_t count)
{
    sweep<DEPTH>(
        count,
        [=](size_t i) {
            return Operands{b[i], c[i]};
        },
        [=](size_t i, Operands in) {
            a[i] = {fma(scale, in.c.low, in.b.low), fma(scale, in.c.high, in.b.high)};
        });
}

void triad_launch(void *a, const void *b, const void *c, double scale, size_t bytes,
                  unsigned groups)
{
    size_t count = bytes / sizeof(Doubles);
    triad_kernel<<<sweep_groups<DEPTH>(count, groups), GROUP_THREADS>>>(
        static_cast<Doubles *>(a), static_cast<const Doubles *>(b), static_cast<const Doubles *>(c),
        scale, count);
}

struct Node {
    const Node *next;
    char rest_of_line[CHASE_STRIDE - sizeof(next)];
};

__device__ const Node *last_node;

KERNEL chain_kernel(Node *chain)
{
    unsigned node = blockIdx.x * GROUP_THREADS + threadIdx.x;
    chain[node].next = &chain[CHASE_NEXT(node)];
}

// Adding the thread's index, which is 0, keeps the loads on the path that real kernels use. An
// address that is provably the same for a whole wave would go through the scalar cache.
KERNEL chase_kernel(const Node *chain, unsigned steps)
{
    const Node *node = chain + threadIdx.x;
    while (steps--)
        node = node->next;
    last_node = node;
}

void chase_build(void *chain)
{
    chain_kernel<<<unsigned{CHASE_NODES} / GROUP_THREADS, GROUP_THREADS>>>(
        static_cast<Node *>(chain));
}

void chase_launch(const void *chain, unsigned steps)
{
    chase_kernel<<<1, 1>>>(static_cast<const Node *>(chain), steps);
}

int chase_end(uintptr_t *address)
{
    return GPU(MemcpyFromSymbol)(address, last_node, sizeof last_node);
}
