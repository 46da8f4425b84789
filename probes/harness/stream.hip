#include "kernel.hpp"

using Words = Pair<uint64_t>;

// Four accesses in flight for each thread.
constexpr unsigned DEPTH = 4;

__device__ unsigned long long mismatches;
__device__ Words scratch[STREAM_SCRATCH_BYTES / sizeof(Words)];

__device__ inline Words pattern(uint64_t first, size_t pair)
{
    return {first + 2 * pair, first + 2 * pair + 1};
}

KERNEL write_kernel(Words *block, size_t count, uint64_t first)
{
    sweep<DEPTH>(
        count, [=](size_t i) { return pattern(first, i); },
        [=](size_t i, Words value) { block[i] = value; });
}

// Comparing keeps the loads alive and checks the data, and unlike a sum it needs no reduction.
KERNEL read_kernel(const Words *block, size_t count, uint64_t first)
{
    unsigned wrong = 0;
    sweep<DEPTH>(
        count, [=](size_t i) { return block[i]; },
        [&](size_t i, Words value) {
            Words expected = pattern(first, i);
            wrong += (value.low != expected.low) | (value.high != expected.high);
        });
    if (wrong)
        atomicAdd(&mismatches, static_cast<unsigned long long>(wrong));
}

void stream_write(void *block, size_t bytes, uint64_t first, unsigned groups)
{
    size_t count = bytes / sizeof(Words);
    write_kernel<<<sweep_groups<DEPTH>(count, groups), GROUP_THREADS>>>(static_cast<Words *>(block),
                                                                        count, first);
}

void stream_read(const void *block, size_t bytes, uint64_t first, unsigned groups)
{
    size_t count = bytes / sizeof(Words);
    read_kernel<<<sweep_groups<DEPTH>(count, groups), GROUP_THREADS>>>(
        static_cast<const Words *>(block), count, first);
}

int stream_mismatches(unsigned long long *count)
{
    return GPU(MemcpyFromSymbol)(count, mismatches, sizeof mismatches);
}

int stream_loads(void)
{
    GPU(FuncAttributes) attributes;
    return GPU(FuncGetAttributes)(&attributes, reinterpret_cast<const void *>(read_kernel));
}

int stream_scratch(void **block)
{
    return GPU(GetSymbolAddress)(block, scratch);
}
