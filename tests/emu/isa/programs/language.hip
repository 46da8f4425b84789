// Calls, private memory, shuffles, LDS, atomics and variables, each against a plain host version.
#include "compare.h"

#include <hip/hip_cooperative_groups.h>

#include <algorithm>

#define CALLED BOTH __attribute__((noinline))

CALLED u32 fibonacci(u32 n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CALLED u32 collatz(u32 n)
{
    u32 steps = 0;
    for (n = n % 100 + 1; n != 1; steps++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    return steps;
}

BOTH u32 call_through_pointer(u32 a, u32 b)
{
    u32 (*volatile function)(u32) = a % 3 ? collatz : fibonacci;
    return function(b % 7);
}

struct __attribute__((packed)) Record {
    u8 tag;
    u64 wide;
    i16 narrow;
};

CALLED void fill(Record *records, u64 seed)
{
    for (unsigned i = 0; i < 9; i++)
        records[i] = {u8(seed >> i), seed * i, i16(seed >> 2 * i)};
}

BOTH u64 private_records(u64 a, u64 b, u64 c)
{
    Record records[9];
    fill(records, a);
    return records[b % 9].wide + records[c % 9].narrow + records[a % 9].tag;
}

BOTH u32 index_registers(u32 a, u32 b, u32 c)
{
    using Registers = u32 __attribute__((ext_vector_type(32)));
    Registers values;
    for (unsigned i = 0; i < 32; i++)
        values[i] = a * i ^ b;
    values[b % 32] = c;
    return values[c % 32] + values[a % 32];
}

static void calls_and_private_memory()
{
    EXACT(u32, fibonacci(a % 6));
    EXACT(u32, call_through_pointer(a, b));
    EXACT(u64, private_records(a, b, c));
    EXACT(u32, index_registers(a, b, c));
    UNIFORM(u32, index_registers(a, b, c));
    EXACT(u64, b ? a / b + c % b : 0);
    EXACT(i32, b && b != -1 ? a / b ^ c % b : 0);
}

template <class F> __global__ void each_lane(u64 *out, const u64 *in, F f)
{
    out[threadIdx.x] = f(in[threadIdx.x]);
}

// The host's version sees all the values v of the wave, and the lane's number i.
template <class Device, class Host> void across_lanes(const char *name, Device device, Host host)
{
    auto values = series<u64>(128, [](size_t) { return random_bits(); });
    OnDevice<u64> in(values), out(128);
    each_lane<<<1, 128>>>(out.data, in.data, device);
    report(name,
           out.read() == series<u64>(128, [&](size_t i) { return host(&values[i & 64], i % 64); }));
}

#define LANES(device, host)                                      \
    across_lanes(                                                \
        #device, [] __device__(u64 x) -> u64 { return device; }, \
        [](const u64 *v, unsigned i) -> u64 { return host; })
#define DPP(control, rows, banks, zero) \
    u32(__builtin_amdgcn_update_dpp(7, u32(x), control, rows, banks, zero))

static u64 odd_lanes(const u64 *values)
{
    u64 mask = 0;
    for (unsigned i = 0; i < 64; i++)
        mask |= values[i] % 2 << i;
    return mask;
}

static void shuffles()
{
    LANES(__shfl(x, int(x % 64)), v[v[i] % 64]);
    LANES(__shfl_up(x, 3), v[i < 3 ? i : i - 3]);
    LANES(__shfl_down(x, 5, 16), v[i % 16 + 5 < 16 ? i + 5 : i]);
    LANES(__shfl_xor(x, 33), v[i ^ 33]);
    LANES(__ballot(x % 2), odd_lanes(v));
    LANES(x % 2 ? __ballot(1) : 0, v[i] % 2 * odd_lanes(v));
    LANES(__any(x % 2) + 2 * __all(x % 2), 1);
    LANES(__lane_id(), i);
    LANES(u32(__builtin_amdgcn_readlane(u32(x), 41)), u32(v[41]));
    LANES(u32(__builtin_amdgcn_ds_permute(4 * (__lane_id() + 9), u32(x))), u32(v[(i - 9) % 64]));
    LANES(u32(__builtin_amdgcn_ds_swizzle(u32(x), 0x801b)), u32(v[i ^ 3]));
    LANES(u32(__builtin_amdgcn_ds_swizzle(u32(x), 0x403c)), u32(v[((i & 60) | 1) ^ 16]));
    LANES(DPP(0xb1, 15, 15, false), u32(v[i ^ 1]));
    LANES(DPP(0x102, 15, 15, false), i % 16 < 14 ? u32(v[i + 2]) : 7);
    LANES(DPP(0x113, 15, 15, true), i % 16 >= 3 ? u32(v[i - 3]) : 0);
    LANES(DPP(0x121, 5, 15, false), i & 16 ? 7 : u32(v[(i & 48) + (i + 15) % 16]));
    LANES(DPP(0x130, 15, 15, false), i < 63 ? u32(v[i + 1]) : 7);
    LANES(DPP(0x13c, 15, 12, false), i % 16 < 8 ? 7 : u32(v[i - 1]));
    LANES(DPP(0x140, 15, 15, false), u32(v[(i & 48) + 15 - i % 16]));
    LANES(DPP(0x142, 10, 15, false), i & 16 ? u32(v[(i & 32) + 15]) : 7);
    LANES(DPP(0x143, 12, 15, false), i & 32 ? u32(v[31]) : 7);
}

// Given its pointer through a call, a function has only flat instructions to use.
template <class T, class F>
__device__ __attribute__((noinline)) void through_flat(F f, T *cell, T x)
{
    f(cell, x);
}

template <class T, class F> __global__ void update(T *cells, const T *in, F f)
{
    __shared__ T shared[8];
    unsigned i = threadIdx.x;
    if (i < 8)
        shared[i] = cells[8 + i];
    __syncthreads();
    f(&cells[i % 4], in[i]);
    f(&shared[i % 4], in[i]);
    through_flat(f, &cells[4 + i % 4], in[i]);
    through_flat(f, &shared[4 + i % 4], in[i]);
    __syncthreads();
    if (i < 8)
        cells[8 + i] = shared[i];
}

// The operations and values are such that their order does not matter.
template <class T, class Device, class Host> void atomic(const char *name, Device device, Host host)
{
    auto values = series<T>(200, [](size_t) { return T(i32(random_bits() % 2000) - 900); });
    std::vector<T> expected(16, 5);
    OnDevice<T> in(values), cells(expected);
    update<<<1, 200>>>(cells.data, in.data, device);
    for (unsigned cell = 0; cell < 16; cell++)
        for (unsigned i = cell % 4; i < 200; i += 4)
            expected[cell] = host(expected[cell], values[i]);
    report(name, cells.read() == expected);
}

#define ATOMIC(T, device, host)                                \
    atomic<T>(                                                 \
        #T " " #device, [] __device__(T * p, T x) { device; }, \
        [](T old, T x) -> T { return host; })
#define FETCH(op) __hip_atomic_fetch_##op(p, x, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)

template <class T> __device__ void multiply(T *cell, T factor)
{
    T seen = 0;
    while (!__atomic_compare_exchange_n(cell, &seen, T(seen * factor), false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED))
        continue;
}

template <class Signed, class T = std::make_unsigned_t<Signed>> void integer_atomics()
{
    ATOMIC(T, FETCH(add), old + x);
    ATOMIC(T, __atomic_fetch_sub(p, x, __ATOMIC_RELAXED), old - x);
    ATOMIC(T, FETCH(min), std::min(old, x));
    ATOMIC(T, FETCH(max), std::max(old, x));
    ATOMIC(Signed, FETCH(min), std::min(old, x));
    ATOMIC(Signed, FETCH(max), std::max(old, x));
    ATOMIC(T, (x |= 1, FETCH(and)), old & (x | 1));
    ATOMIC(T, (x &= 0x32, FETCH(or)), old | (x & 0x32));
    ATOMIC(T, FETCH(xor), old ^ x);
    ATOMIC(T, __atomic_exchange_n(p, 9, __ATOMIC_RELAXED), 9);
    ATOMIC(T, multiply(p, x | 1), old * (x | 1));
}

static void atomics()
{
    integer_atomics<i32>();
    integer_atomics<i64>();
    ATOMIC(u32, atomicInc(p, 12), old >= 12 ? 0 : old + 1);
    ATOMIC(u32, atomicDec(p, 12), old ? old - 1 : 12);
    ATOMIC(f32, atomicAdd(p, x), old + x);
    ATOMIC(f64, atomicAdd(p, x), old + x);
    ATOMIC(f64, unsafeAtomicAdd(p, x), old + x);
}

template <class T> __global__ void transpose(T *out, const T *in)
{
    extern __shared__ __attribute__((aligned(16))) char room[];
    T *tile = reinterpret_cast<T *>(room);
    unsigned x = threadIdx.x, y = threadIdx.y;
    for (unsigned part = 0; part < 2; part++)
        tile[part * 320 + y * 17 + x] = in[part * 256 + y * 16 + x];
    __syncthreads();
    for (unsigned part = 0; part < 2; part++)
        out[part * 256 + y * 16 + x] = tile[part * 320 + x * 17 + y];
}

template <class T> void through_lds(const char *name)
{
    auto values = series<T>(512, [](size_t) {
        return as<T>(ulong2{random_bits(), random_bits()});
    });
    OnDevice<T> in(values), out(512);
    transpose<<<1, dim3(16, 16), 640 * sizeof(T)>>>(out.data, in.data);
    report(name, out.read() == series<T>(512, [&](size_t i) {
                     return values[(i & 256) + i % 16 * 16 + i / 16 % 16];
                 }));
}

__constant__ u32 weights[4];
__device__ u32 offset = 100;
__device__ u32 total;

__global__ void weigh()
{
    atomicAdd(&total, weights[threadIdx.x % 4] * weights[blockIdx.x] + offset);
}

static void variables()
{
    u32 values[] = {1, 2, 3, 4}, sum = 0;
    MUST(hipMemcpyToSymbol(HIP_SYMBOL(weights), values, sizeof values));
    weigh<<<4, 8>>>();
    MUST(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(total), sizeof sum));
    report("variables", sum == 2 * 10 * 10 + 32 * 100);
}

__managed__ u32 managed = 5;

__global__ void add_to_managed()
{
    atomicAdd(&managed, 2);
}

__global__ void rotate(u32 *values)
{
    cooperative_groups::grid_group grid = cooperative_groups::this_grid();
    for (unsigned round = 0; round < 3; round++) {
        u32 next = values[(grid.thread_rank() + 1000) % grid.size()];
        grid.sync();
        values[grid.thread_rank()] = next;
        grid.sync();
    }
}

static void across_the_grid()
{
    add_to_managed<<<2, 64>>>();
    MUST(hipDeviceSynchronize());
    report("managed variable", managed == 261);
    for (unsigned groups : {40, 9}) {
        OnDevice<u32> values(series<u32>(128 * groups, [](size_t i) { return i; }));
        void *arguments[] = {&values.data};
        MUST(hipLaunchCooperativeKernel(rotate, dim3(groups), dim3(128), arguments, 0, nullptr));
        MUST(hipDeviceSynchronize());
        report("grid barrier", values.read() == series<u32>(values.count, [&](size_t i) {
                                   return (i + 3000) % values.count;
                               }));
    }
}

int main()
{
    calls_and_private_memory();
    shuffles();
    atomics();
    through_lds<u8>("LDS, 1 byte");
    through_lds<i16>("LDS, 2 bytes");
    through_lds<u32>("LDS, 4 bytes");
    through_lds<u64>("LDS, 8 bytes");
    through_lds<uint3>("LDS, 12 bytes");
    through_lds<uint4>("LDS, 16 bytes");
    variables();
    across_the_grid();
}
