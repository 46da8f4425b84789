#include "scenario.h"

enum { INTS = 65536, BYTES = INTS * sizeof(int), STEPS = 8 };

__global__ void bump(int *v)
{
    v[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}
__global__ void bump_through(int **slot)
{
    (*slot)[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

__global__ void bump_unless_zero(int *v)
{
    int &own = v[blockIdx.x * blockDim.x + threadIdx.x];
    if (own)
        own += 1;
}

static void on_gpu(int *v)
{
    bump<<<INTS / 256, 256>>>(v);
    SYNC();
}

static void on_cpu(volatile int *v)
{
    for (int i = 0; i < INTS; i += 256)
        v[i] += 1;
}

template <class Step> static void repeat(int steps, size_t bytes, Step step)
{
    int *v;
    OK(hipMallocManaged(&v, bytes)); // site: sweeps ping_pong prefetched_one_way
    memset(v, 0, bytes);
    for (int i = 0; i < steps; i++)
        step(v, i);
    on_cpu(v);
    OK(hipFree(v));
}

SCENARIO(sweeps)
{
    repeat(STEPS, BYTES, [](int *v, int) { on_gpu(v); });
}
SCENARIO(two_sweeps)
{
    repeat(2, BYTES, [](int *v, int) { on_gpu(v), on_cpu(v); });
}
SCENARIO(ping_pong)
{
    repeat(STEPS, BYTES, [](int *v, int) { on_gpu(v), on_cpu(v); });
}

SCENARIO(each_part_once)
{
    repeat(STEPS, STEPS * BYTES, [](int *v, int i) {
        OK(hipMemPrefetchAsync(v + i * INTS, BYTES, 0, 0));
        on_gpu(v + i * INTS), on_cpu(v + i * INTS);
    });
}

SCENARIO(in_place_after_a_visit)
{
    enum { PARTS = 32 };
    repeat(STEPS, PARTS * BYTES, [](int *v, int i) {
        if (i == 0) {
            OK(hipMemPrefetchAsync(v, PARTS * BYTES, 0, 0));
            OK(hipMemPrefetchAsync(v, PARTS * BYTES, hipCpuDeviceId, 0));
        }
        on_gpu(v + PARTS / 2 * INTS), on_cpu(v + PARTS / 2 * INTS);
    });
}

SCENARIO(zeros_read_after_a_visit)
{
    enum { PARTS = 32 };
    repeat(STEPS, PARTS * BYTES, [](int *v, int i) {
        if (i == 0) {
            OK(hipMemPrefetchAsync(v, PARTS * BYTES, 0, 0));
            OK(hipMemPrefetchAsync(v, PARTS * BYTES, hipCpuDeviceId, 0));
        }
        int *part = v + PARTS / 2 * INTS;
        bump_unless_zero<<<INTS / 256, 256>>>(part);
        SYNC();
        for (int j = 0; j < INTS; j += 256)
            (void)static_cast<volatile int *>(part)[j];
    });
}

SCENARIO(each_part_in_place)
{
    repeat(STEPS, STEPS * BYTES, [](int *v, int i) { on_gpu(v + i * INTS); });
}

SCENARIO(small_rows_in_place)
{
    repeat(64, BYTES, [](int *v, int i) {
        bump<<<1, 64>>>(v + i * 64);
        SYNC();
    });
}

SCENARIO(prefetched)
{
    repeat(STEPS, BYTES, [](int *v, int i) {
        if (i == 0)
            OK(hipMemPrefetchAsync(v, BYTES, 0, 0));
        on_gpu(v);
    });
}

SCENARIO(prefetched_both_ways)
{
    repeat(STEPS, BYTES, [](int *v, int) {
        OK(hipMemPrefetchAsync(v, BYTES, 0, 0));
        on_gpu(v);
        OK(hipMemPrefetchAsync(v, BYTES, hipCpuDeviceId, 0));
        SYNC();
        on_cpu(v);
    });
}

SCENARIO(prefetched_in_stream)
{
    repeat(2 * STEPS, BYTES, [](int *v, int) {
        OK(hipMemPrefetchAsync(v, BYTES, 0, 0));
        bump<<<INTS / 256, 256>>>(v);
        OK(hipMemPrefetchAsync(v, BYTES, hipCpuDeviceId, 0));
        SYNC();
        on_cpu(v);
    });
}

SCENARIO(prefetched_one_way)
{
    repeat(STEPS, BYTES, [](int *v, int) {
        OK(hipMemPrefetchAsync(v, BYTES, 0, 0));
        on_gpu(v), on_cpu(v);
    });
}

SCENARIO(kept_on_host)
{
    repeat(STEPS, BYTES, [](int *v, int) {
        OK(hipMemAdvise(v, BYTES, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
        on_gpu(v), on_cpu(v);
    });
}

SCENARIO(counter)
{
    int *v;
    OK(hipMallocManaged(&v, sizeof *v));
    for (int i = 0; i < STEPS; i++)
        bump<<<1, 1>>>(v);
    OK(hipFree(v));
}

SCENARIO(sweeps_through_buffer)
{
    int *v, **slot;
    OK(hipMallocManaged(&v, BYTES)); // site: sweeps_through_buffer
    OK(hipMallocManaged(&slot, sizeof v));
    *slot = v;
    for (int i = 0; i < STEPS; i++)
        bump_through<<<INTS / 256, 256>>>(slot);
    OK(hipFree(v));
    OK(hipFree(slot));
}

SCENARIO(pinned_sweeps)
{
    int *v;
    OK(hipHostMalloc(&v, BYTES));
    for (int i = 0; i < STEPS; i++)
        on_gpu(v), on_cpu(v);
    OK(hipHostFree(v));
}

// So large that malloc maps it, whatever its threshold has become.
SCENARIO(system_ping_pong)
{
    int *v = (int *)calloc(40, MIB); // site: system_ping_pong
    for (int i = 0; i < STEPS; i++)
        on_gpu(v + 4 * MIB), on_cpu(v + 4 * MIB);
    free(v);
}

static void copy_each_step(size_t bytes)
{
    std::vector<int> host(10 * MIB);
    int *v;
    OK(hipMalloc(&v, bytes));
    for (int i = 0; i < STEPS; i++) {
        on_cpu(host.data());
        OK(hipMemcpy(v, host.data(), bytes, hipMemcpyHostToDevice));
        on_gpu(v), on_gpu(v);
        OK(hipMemcpy(host.data(), v, bytes, hipMemcpyDeviceToHost));
    }
    OK(hipFree(v));
}

SCENARIO(small_copies)
{
    copy_each_step(BYTES);
}
SCENARIO(large_copies)
{
    copy_each_step(16 * MIB);
}

static int static_data[4 * INTS];

SCENARIO(static_ping_pong)
{
    for (int i = 0; i < STEPS; i++)
        on_gpu(static_data + INTS), on_cpu(static_data + INTS);
}

// The stack and static data count as one allocation, of which only the stack meets a kernel.
SCENARIO(static_copies)
{
    int on_stack[64] = {}, *v;
    bump<<<1, 64>>>(on_stack);
    OK(hipMalloc(&v, BYTES));
    for (int i = 0; i < STEPS; i++) {
        on_cpu(static_data + INTS);
        OK(hipMemcpy(v, static_data + INTS, BYTES, hipMemcpyHostToDevice));
        on_gpu(v);
        OK(hipMemcpy(static_data + INTS, v, BYTES, hipMemcpyDeviceToHost));
    }
    OK(hipFree(v));
}

SCENARIO(graph)
{
    int *v;
    hipStream_t stream;
    hipGraph_t captured;
    hipGraphExec_t graph;
    OK(hipMallocManaged(&v, BYTES)); // site: graph
    OK(hipStreamCreate(&stream));
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    bump<<<INTS / 256, 256, 0, stream>>>(v);
    OK(hipStreamEndCapture(stream, &captured));
    OK(hipGraphInstantiate(&graph, captured, nullptr, nullptr, 0));
    for (int i = 0; i < STEPS; i++)
        OK(hipGraphLaunch(graph, stream));
    OK(hipStreamSynchronize(stream));
    OK(hipFree(v));
}

SCENARIO(pitched)
{
    static char host[100 * 10];
    void *rows;
    size_t pitch;
    hipPitchedPtr box;
    hipExtent extent = make_hipExtent(100, 5, 2);
    OK(hipMallocPitch(&rows, &pitch, 100, 10));
    OK(hipMalloc3D(&box, extent));
    OK(hipMemcpy2D(rows, pitch, host, 100, 100, 10, hipMemcpyHostToDevice));
    OK(hipMemcpy2DAsync(host, 100, rows, pitch, 100, 3, hipMemcpyDeviceToHost, 0));
    hipMemcpy3DParms copy = {};
    copy.srcPtr = make_hipPitchedPtr(host, 100, 100, 5);
    copy.dstPtr = box;
    copy.extent = extent;
    copy.kind = hipMemcpyHostToDevice;
    OK(hipMemcpy3D(&copy));
    OK(hipMemset3D(box, 0, extent));
    OK(hipMemsetD32((hipDeviceptr_t)rows, 7, 5));
    OK(hipMemcpyDtoH(host, (hipDeviceptr_t)rows, 20));
    printf("%zu %zu %d\n", pitch, box.pitch, host[16]);
    OK(hipFree(rows));
    OK(hipFree(box.ptr));
}
