// Kernels that run without a runtime. They read no dispatch packet and no hidden argument, so
// workgroups hold 256 work-items, and every argument takes 8 bytes.
#include <hip/hip_runtime.h>

#define KERNEL extern "C" __global__ __launch_bounds__(256) void

static __device__ unsigned local()
{
    return __builtin_amdgcn_workitem_id_x();
}

static __device__ unsigned group()
{
    return __builtin_amdgcn_workgroup_id_x();
}

static __device__ size_t item()
{
    return group() * size_t{256} + local();
}

static __device__ unsigned observe(const unsigned *word)
{
    return __hip_atomic_load(word, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT);
}

KERNEL triad(double *a, const double *b, const double *c, size_t count)
{
    if (item() < count)
        a[item()] = b[item()] + 3 * c[item()];
}

KERNEL gather(uint4 *to, const char *from, const size_t *offsets)
{
    __builtin_memcpy(&to[item()], from + offsets[item()], sizeof *to);
}

KERNEL coordinates(unsigned *out, size_t width, size_t height)
{
    unsigned x = group() * 8 + local();
    unsigned y = __builtin_amdgcn_workgroup_id_y() * 4 + __builtin_amdgcn_workitem_id_y();
    unsigned z = __builtin_amdgcn_workgroup_id_z() * 3 + __builtin_amdgcn_workitem_id_z();
    out[(z * height + y) * width + x] += 1 + x + 100 * y + 10000 * z;
}

KERNEL sum_groups(double *sums, const double *values)
{
    __shared__ double partial[256];
    partial[local()] = values[item()];
    for (unsigned half = 128; half; half /= 2) {
        __syncthreads();
        if (local() < half)
            partial[local()] += partial[local() + half];
    }
    if (local() == 0)
        sums[group()] = partial[0];
}

/* Gives the same sums. In every other workgroup, one wave ends before the barriers. */
KERNEL sum_between_barriers(double *sums, const double *values)
{
    double sum = 0;
    if (group() % 2 && local() / 64 == 1 + group() % 3)
        return;
    for (unsigned i = 0; i < 256; i++) {
        sum += values[group() * 256 + (local() + i) % 256];
        __syncthreads();
    }
    if (local() == 0)
        sums[group()] = sum;
}

KERNEL add_hardware(double *sums, double *found, size_t mask)
{
    found[item()] = unsafeAtomicAdd(&sums[item() & mask], 1.0);
}

KERNEL add_with_cas(unsigned *sum)
{
    unsigned seen = *sum, expected;
    do {
        expected = seen;
        seen = atomicCAS(sum, expected, expected + 1);
    } while (seen != expected);
}

KERNEL add_and_or(unsigned *words)
{
    atomicAdd(&words[local() % 2], 1u);
    atomicOr(&words[2 + local() % 2], 1u << local() % 32);
}

KERNEL add_in_lds(float *sums)
{
    __shared__ float bins[4];
    bins[local() % 4] = 0;
    __syncthreads();
    atomicAdd(&bins[local() % 4], 1.0f);
    __syncthreads();
    sums[item()] = bins[local() % 4];
}

// Every workgroup waits until all have arrived.
KERNEL meet(unsigned *arrived, unsigned *seen, size_t groups)
{
    if (local() == 0) {
        atomicAdd(arrived, 1u);
        while (observe(arrived) < groups)
            continue;
    }
    __syncthreads();
    seen[item()] = observe(arrived);
}

// Every workgroup waits for the next one, in a loop that gives no sign of being a wait.
KERNEL relay(unsigned *flags, size_t groups)
{
    unsigned *next = &flags[group() + 1];
    unsigned value = 0;
    while (group() + 1 < groups && !(value = *next))
        asm volatile("" ::: "memory");
    __syncthreads();
    flags[group()] = value + 1;
}

KERNEL await_host(unsigned *started, const unsigned *flag, unsigned *answer)
{
    atomicAdd(started, 1u);
    while (!observe(flag))
        continue;
    *answer = observe(flag);
}

// The last workgroup faults while the others wait for it.
KERNEL abandon(unsigned *flag, size_t groups)
{
    if (group() + 1 == groups)
        flag[1 << 10] = 1;
    while (!observe(flag))
        continue;
}

KERNEL index_private(unsigned *out, size_t index)
{
    volatile unsigned own[64];
    for (unsigned i = 0; i < 64; i++)
        own[i] = i * local();
    out[item()] = own[index];
}
