/* The emulator's wall time for a kernel, over that of the same loop on one host thread. Run it
 * with libumx-emu.so preloaded. It fails if a result is wrong or a kernel misses its target. A
 * kernel's name as the argument runs only that one. */
#include "bench/emu_kernels.h"

#include <err.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { COUNT = 1 << 22, REPEATS = 9 };

typedef int loop(double *a, const double *b, const double *c, size_t count);

struct arrays {
    double *a, *b, *c;
};

static int triad(double *a, const double *b, const double *c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        a[i] = b[i] + 3 * c[i];
    return 0;
}

static int polynomial(double *a, const double *b, const double *c, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        double sum = 0;
#pragma GCC unroll 32
        for (int power = 0; power < BENCH_DEGREE; power++)
            sum = sum * b[i] + c[i];
        a[i] = sum;
    }
    return 0;
}

static int divide(double *a, const double *b, const double *c, size_t count)
{
    for (size_t i = 0; i < count; i++)
        a[i] = b[i] / c[i];
    return 0;
}

static int dot(double *a, const double *b, const double *c, size_t count)
{
    for (size_t group = 0; group < count / BENCH_GROUP; group++) {
        double sum = 0;
        for (size_t i = group * BENCH_GROUP; i < (group + 1) * BENCH_GROUP; i++)
            sum += b[i] * c[i];
        a[group] = sum;
    }
    return 0;
}

static const struct benchmark {
    const char *name;
    loop *host, *device;
    double target;
} benchmarks[] = {
    {"triad", triad, bench_triad, 1.5},
    {"polynomial", polynomial, bench_polynomial, INFINITY},
    {"divide", divide, bench_divide, 3},
    {"dot", dot, bench_dot, 3},
};

static void must(int status)
{
    if (status)
        errx(2, "HIP error %d; is libumx-emu.so preloaded?", status);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double seconds(loop *run, struct arrays arrays)
{
    double start = now();
    must(run(arrays.a, arrays.b, arrays.c, COUNT));
    return now() - start;
}

static void check(const char *name, const double *expected, const double *on_device)
{
    static double found[COUNT];
    must(bench_copy(found, on_device, COUNT));
    for (size_t i = 0; i < COUNT; i++)
        if (!(fabs(found[i] - expected[i]) <= 1e-12 * fabs(expected[i])))
            errx(1, "%s: element %zu is %g, not %g", name, i, found[i], expected[i]);
}

/* The two take turns, so that a busy spell slows both, and the best time of each counts. */
static bool measure(const struct benchmark *benchmark, struct arrays host, struct arrays device)
{
    double native = INFINITY, emulated = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        native = fmin(native, seconds(benchmark->host, host));
        emulated = fmin(emulated, seconds(benchmark->device, device));
    }
    check(benchmark->name, host.a, device.a);
    double ratio = emulated / native;
    printf("%-12s %8.2f %12.2f %7.1f", benchmark->name, 1e3 * native, 1e3 * emulated, ratio);
    if (isfinite(benchmark->target))
        printf("  target %g: %s", benchmark->target, ratio <= benchmark->target ? "met" : "MISSED");
    printf("\n");
    return ratio <= benchmark->target;
}

int main(int argc, char **argv)
{
    static double a[COUNT], b[COUNT], c[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        b[i] = (double)(i % 1000) / 1000;
        c[i] = (double)(i % 77 + 1);
    }
    struct arrays device;
    must(bench_allocate(&device.a, COUNT));
    must(bench_allocate(&device.b, COUNT));
    must(bench_allocate(&device.c, COUNT));
    must(bench_copy(device.b, b, COUNT));
    must(bench_copy(device.c, c, COUNT));

    printf("%-12s %8s %12s %7s\n", "2^22 doubles", "host ms", "emulated ms", "ratio");
    bool met = true;
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++)
        if (argc < 2 || strcmp(argv[1], benchmarks[i].name) == 0)
            met &= measure(&benchmarks[i], (struct arrays){a, b, c}, device);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
