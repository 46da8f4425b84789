#include "workloads.h"

#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>

static void need(hipError_t status)
{
    if (status != hipSuccess) {
        fprintf(stderr, "%s\n", hipGetErrorName(status));
        exit(2);
    }
}

/** Zeroed memory, which lasts as long as the program. All work uses the same, one after another. */
static double *block(memory kind, int which = 0)
{
    const size_t bytes = size_t{128} << 20;
    static void *blocks[PINNED + 1][4];
    void **kept = &blocks[kind][which];
    if (!*kept)
        need(kind == DEVICE ? hipMalloc(kept, bytes)
                            : hipHostMalloc(kept, bytes / 4, hipHostMallocNonCoherent));
    return static_cast<double *>(*kept);
}

template <typename Work> static double between_events(Work work)
{
    hipEvent_t start, stop;
    float ms;
    need(hipEventCreate(&start));
    need(hipEventCreate(&stop));
    need(hipEventRecord(start));
    work();
    need(hipGetLastError());
    need(hipEventRecord(stop));
    need(hipEventSynchronize(stop));
    need(hipEventElapsedTime(&ms, start, stop));
    need(hipEventDestroy(start));
    need(hipEventDestroy(stop));
    return ms / 1e3;
}

template <typename Work> static double by_host_clock(Work work)
{
    need(hipDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    work();
    need(hipDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

static stopwatch in_use;

void use_stopwatch(stopwatch chosen)
{
    in_use = chosen;
}

template <typename Work> static double timed(Work work)
{
    if (in_use == HOST_CLOCK)
        return by_host_clock(work);
    double seconds = between_events(work);
    return in_use == WORK_ALONE ? seconds - between_events([] {}) : seconds;
}

double time_copy(memory to, memory from, size_t bytes)
{
    void *target = block(to), *source = block(from, to == from);
    auto copy = [&](size_t some) { need(hipMemcpyAsync(target, source, some, hipMemcpyDefault)); };
    copy(4096); /* The first loads the runtime's own kernels. */
    return timed([&] { copy(bytes); });
}

/* A benchmark that repeats has freed a block of this size before. That raises glibc's threshold, so
 * the next comes from the heap unless it has 32 MiB or more. */
static void *allocated_again(size_t bytes)
{
    void *volatile first = malloc(bytes);
    free(first);
    void *again = malloc(bytes);
    need(again ? hipSuccess : hipErrorOutOfMemory);
    return again;
}

double time_pageable_copy(size_t bytes, int to_host)
{
    void *device = block(DEVICE), *host = allocated_again(bytes);
    void *target = to_host ? host : device, *source = to_host ? device : host;
    double seconds = 0;
    for (int turn = 0; turn < 2; turn++) {
        memset(host, 1, bytes);
        seconds = timed([&] { need(hipMemcpyAsync(target, source, bytes, hipMemcpyDefault)); });
    }
    free(host);
    need(hipMemset(device, 0, bytes));
    return seconds;
}

double time_prefetch(size_t bytes, int to_host)
{
    void *managed;
    need(hipMallocManaged(&managed, bytes));
    double seconds = timed([&] { need(hipMemPrefetchAsync(managed, bytes, 0)); });
    if (to_host)
        seconds = timed([&] { need(hipMemPrefetchAsync(managed, bytes, hipCpuDeviceId)); });
    need(hipFree(managed));
    return seconds;
}

static __device__ size_t item()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

template <sweep kind> __global__ void sweep_over(double *a, double *b, double *c, double *d)
{
    size_t i = item();
    if (kind == WRITE)
        a[i] = 0;
    if (kind == READ && a[i] == -1)
        a[i] = 0;
    if (kind == SCALE)
        a[i] = 3 * b[i];
    if (kind == TRIAD)
        a[i] = 3 * b[i] + c[i];
    if (kind == LONG_TRIAD)
        a[i] = d[i] * b[i] + c[i];
    if (kind == THREE_POINTS)
        a[i] = b[i] + b[i + 1] + b[i + 2];
    if (kind == FIVE_POINTS)
        a[i] = b[i] + b[i + 1] + b[i + 2] + b[i + 3] + b[i + 4];
    if (kind == UPDATE) {
        d[i] = b[i] - c[i];
        a[i] += 3 * d[i];
    }
}

double time_sweep(sweep kind, memory where, size_t count, unsigned workgroup, int two_per_unit)
{
    static const decltype(&sweep_over<WRITE>) kernels[] = {
        sweep_over<WRITE>,       sweep_over<READ>,       sweep_over<SCALE>,
        sweep_over<TRIAD>,       sweep_over<LONG_TRIAD>, sweep_over<THREE_POINTS>,
        sweep_over<FIVE_POINTS>, sweep_over<UPDATE>};
    double *a = block(where), *b = block(DEVICE, 1), *c = block(DEVICE, 2), *d = block(DEVICE, 3);
    size_t lds = two_per_unit ? 32 << 10 : 0;
    sweep_over<READ><<<1, 1>>>(b, b, c, d); /* The first launch copies the kernels to the GPU. */
    return timed([&] { kernels[kind]<<<count / workgroup, workgroup, lds>>>(a, b, c, d); });
}

/** Memory of a peer, to which GPU 0 has access. */
static double *block_of(int peer)
{
    static double *blocks[8];
    if (!blocks[peer]) {
        need(hipDeviceEnablePeerAccess(peer, 0));
        need(hipSetDevice(peer));
        need(hipMalloc(&blocks[peer], 32 << 20));
        need(hipSetDevice(0));
    }
    return blocks[peer];
}

static double time_write(double *to, size_t bytes)
{
    double *own = block(DEVICE);
    sweep_over<READ><<<1, 1>>>(own, own, own, own);
    return timed([&] { sweep_over<WRITE><<<bytes / 8 / 256, 256>>>(to, own, own, own); });
}

double time_between(between work, int peer, size_t bytes)
{
    double *own = block(DEVICE), *managed;
    auto copy = [&](size_t some) {
        need(hipMemcpyAsync(block_of(peer), own, some, hipMemcpyDefault));
    };
    if (work == PEER_WRITE)
        return time_write(block_of(peer), bytes);
    if (work == PEER_COPY) {
        copy(4096);
        return timed([&] { copy(bytes); });
    }
    need(hipMallocManaged(&managed, bytes));
    need(hipSetDevice(peer));
    need(hipMemPrefetchAsync(managed, bytes, peer));
    need(hipDeviceSynchronize());
    need(hipSetDevice(0));
    double seconds = work == PEER_FAULT
                         ? time_write(managed, bytes)
                         : timed([&] { need(hipMemPrefetchAsync(managed, bytes, 0)); });
    need(hipFree(managed));
    return seconds;
}

__global__ void norm(const double *values, size_t count, double *sums)
{
    __shared__ double partial[512];
    double own = 0;
    for (size_t i = item(); i < count; i += gridDim.x * blockDim.x)
        own += values[i] * values[i];
    for (unsigned half = 256; half; half /= 2) {
        partial[threadIdx.x] = own;
        __syncthreads();
        own += threadIdx.x < half ? partial[threadIdx.x + half] : 0;
        __syncthreads();
    }
    if (!threadIdx.x)
        sums[blockIdx.x] = own;
}

double time_norm(size_t count)
{
    double *values = block(DEVICE), *sums = block(DEVICE, 1);
    return timed([&] { norm<<<256, 512>>>(values, count, sums); });
}

__global__ void five_points(double *out, const double *in, long row)
{
    const double *at = in + row + item();
    out[item()] = at[-row] + at[-1] - 4 * at[0] + at[1] + at[row];
}

double time_plane(size_t rows)
{
    double *out = block(DEVICE), *in = block(DEVICE, 1);
    return timed([&] { five_points<<<rows * 4096 / 256, 256>>>(out, in, 4096); });
}

template <int rows>
__global__ void __launch_bounds__(256)
    seven_points(double *__restrict__ out, const double *__restrict__ in, long row)
{
    long plane = row * row, first = item() + blockIdx.y * rows * row + blockIdx.z * plane;
    for (int n = 0; n < rows; n++) {
        const double *at = in + plane + first + n * row;
        out[first + n * row] =
            at[-plane] + at[-row] + at[-1] - 6 * at[0] + at[1] + at[row] + at[plane];
    }
}

double time_volume(unsigned side, size_t planes, unsigned rows)
{
    double *out = block(DEVICE), *in = block(DEVICE, 1);
    auto kernel = rows == 1 ? seven_points<1> : seven_points<8>;
    return timed([&] { kernel<<<dim3(side / 256, side / rows, planes), 256>>>(out, in, side); });
}

template <typename Number> __global__ void multiply_and_add(Number *values, unsigned rounds)
{
    Number x = values[item()], sum = x;
    for (unsigned round = 0; round < rounds; round++) {
#pragma unroll
        for (int i = 0; i < 128; i++)
            sum = sum * x + x;
    }
    values[item()] = sum;
}

double time_arithmetic(int doubles, size_t operations)
{
    const size_t items = 1 << 17, rounds = operations / (items * 128 * 2);
    double *values = block(DEVICE);
    return timed([&] {
        if (doubles)
            multiply_and_add<<<items / 256, 256>>>(values, rounds);
        else
            multiply_and_add<<<items / 256, 256>>>(reinterpret_cast<float *>(values), rounds);
    });
}

/* The links all hold 0, which the compiler cannot know. */
__global__ void chase(size_t *links, size_t count, size_t steps)
{
    size_t at = threadIdx.x;
    while (steps--)
        at = (at + links[at * 8] + 4099) & (count - 1);
    links[at * 8] = 0;
}

double time_chase(size_t bytes, size_t steps)
{
    size_t *links = reinterpret_cast<size_t *>(block(DEVICE));
    return timed([&] { chase<<<1, 1>>>(links, bytes / 64, steps); });
}

__global__ void reread(double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < 16; i++)
        sum += values[((blockIdx.x * 16 + i) * 256 + threadIdx.x) & (count - 1)];
    if (sum == -1)
        values[0] = sum;
}

double time_rereading(size_t bytes, size_t total)
{
    double *values = block(DEVICE);
    return timed([&] { reread<<<total / (16 * 256 * 8), 256>>>(values, bytes / 8); });
}
