// What the programs for the checks share. Each part of a program runs in a roctx range, whose name
// the findings then carry. The tracer stands in for the roctx library.
#include <hip/hip_runtime.h>

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#define OK(call)                                    \
    do {                                            \
        if ((call) != hipSuccess) {                 \
            fprintf(stderr, "failed: %s\n", #call); \
            exit(9);                                \
        }                                           \
    } while (0)
#define SYNC() OK(hipDeviceSynchronize())
#define REQUIRE(condition) OK((condition) ? hipSuccess : hipErrorUnknown)

struct Range {
    explicit Range(const std::string &name)
    {
        if (auto push = (int (*)(const char *))dlsym(RTLD_DEFAULT, "roctxRangePushA"))
            push(name.c_str());
    }
    ~Range()
    {
        if (auto pop = (int (*)())dlsym(RTLD_DEFAULT, "roctxRangePop"))
            pop();
    }
};

// The way in which libumx tells of a tag.
static void label(const void *block, const std::string &name)
{
    if (auto tell = (void (*)(const void *, const char *))dlsym(RTLD_DEFAULT, "umx_trace_label"))
        tell(block, name.c_str());
}

enum Kind { DEVICE, PINNED, MANAGED };

static int *allocate(Kind kind, size_t count, const std::string &name)
{
    int *block;
    size_t bytes = count * sizeof *block;
    OK(kind == DEVICE   ? hipMalloc(&block, bytes)
       : kind == PINNED ? hipHostMalloc(&block, bytes)
                        : hipMallocManaged(&block, bytes));
    label(block, name);
    return block;
}

static void release(Kind kind, int *block)
{
    OK(kind == PINNED ? hipHostFree(block) : hipFree(block));
}

__global__ void store(int *to, int count, int value)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = value; // line: store
}

__global__ void load(const int *from, int count)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count && from[i] == -12345) // line: load
        __builtin_trap();
}

#define LAUNCH(kernel, count, stream, ...) \
    kernel<<<((count) + 255) / 256, 256, 0, stream>>>(__VA_ARGS__)
#define STORE(to, count, stream) LAUNCH(store, count, stream, to, count, 7)
#define LOAD(from, count, stream) LAUNCH(load, count, stream, from, count)

__attribute__((noinline)) static int cpu_load(const volatile int *from, int count)
{
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += from[i]; // line: cpu_load
    return sum;
}

__attribute__((noinline)) static void cpu_store(volatile int *to, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = 3;
}
