// What lets one kernel source compile with hipcc and with nvcc, and the sweep that the streaming
// kernels share.
#ifndef UMX_HARNESS_KERNEL_HPP
#define UMX_HARNESS_KERNEL_HPP

#ifdef __NVCC__
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#endif

#include "stream.h"

#define KERNEL __global__ __launch_bounds__(GROUP_THREADS) void

// The widest access that one instruction makes.
template <class T> struct alignas(16) Pair {
    T low, high;
};

// A workgroup covers a tile of Depth pairs for each thread. One workgroup for each tile was fastest
// on an H100, so the limit, a multiple of what the GPU holds at once, is met only by huge blocks.
template <unsigned Depth> unsigned sweep_groups(size_t pairs, unsigned resident_groups)
{
    constexpr size_t TILE = size_t{Depth} * GROUP_THREADS;
    size_t tiles = pairs ? (pairs + TILE - 1) / TILE : 1, most = size_t{resident_groups} * 1024;
    return unsigned(tiles < most ? tiles : most);
}

// Calls use(i, load(i)) for each i below count, with a tile's loads ahead of its uses.
template <unsigned Depth, class Load, class Use>
__device__ inline void sweep(size_t count, Load load, Use use)
{
    constexpr size_t TILE = size_t{Depth} * GROUP_THREADS;
    size_t i = blockIdx.x * TILE + threadIdx.x;
    for (; i + TILE - GROUP_THREADS < count; i += gridDim.x * TILE) {
        decltype(load(i)) values[Depth];
#pragma unroll
        for (unsigned k = 0; k < Depth; k++)
            values[k] = load(i + k * GROUP_THREADS);
#pragma unroll
        for (unsigned k = 0; k < Depth; k++)
            use(i + k * GROUP_THREADS, values[k]);
    }
#pragma unroll 1
    for (; i < count; i += GROUP_THREADS)
        use(i, load(i));
}

#endif
