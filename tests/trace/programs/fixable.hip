// Adds 64 ones in managed memory, in each of the ways that some compiler and flag turn into
// hardware atomics. test_calls.py builds it, and then builds it again as the finding says.
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void add(double *totals)
{
    atomicAdd(&totals[0], 1.0);
    __hip_atomic_fetch_add(&totals[1], 1.0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    safeAtomicAdd(&totals[2], 1.0);
}

int main()
{
    double *totals;
    if (hipMallocManaged(&totals, 3 * sizeof *totals) != hipSuccess)
        return 1;
    totals[0] = totals[1] = totals[2] = 0;
    add<<<1, 64>>>(totals);
    if (hipDeviceSynchronize() != hipSuccess)
        return 1;
    printf("%g %g %g\n", totals[0], totals[1], totals[2]);
    return hipFree(totals);
}
