// Hardware FP atomics in a program with a __managed__ variable, which no argument has to name.
#include "scenario.h"

__managed__ float total;

__global__ void count()
{
    unsafeAtomicAdd(&total, 1.0f);
}
__global__ void sum(const float *in)
{
    unsafeAtomicAdd(&total, in[threadIdx.x]);
}
__global__ void add(float *to)
{
    unsafeAtomicAdd(to, 1.0f);
}

template <class Kernel> static void run_on_device_memory(Kernel kernel)
{
    float *block;
    OK(hipMalloc(&block, PAGE));
    OK(hipMemset(block, 0, PAGE));
    kernel<<<1, 64>>>(block);
    OK(hipFree(block));
}

SCENARIO(by_name)
{
    count<<<1, 64>>>();
    SYNC();
}

SCENARIO(beside_an_input)
{
    run_on_device_memory(sum);
}

SCENARIO(into_an_argument)
{
    run_on_device_memory(add);
}
