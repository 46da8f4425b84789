// Built with and without -munsafe-fp-atomics, and without optimisation.
#include "scenario.h"

struct View {
    int n;
    const float *in;
    float *total;
};

__global__ void add(float *total)
{
    atomicAdd(total, 1.0f);
}
__global__ void add_double(double *total)
{
    atomicAdd(total, 1.0);
}
__global__ void add_view(View view)
{
    atomicAdd(view.total, view.in[threadIdx.x]);
}
__global__ void add_through(float **slot)
{
    atomicAdd(*slot, 1.0f);
}
__global__ void sum(const float *in, float *total)
{
    atomicAdd(total, in[threadIdx.x]);
}
__global__ void count(int *total)
{
    atomicAdd(total, 1);
}
__global__ void claim(int *slots, float *out)
{
    int at = threadIdx.x % 8;
    while (atomicCAS(&slots[at], 0, 1) != 0)
        at++;
    out[at] += 1.0f;
}
__global__ void add_by_hand(float *total)
{
    unsigned *word = (unsigned *)total, seen = *word, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(word, assumed, __float_as_uint(__uint_as_float(assumed) + 1.0f));
    } while (seen != assumed);
}
__global__ void sum_in_lds(float *out)
{
    __shared__ float total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    atomicAdd(&total, 1.0f);
    __syncthreads();
    *out = total;
}
__device__ float device_total;
__global__ void add_to_variable()
{
    atomicAdd(&device_total, 1.0f);
}

template <class T> static T *managed(size_t bytes)
{
    T *pointer;
    OK(hipMallocManaged(&pointer, bytes));
    memset(pointer, 0, bytes);
    return pointer;
}

SCENARIO(interior)
{
    float *pool;
    OK(hipMallocManaged(&pool, MIB)); // site: interior
    add<<<1, 64>>>(pool + 5000);
    OK(hipFree(pool));
}

SCENARIO(in_struct)
{
    float *in, *total;
    OK(hipMalloc(&in, PAGE));
    OK(hipMemset(in, 0, PAGE));
    OK(hipHostMalloc(&total, PAGE)); // site: in_struct
    add_view<<<1, 64>>>(View{64, in, total + 3});
    SYNC();
    OK(hipFree(in));
    OK(hipHostFree(total));
}

SCENARIO(through_buffer)
{
    float *total, **slot;
    OK(hipMallocManaged(&total, 4)); // site: through_buffer
    OK(hipMalloc(&slot, sizeof total));
    OK(hipMemcpy(slot, &total, sizeof total, hipMemcpyHostToDevice));
    add_through<<<1, 64>>>(slot);
    SYNC();
    OK(hipFree(slot));
    OK(hipFree(total));
}

static void add_in_advised_pool(size_t offset)
{
    char *pool;
    OK(hipMallocManaged(&pool, 16 * PAGE)); // site: past_advice
    OK(hipMemAdvise(pool + PAGE, 2 * PAGE, hipMemAdviseSetCoarseGrain, 0));
    sum<<<1, 64>>>((float *)pool, (float *)(pool + offset));
    OK(hipFree(pool));
}

SCENARIO(within_advice)
{
    add_in_advised_pool(3 * PAGE - 4);
}
SCENARIO(past_advice)
{
    add_in_advised_pool(3 * PAGE);
}

SCENARIO(advice_undone)
{
    float *total;
    OK(hipMallocManaged(&total, PAGE)); // site: advice_undone
    OK(hipMemAdvise(total, PAGE, hipMemAdviseSetCoarseGrain, 0));
    OK(hipMemAdvise(total, PAGE, hipMemAdviseUnsetCoarseGrain, 0));
    add<<<1, 64>>>(total);
    OK(hipFree(total));
}

SCENARIO(fine_device)
{
    double *total;
    OK(hipExtMallocWithFlags((void **)&total, 8, hipDeviceMallocFinegrained)); // site: fine_device
    OK(hipMemset(total, 0, 8));
    add_double<<<1, 64>>>(total);
    OK(hipFree(total));
}

SCENARIO(registered)
{
    float *total = (float *)aligned_alloc(PAGE, 4 * PAGE), *on_gpu;
    OK(hipHostRegister(total, 4 * PAGE, hipHostRegisterDefault)); // site: registered
    OK(hipHostGetDevicePointer((void **)&on_gpu, total, 0));
    add<<<1, 64>>>(on_gpu + 2000);
    SYNC();
    OK(hipHostUnregister(total));
    free(total);
}

SCENARIO(heap_neighbours)
{
    std::vector<float> in(2000, 1.0f);
    std::vector<float> total(2000); // site: heap_neighbours
    sum<<<1, 64>>>(&in[1900], total.data());
    SYNC();
}

SCENARIO(noncoherent)
{
    float *total;
    OK(hipHostMalloc(&total, PAGE, hipHostMallocNonCoherent));
    add<<<1, 64>>>(total);
    SYNC();
    OK(hipHostFree(total));
}

SCENARIO(on_device)
{
    float *in = managed<float>(PAGE), *total;
    OK(hipMalloc(&total, 4)); // site: on_device
    OK(hipMemset(total, 0, 4));
    sum<<<1, 64>>>(in, total);
    OK(hipFree(in));
    OK(hipFree(total));
}

SCENARIO(on_both_grains)
{
    float *fine = managed<float>(PAGE), *coarse;
    OK(hipMalloc(&coarse, PAGE));
    OK(hipMemset(coarse, 0, PAGE));
    add<<<1, 64>>>(coarse);
    sum<<<1, 64>>>(coarse, fine);
    OK(hipFree(fine));
    OK(hipFree(coarse));
}

SCENARIO(on_variable)
{
    add_to_variable<<<1, 64>>>();
    SYNC();
}

SCENARIO(integers)
{
    int *total = managed<int>(4);
    count<<<1, 64>>>(total);
    OK(hipFree(total));
}

SCENARIO(integer_swaps)
{
    int *slots;
    float *out;
    OK(hipMalloc(&slots, PAGE));
    OK(hipMalloc(&out, PAGE));
    OK(hipMemset(slots, 0, PAGE));
    OK(hipMemset(out, 0, PAGE));
    claim<<<1, 64>>>(slots, out);
    OK(hipFree(slots));
    OK(hipFree(out));
}

SCENARIO(by_hand)
{
    float *total;
    OK(hipMalloc(&total, 4));
    OK(hipMemset(total, 0, 4));
    add_by_hand<<<1, 64>>>(total);
    OK(hipFree(total));
}

SCENARIO(in_lds)
{
    float *out = managed<float>(4);
    sum_in_lds<<<1, 64>>>(out);
    OK(hipFree(out));
}
