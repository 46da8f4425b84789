/* What the tracer adds to a launch and to an allocation, and how its memory grows over 10^6 calls.
 *
 *     umx trace --emulate --quiet -- bench-trace-cost
 *
 * Rounds through the hooks alternate with rounds straight into the real runtime. The launches have
 * an empty grid, which the runtime refuses at once and the tracer records like any other: a
 * kernel's own time would hide a microsecond. */
#include "base/util.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 101, CALLS = 4000, DEPTH = 20, MOST_GROWTH_KIB = 512 };

const void *combine_kernel(void);

struct api {
    hipError_t (*launch)(const void *, dim3, dim3, void **, size_t, hipStream_t);
    hipError_t (*allocate)(void **, size_t);
    hipError_t (*release)(void *);
};

static struct {
    long count;
    void *in[3], *out;
} views;

static double launch(const struct api *api)
{
    double scale = 2, start = umx_seconds();
    void *arguments[] = {&views, &views.out, &scale};
    for (int i = 0; i < CALLS; i++)
        api->launch(combine_kernel(), (dim3){0, 1, 1}, (dim3){64, 1, 1}, arguments, 0, NULL);
    return (umx_seconds() - start) / CALLS;
}

/* For one call: the mean of a hipMalloc and its hipFree. */
static double allocate(const struct api *api)
{
    double start = umx_seconds();
    for (int i = 0; i < CALLS / 2; i++) {
        void *block;
        if (api->allocate(&block, 4096) != hipSuccess || api->release(block) != hipSuccess)
            exit(1);
    }
    return (umx_seconds() - start) / CALLS;
}

/* The same below more frames than the tracer unwinds. */
__attribute__((noinline)) static double descend(const struct api *api, int depth)
{
    volatile double seconds = depth ? descend(api, depth - 1) : allocate(api);
    return seconds;
}

static double allocate_deep(const struct api *api)
{
    return descend(api, DEPTH);
}

static long read_number(const char *path, const char *format)
{
    long number = 0;
    FILE *file = fopen(path, "r");
    if (!file || fscanf(file, format, &number) != 1)
        exit(1);
    fclose(file);
    return number;
}

static long resident_kib(long pid)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/statm", pid);
    return read_number(path, "%*d %ld") * 4;
}

/* The recorder is the first child of umx. */
static long recorder(void)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", getppid(), getppid());
    return read_number(path, "%ld");
}

static double median(double *values)
{
    qsort(values, ROUNDS, sizeof *values, umx_ascending);
    return values[ROUNDS / 2];
}

/* The tracer's dlsym() would answer with its hooks, so the C library's own is asked. */
static struct api find_real(void)
{
    void *(*find)(void *, const char *), *untraced = dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.2.5");
    Dl_info library;
    struct api real;
    dladdr(dlsym(RTLD_DEFAULT, "hipGetDeviceCount"), &library);
    void *handle = dlopen(library.dli_fname, RTLD_LAZY);
    memcpy(&find, &untraced, sizeof find);
    void *found[] = {find(handle, "hipLaunchKernel"), find(handle, "hipMalloc"),
                     find(handle, "hipFree")};
    return memcpy(&real, found, sizeof real), real;
}

int main(void)
{
    static const struct {
        const char *name;
        double (*run)(const struct api *api);
        double target_us;
    } cases[] = {{"launch, 5 pointers", launch, 1},
                 {"hipMalloc or hipFree", allocate, 5},
                 {"the same, deep stack", allocate_deep, 5}};
    static double plain[UMX_COUNT(cases)][ROUNDS], added[UMX_COUNT(cases)][ROUNDS];
    const struct api traced = {hipLaunchKernel, hipMalloc, hipFree}, real = find_real();
    long early[2] = {0};
    if (traced.allocate == real.allocate || hipMalloc(&views.out, 4096) != hipSuccess)
        return fputs("run this under `umx trace --emulate`\n", stderr), 2;
    for (size_t i = 0; i < UMX_COUNT(views.in); i++)
        hipMalloc(&views.in[i], 4096);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < UMX_COUNT(cases); i++) {
            plain[i][round] = cases[i].run(&real);
            added[i][round] = cases[i].run(&traced) - plain[i][round];
        }
        if (round == ROUNDS / 10)
            early[0] = resident_kib(getpid()), early[1] = resident_kib(recorder());
    }
    bool missed = false;
    printf("%-22s %10s %10s %7s %10s\n", "measured", "plain/us", "added/us", "ratio", "target/us");
    for (size_t i = 0; i < UMX_COUNT(cases); i++) {
        double plain_us = median(plain[i]) * 1e6, added_us = median(added[i]) * 1e6;
        printf("%-22s %10.2f %10.2f %7.2f %10.0f\n", cases[i].name, plain_us, added_us,
               1 + added_us / plain_us, cases[i].target_us);
        missed |= added_us >= cases[i].target_us;
    }
    long late[] = {resident_kib(getpid()), resident_kib(recorder())};
    printf("Resident KiB after a tenth and after all of %zu traced calls: program %ld, %ld; "
           "recorder %ld, %ld\n",
           UMX_COUNT(cases) * ROUNDS * CALLS, early[0], late[0], early[1], late[1]);
    return missed || late[0] + late[1] > early[0] + early[1] + MOST_GROWTH_KIB;
}
