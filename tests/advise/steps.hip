/* The program round the adviser's printed calls. cases.inc, which the test writes, has a function
 * for each case. Usage: steps CASE...; it prints each one's wrong values and seconds of GPU time.
 */
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <malloc.h>

#define CHECK(call)                                      \
    do {                                                 \
        if ((call) != hipSuccess) {                      \
            std::fprintf(stderr, "failed: %s\n", #call); \
            std::exit(1);                                \
        }                                                \
    } while (0)

enum { READ = 1, WRITE = 2, ATOMIC = 4 };

__device__ unsigned gpu_wrong;

__global__ void pass(float4 *data, size_t count, int use, float expected)
{
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i >= count)
        return;
    if (use & READ) {
        float4 seen = data[i];
        if (seen.x != expected || seen.y + seen.z + seen.w != 0)
            gpu_wrong = 1;
    }
    if (use & ATOMIC)
        atomicAdd(reinterpret_cast<float *>(data + i), 1.0f);
    else if (use & WRITE)
        data[i] = make_float4(expected + 1, 0, 0, 0);
}

/* Every write adds 1 to each element that it touches, and every read checks for the latest. */
struct trial {
    size_t touched;
    int cpu, gpu, passes;
    float value = 0;
    unsigned wrong = 0;
    hipEvent_t start, end;
    float event_milliseconds; /* What two events show with nothing between them. */

    void fill(void *host, size_t bytes)
    {
        std::fill_n(static_cast<float *>(host), bytes / sizeof(float), 0.0f);
        CHECK(hipEventCreate(&start));
        CHECK(hipEventCreate(&end));
        CHECK(hipEventRecord(end, 0));
        CHECK(hipEventRecord(start, 0));
        CHECK(hipEventSynchronize(start));
        CHECK(hipEventElapsedTime(&event_milliseconds, end, start));
    }

    void cpu_pass(void *host, int use)
    {
        float *data = static_cast<float *>(host);
        for (size_t i = 0; i < touched / sizeof(float) && use; i += 4) {
            wrong += (use & READ) && data[i] != value;
            if (use & WRITE)
                data[i] = value + 1;
        }
        value += (use & WRITE) != 0;
    }

    void gpu_passes(void *device)
    {
        size_t count = touched / sizeof(float4);
        for (int i = 0; i < passes; i++, value += (gpu & WRITE) != 0)
            pass<<<(count + 255) / 256, 256>>>(static_cast<float4 *>(device), count, gpu, value);
        CHECK(hipGetLastError());
    }

    void finish(void *host)
    {
        float milliseconds;
        unsigned on_gpu, zero = 0;
        if (gpu & WRITE)
            cpu_pass(host, cpu & READ);
        CHECK(hipEventRecord(end, 0));
        CHECK(hipEventSynchronize(end));
        CHECK(hipEventElapsedTime(&milliseconds, start, end));
        CHECK(hipMemcpyFromSymbol(&on_gpu, HIP_SYMBOL(gpu_wrong), sizeof on_gpu));
        CHECK(hipMemcpyToSymbol(HIP_SYMBOL(gpu_wrong), &zero, sizeof zero));
        std::printf("%u %g\n", wrong + on_gpu, (milliseconds - event_milliseconds) / 1e3);
    }
};

#include "cases.inc"

int main(int argc, char **argv)
{
    mallopt(M_MMAP_THRESHOLD, 131072);
    /* The first launch sets up the queue, which is no part of a case. */
    pass<<<1, 1>>>(nullptr, 0, 0, 0);
    CHECK(hipDeviceSynchronize());
    for (int i = 1; i < argc; i++)
        cases[std::atoi(argv[i])]();
}
