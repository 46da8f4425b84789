#include <hip/hip_runtime.h>

#include "kernels.h"

constexpr unsigned block = 256;

__device__ static unsigned lane()
{
    return blockIdx.x * block + threadIdx.x;
}

__global__ void increment(uint4 *words)
{
    words[lane()] += 1u;
}

__global__ void increment_strided(uint4 *words, size_t count)
{
    for (size_t i = lane(); i < count; i += gridDim.x * block)
        words[i] += 1u;
}

__global__ void read_all(uint4 *words)
{
    uint4 four = words[lane()];
    if ((four.x & four.y & four.z & four.w) == ~0u)
        words[lane()].x = 0;
}

__global__ void fill(uint4 *words, unsigned value)
{
    words[lane()] = make_uint4(value, value, value, value);
}

__global__ void add_hardware(double *sums, unsigned mask)
{
    unsafeAtomicAdd(&sums[lane() & mask], 1.0);
}

__global__ void add_cas(double *sums, unsigned mask)
{
    auto *word = reinterpret_cast<unsigned long long *>(&sums[lane() & mask]);
    unsigned long long seen = *word, expected;
    do {
        expected = seen;
        seen = atomicCAS(word, expected, __double_as_longlong(__longlong_as_double(seen) + 1));
    } while (seen != expected);
}

__global__ void add_integer(unsigned *sum)
{
    atomicAdd(sum, 1u);
}

__global__ void or_integer(unsigned *word, unsigned bits)
{
    atomicOr(word, bits);
}

__global__ void chase(volatile unsigned *links, unsigned steps)
{
    unsigned at = 0;
    while (steps--)
        at = links[at];
    links[1] = at;
}

__global__ void reread(unsigned *words, size_t count)
{
    unsigned all = ~0u;
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        all &= words[i];
    if (all == ~0u)
        words[0] = 0;
}

__global__ void use_lds(unsigned *result, unsigned stride)
{
    __shared__ unsigned shared[256 * 32];
    volatile unsigned *own = &shared[threadIdx.x * stride];
    for (int i = 0; i < 256; i++)
        *own += 1;
    *result = *own;
}

__global__ void delay(unsigned cycles)
{
    for (long long end = clock64() + cycles; clock64() < end;)
        continue;
}

__global__ void handshake(volatile unsigned *flags, volatile unsigned *control)
{
    flags[0] = flags[1] + 1;
    control[0] = 1;
    while (!control[1])
        continue;
    control[2] = flags[1];
}

static __device__ __noinline__ unsigned descend(unsigned depth)
{
    volatile unsigned frame[block];
    frame[depth % block] = depth;
    return depth ? descend(depth - 1) + frame[depth % block] : 0;
}

__global__ void recursion(unsigned *result, unsigned depth)
{
    *result = descend(depth);
}

__global__ void trap()
{
    __builtin_trap();
}

/* The encoding of `ds_append v0 gds`, which newer assemblers refuse for gfx90a. */
__global__ void use_gds()
{
    asm volatile(".long 0xd97d0000, 0" ::: "v0");
}

static unsigned blocks_for(size_t bytes)
{
    return bytes / sizeof(uint4) / block;
}

void launch_increment(unsigned *words, size_t bytes, hipStream_t stream)
{
    increment<<<blocks_for(bytes), block, 0, stream>>>(reinterpret_cast<uint4 *>(words));
}

void launch_increment_strided(unsigned *words, size_t bytes, unsigned workgroups)
{
    increment_strided<<<workgroups, block>>>(reinterpret_cast<uint4 *>(words),
                                             bytes / sizeof(uint4));
}

void launch_read(unsigned *words, size_t bytes)
{
    read_all<<<blocks_for(bytes), block>>>(reinterpret_cast<uint4 *>(words));
}

void launch_fill(unsigned *words, size_t bytes, unsigned value)
{
    fill<<<blocks_for(bytes), block>>>(reinterpret_cast<uint4 *>(words), value);
}

void launch_add(atomic_method method, double *sums, unsigned addresses, unsigned lanes)
{
    if (method == ADD_HARDWARE)
        add_hardware<<<lanes / block, block>>>(sums, addresses - 1);
    else
        add_cas<<<lanes / block, block>>>(sums, addresses - 1);
}

void launch_add_integer(unsigned *sum, unsigned lanes, hipStream_t stream)
{
    add_integer<<<lanes / block, block, 0, stream>>>(sum);
}

void launch_or_integer(unsigned *word, unsigned bits)
{
    or_integer<<<1, 1>>>(word, bits);
}

void launch_chase(unsigned *links, unsigned steps)
{
    chase<<<1, 1>>>(links, steps);
}

void launch_reread(unsigned *words, size_t bytes, unsigned workgroups)
{
    reread<<<workgroups, 1024>>>(words, bytes / sizeof *words);
}

void launch_lds(unsigned *result, unsigned stride)
{
    use_lds<<<110, 256>>>(result, stride);
}

void launch_delay(unsigned cycles, hipStream_t stream)
{
    delay<<<1, 64, 0, stream>>>(cycles);
}

static __global__ void print_nothing(unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        printf("%.0u", i / count);
}

void launch_empty_prints(unsigned count)
{
    print_nothing<<<1, 1>>>(count);
}

void launch_delay_in_waves(unsigned cycles, unsigned waves)
{
    delay<<<waves, 64>>>(cycles);
}

void launch_handshake(unsigned *flags, unsigned *control)
{
    handshake<<<1, 1>>>(flags, control);
}

void launch_recursion(unsigned *result, unsigned depth)
{
    recursion<<<1, 1>>>(result, depth);
}

void launch_trap(void)
{
    trap<<<1, 1>>>();
}

void launch_unsupported(void)
{
    use_gds<<<1, 1>>>();
}
