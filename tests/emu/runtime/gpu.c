#include "gpu.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

static hipEvent_t started, stopped;

void start_gpu_without_timer(bool xnack)
{
    mallopt(M_MMAP_THRESHOLD, 128 * KIB);
    setenv("HSA_XNACK", xnack ? "1" : "0", 1);
    HIP(hipInit(0));
    void *block = allocate(PINNED, PAGE);
    increment_and_wait(block, PAGE);
    HIP(hipHostFree(block));
}

void create_timer(void)
{
    HIP(hipEventCreate(&started));
    HIP(hipEventCreate(&stopped));
}

void start_gpu(bool xnack)
{
    start_gpu_without_timer(xnack);
    create_timer();
}

static void *allocate_managed(size_t bytes)
{
    char *block;
    HIP(hipMallocManaged((void **)&block, bytes + GRANULE, hipMemAttachGlobal));
    return block + -(uintptr_t)block % GRANULE;
}

void *allocate(enum kind kind, size_t bytes)
{
    void *block;
    if (kind == SYSTEM)
        block = map_granules(bytes);
    else if (kind == MANAGED || kind == MANAGED_COARSE)
        block = allocate_managed(bytes);
    else if (kind == PINNED || kind == PINNED_COARSE)
        HIP(hipHostMalloc(&block, bytes, kind == PINNED ? 0 : hipHostMallocNonCoherent));
    else
        HIP(hipExtMallocWithFlags(&block, bytes, kind == DEVICE ? 0 : hipDeviceMallocFinegrained));
    if (kind == MANAGED_COARSE)
        HIP(hipMemAdvise(block, bytes, hipMemAdviseSetCoarseGrain, 0));
    return memset(block, 0, bytes);
}

void *allocate_on(int gpu, enum kind kind, size_t bytes)
{
    HIP(hipSetDevice(gpu));
    void *block = allocate(kind, bytes);
    HIP(hipSetDevice(0));
    return block;
}

int attribute(hipDeviceAttribute_t which)
{
    int value;
    HIP(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

void increment_and_wait(void *block, size_t bytes)
{
    launch_increment(block, bytes, NULL);
    HIP(hipGetLastError());
    HIP(hipDeviceSynchronize());
}

void increment_on(int gpu, void *block, size_t bytes)
{
    HIP(hipSetDevice(gpu));
    increment_and_wait(block, bytes);
    HIP(hipSetDevice(0));
}

void prefetch_and_wait(void *block, size_t bytes, int device)
{
    HIP(hipMemPrefetchAsync(block, bytes, device, NULL));
    HIP(hipDeviceSynchronize());
}

void assert_words(const void *block, size_t bytes, unsigned expected)
{
    const volatile unsigned *words = block;
    size_t right = 0;
    for (size_t i = 0; i < bytes / sizeof *words; i++)
        right += words[i] == expected;
    ck_assert_uint_eq(right, bytes / sizeof *words);
}

uint32_t grain_of(const void *block, size_t bytes)
{
    uint32_t mode;
    HIP(hipMemRangeGetAttribute(&mode, sizeof mode, hipMemRangeAttributeCoherencyMode, block,
                                bytes));
    return mode;
}

void start_timer(void)
{
    HIP(hipEventRecord(started, NULL));
}

double stop_timer_us(void)
{
    float ms;
    HIP(hipEventRecord(stopped, NULL));
    HIP(hipEventSynchronize(stopped));
    HIP(hipEventElapsedTime(&ms, started, stopped));
    return 1e3 * ms;
}

struct umx_emulator_counts emulator_counts(void)
{
    const struct umx_emulator *emulator = dlsym(RTLD_DEFAULT, UMX_EMULATOR_SYMBOL);
    struct umx_emulator_counts counts;
    ck_assert_ptr_nonnull(emulator);
    emulator->counts(&counts);
    return counts;
}
