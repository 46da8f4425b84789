// Programs for `umx try`. A comment that starts with "site:" marks a line for --site.
#include "trace/programs/scenario.h"

#include <unistd.h>

enum { COUNT = 1 << 16, BYTES = COUNT * sizeof(int) };

__global__ void raise_all(int *values)
{
    values[blockIdx.x * 256 + threadIdx.x]++;
}

__global__ void add_up(double *total)
{
    unsafeAtomicAdd(total, 1.0);
}

static void raise(int *values, int times, hipStream_t stream = nullptr)
{
    for (int i = 0; i < times; i++)
        raise_all<<<COUNT / 256, 256, 0, stream>>>(values);
}

static long sum_of(const int *values)
{
    long sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += values[i];
    return sum;
}

__attribute__((noinline)) static int *managed_array()
{
    int *values;
    OK(hipMallocManaged(&values, BYTES)); // site: wrapper
    memset(values, 0, BYTES);
    return values;
}

// Kernels use one array again and again, and the CPU and the GPU take turns on the other.
SCENARIO(two_arrays)
{
    int *reused = managed_array(); // site: reused
    int *shared = managed_array(); // site: shared
    raise(reused, 60);
    for (int step = 0; step < 8; step++) {
        raise(shared, 1);
        SYNC();
        shared[0] = 0;
    }
    printf("%ld %ld\n", sum_of(reused), sum_of(shared));
    OK(hipFree(reused));
    OK(hipFree(shared));
}

// Every common way to fill, copy and free device memory.
SCENARIO(copies)
{
    std::vector<int> host(COUNT, 1);
    int *first, *second;
    hipStream_t stream;
    OK(hipStreamCreate(&stream));
    OK(hipMalloc(&first, BYTES));
    OK(hipExtMallocWithFlags((void **)&second, BYTES, hipDeviceMallocDefault));
    OK(hipMemset(first, 0, BYTES));
    OK(hipMemcpy(first + 8, host.data(), 64, hipMemcpyHostToDevice));
    OK(hipMemsetD32(first + 100, 7, 10));
    OK(hipMemcpyHtoD(first + 200, host.data(), 64));
    raise(first, 1);
    OK(hipMemcpyDtoD(second, first, BYTES));
    SYNC();
    raise(second, 1, stream);
    OK(hipMemcpyAsync(host.data(), second, BYTES, hipMemcpyDeviceToHost, stream));
    OK(hipStreamSynchronize(stream));
    printf("%ld\n", sum_of(host.data()));
    OK(hipFree(first));
    OK(hipFree(second));
}

// It grows, and is registered, which no other kind would allow.
SCENARIO(from_malloc)
{
    int *values = (int *)calloc(COUNT, sizeof(int)), *alias; // site: calloc
    OK(hipHostRegister(values, BYTES, hipHostRegisterDefault));
    OK(hipHostGetDevicePointer((void **)&alias, values, 0));
    raise(alias, 3);
    SYNC();
    OK(hipHostUnregister(values));
    values = (int *)realloc(values, 2 * BYTES);
    printf("%ld\n", sum_of(values));
    free(values);
}

SCENARIO(lost_sum)
{
    double *total;
    OK(hipMallocManaged(&total, sizeof *total));
    *total = 0;
    add_up<<<1, 256>>>(total);
    SYNC();
    printf("%g\n", *total);
    OK(hipFree(total));
}

// Each run prints another process id, and a number that differs in its last digits.
SCENARIO(noisy)
{
    int *values = managed_array();
    raise(values, 1);
    SYNC();
    printf("process %d\nsum %ld\nmean 1.%012d\n", getpid(), sum_of(values), getpid());
    if (FILE *file = getenv("RESULT") ? fopen(getenv("RESULT"), "w") : nullptr) {
        fprintf(file, "%ld\n", sum_of(values));
        fclose(file);
    }
    OK(hipFree(values));
}

SCENARIO(pitched)
{
    int *values;
    size_t pitch;
    OK(hipMallocPitch((void **)&values, &pitch, BYTES, 1));
    raise(values, 1);
    SYNC();
    OK(hipFree(values));
}

// With XNACK off, the GPU faults on the first of these, and never reaches the second.
SCENARIO(two_from_malloc)
{
    std::vector<int> first(COUNT, 1);
    int *second = new int[COUNT]();
    raise(first.data(), 1);
    raise(second, 1);
    SYNC();
    printf("%ld %ld\n", sum_of(first.data()), sum_of(second));
    delete[] second;
}

// Nearly all of its time goes into copies.
SCENARIO(round_trips)
{
    int *host, *values;
    OK(hipHostMalloc(&host, 64 * BYTES));
    OK(hipMalloc(&values, 64 * BYTES));
    memset(host, 0, 64 * BYTES);
    OK(hipMemcpy(values, host, 64 * BYTES, hipMemcpyHostToDevice));
    raise(values, 1);
    OK(hipMemcpy(host, values, 64 * BYTES, hipMemcpyDeviceToHost));
    printf("%ld\n", sum_of(host));
    OK(hipFree(values));
    OK(hipHostFree(host));
}

SCENARIO(freed_wrongly)
{
    int *values;
    OK(hipMalloc(&values, BYTES));
    raise(values, 1);
    SYNC();
    (void)hipHostFree(values);
}

SCENARIO(filled_too_far)
{
    int *values;
    OK(hipMalloc(&values, BYTES));
    printf("%d\n", hipMemset(values, 0, 64 * BYTES));
    raise(values, 1);
    SYNC();
    OK(hipFree(values));
}

SCENARIO(filled_in_graph)
{
    int *values;
    hipStream_t stream;
    hipGraph_t graph;
    OK(hipMalloc(&values, BYTES));
    OK(hipStreamCreate(&stream));
    raise(values, 1);
    SYNC();
    OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
    OK(hipMemsetAsync(values, 0, BYTES, stream));
    OK(hipStreamEndCapture(stream, &graph));
    OK(hipFree(values));
}

SCENARIO(no_exit)
{
    raise(managed_array(), 1);
    SYNC();
    _exit(0);
}
