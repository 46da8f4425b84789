/* What the tracer adds to a launch and to an allocation, and how its memory grows over 10^6 calls.
 *
 *     umx trace --emulate --check none --quiet -- bench-trace-cost
 *
 * Traced rounds alternate with rounds in a twin process that has no tracer. The launches have an
 * empty grid, which the runtime refuses at once and the tracer records like any other: a kernel's
 * own time would hide a microsecond. */
#include "base/util.h"

#include <hip/hip_runtime_api.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { ROUNDS = 101, CALLS = 4000, DEPTH = 20, MOST_GROWTH_KIB = 512 };

const void *combine_kernel(void);

static struct {
    long count;
    void *in[3], *out;
} views;

static double launch(void)
{
    double scale = 2, start = umx_seconds();
    void *arguments[] = {&views, &views.out, &scale};
    for (int i = 0; i < CALLS; i++)
        hipLaunchKernel(combine_kernel(), (dim3){0, 1, 1}, (dim3){64, 1, 1}, arguments, 0, NULL);
    return (umx_seconds() - start) / CALLS;
}

/* For one call: the mean of a hipMalloc and its hipFree. */
static double allocate(void)
{
    double start = umx_seconds();
    for (int i = 0; i < CALLS / 2; i++) {
        void *block;
        if (hipMalloc(&block, 4096) != hipSuccess || hipFree(block) != hipSuccess)
            exit(1);
    }
    return (umx_seconds() - start) / CALLS;
}

/* The same below more frames than the tracer unwinds. */
__attribute__((noinline)) static double descend(int depth)
{
    volatile double seconds = depth ? descend(depth - 1) : allocate();
    return seconds;
}

static double allocate_deep(void)
{
    return descend(DEPTH);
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

static const struct {
    const char *name;
    double (*run)(void);
    double target_us;
} cases[] = {{"launch, 5 pointers", launch, 1},
             {"hipMalloc or hipFree", allocate, 5},
             {"the same, deep stack", allocate_deep, 5}};

static void allocate_views(void)
{
    hipMalloc(&views.out, 4096);
    for (size_t i = 0; i < UMX_COUNT(views.in); i++)
        hipMalloc(&views.in[i], 4096);
}

/* The twin runs the case whose number it is sent, and answers with the time. */
static int serve(void)
{
    allocate_views();
    for (size_t i; read(STDIN_FILENO, &i, sizeof i) == sizeof i;)
        if (write(STDIN_FILENO, &(double){cases[i].run()}, sizeof(double)) < 0)
            return 1;
    return 0;
}

/* Calling past the hooks would not do: the runtime's own calls of HSA would then be recorded. */
static int start_twin(char *self, const char *preloads)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        exit(1);
    if (fork() != 0)
        return close(ends[1]), ends[0];
    dup2(ends[1], STDIN_FILENO);
    setenv("LD_PRELOAD", preloads, 1);
    unsetenv("UMX_EMU_JOURNAL");
    execv("/proc/self/exe", (char *[]){self, "--twin", NULL});
    _exit(1);
}

static double ask_twin(int twin, size_t which)
{
    double seconds;
    if (write(twin, &which, sizeof which) < 0 || read(twin, &seconds, sizeof seconds) <= 0)
        exit(1);
    return seconds;
}

int main(int argc, char **argv)
{
    static double plain[UMX_COUNT(cases)][ROUNDS], added[UMX_COUNT(cases)][ROUNDS];
    long early[2] = {0};
    if (argc > 1)
        return serve();
    const char *preloads = getenv("LD_PRELOAD");
    const char *after_tracer = preloads ? strstr(preloads, "libumx-trace.so:") : NULL;
    if (!after_tracer)
        return fputs("run this under `umx trace --emulate`\n", stderr), 2;
    int twin = start_twin(argv[0], strchr(after_tracer, ':') + 1);
    allocate_views();
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < UMX_COUNT(cases); i++) {
            plain[i][round] = ask_twin(twin, i);
            added[i][round] = cases[i].run() - plain[i][round];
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
