// The uncontended atomic add as anyone would first write it: coalesced, with a grid-stride loop.
#include <cuda_runtime.h>

template <class T> __global__ void add(T *cells, unsigned count, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
             i += gridDim.x * blockDim.x)
            atomicAdd(&cells[i], T(1));
}

extern "C" void plain_add(void *cells, unsigned count, int cell_bytes, int passes, unsigned groups)
{
    if (cell_bytes == 4)
        add<<<groups, 256>>>(static_cast<float *>(cells), count, passes);
    else
        add<<<groups, 256>>>(static_cast<double *>(cells), count, passes);
}
