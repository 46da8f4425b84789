// The uncontended atomic add as anyone would first write it: a thread for each element.
#include <cuda_runtime.h>

template <class T> __global__ void add(T *cells, int repeats)
{
    for (int i = 0; i < repeats; i++)
        atomicAdd(&cells[blockIdx.x * blockDim.x + threadIdx.x], T(1));
}

extern "C" void plain_add(void *cells, unsigned count, int cell_bytes, int repeats)
{
    if (cell_bytes == 4)
        add<<<count / 256, 256>>>(static_cast<float *>(cells), repeats);
    else
        add<<<count / 256, 256>>>(static_cast<double *>(cells), repeats);
}
