/* What the emulated driver costs the host. Run it with `umx emulate`; it exits with 1 if a target
 * is missed. Each case has a process of its own. Times are the process's CPU time, best of several
 * rounds, unless a line says otherwise. */
#include "emu/runtime/gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 3, LAUNCH_ROUNDS = 20 };

#define SMALL_BYTES MIB
#define LARGE_BYTES (1600 * MIB)

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/** Prints the ratio of two times, and fails the case if it is above @p target, unless that is 0. */
static void compare(const char *what, double seconds, double base_seconds, double target)
{
    double ratio = seconds / base_seconds;
    printf("measured: %s: %.1f us against %.1f, ratio %.2f", what, 1e6 * seconds,
           1e6 * base_seconds, ratio);
    if (target > 0)
        printf(" (target: at most %g)", target);
    puts("");
    fflush(stdout);
    ck_assert_msg(target == 0 || ratio <= target, "MISSED: %s", what);
}

static void *map_block(size_t bytes)
{
    void *block = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_ptr_ne(block, MAP_FAILED);
    return block;
}

/* The launches. One managed page is on the GPU while they are timed. */
static void *device_page;
static unsigned *managed_page;

static void launch_on_device_memory(void)
{
    increment_and_wait(device_page, PAGE);
}

static void launch_between_events(void)
{
    start_timer();
    launch_increment(device_page, PAGE, NULL);
    stop_timer_us();
}

static void launch_after_touch(void)
{
    ++*managed_page;
    increment_and_wait(managed_page, PAGE);
}

/* The memory beside them. */
static void add_host_memory(size_t bytes)
{
    memset(map_block(bytes), 1, bytes);
}

static void add_migrated_memory(size_t bytes)
{
    prefetch_and_wait(allocate(MANAGED, bytes), bytes, 0);
}

struct launches {
    const char *what;
    void (*launch)(void);
    int count; /**< In a round. */
    bool has_timer;
};

static const struct launches on_demand = {"a launch", launch_on_device_memory, 500, false};
static const struct launches prompt = {"a launch with prompt scans", launch_on_device_memory, 500,
                                       true};
static const struct launches timed = {"a launch between events", launch_between_events, 10, true};
static const struct launches faulting = {"a launch that faults", launch_after_touch, 10, true};

/** @param extra  Receives how much longer all the rounds took than they would have at their best.
 */
static double time_launch(const struct launches *launches, double *extra)
{
    double best = INFINITY, first = cpu_seconds();
    for (int round = 0; round < LAUNCH_ROUNDS; round++) {
        double start = cpu_seconds();
        for (int i = 0; i < launches->count; i++)
            launches->launch();
        best = fmin(best, cpu_seconds() - start);
    }
    *extra = cpu_seconds() - first - LAUNCH_ROUNDS * best;
    return best / launches->count;
}

static void compare_launches(const struct launches *launches, void (*add_memory)(size_t bytes),
                             double target)
{
    char what[160];
    double extra;
    start_gpu_without_timer(true);
    if (launches->has_timer)
        create_timer();
    device_page = allocate(DEVICE, PAGE);
    managed_page = allocate(MANAGED, PAGE);
    increment_and_wait(managed_page, PAGE);
    add_memory(SMALL_BYTES);
    double beside_small = time_launch(launches, &extra);
    add_memory(LARGE_BYTES - SMALL_BYTES);
    double beside_large = time_launch(launches, &extra);
    snprintf(what, sizeof what, "%s beside 1600 MiB %s (slower rounds add %.2f s), to 1 MiB",
             launches->what, add_memory == add_host_memory ? "on the host" : "on the GPU", extra);
    compare(what, beside_large, beside_small, target);
}

START_TEST(launch_beside_host_memory)
{
    compare_launches(&on_demand, add_host_memory, 2);
}
END_TEST

START_TEST(launch_beside_migrated_memory)
{
    compare_launches(&on_demand, add_migrated_memory, 2);
}
END_TEST

START_TEST(prompt_launch_beside_host_memory)
{
    compare_launches(&prompt, add_host_memory, 2);
}
END_TEST

START_TEST(prompt_launch_beside_migrated_memory)
{
    compare_launches(&prompt, add_migrated_memory, 2);
}
END_TEST

START_TEST(timed_launch_beside_host_memory)
{
    compare_launches(&timed, add_host_memory, 2);
}
END_TEST

START_TEST(timed_launch_beside_migrated_memory)
{
    compare_launches(&timed, add_migrated_memory, 2);
}
END_TEST

START_TEST(faulting_launch_beside_host_memory)
{
    compare_launches(&faulting, add_host_memory, 2);
}
END_TEST

START_TEST(faulting_launch_beside_migrated_memory)
{
    compare_launches(&faulting, add_migrated_memory, 2);
}
END_TEST

/* As before Linux 6.1. */
START_TEST(timed_launch_without_huge_pages)
{
    struct launches launches = {"without huge pages, a launch between events",
                                launch_between_events, 2, true};
    ck_assert_int_eq(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    compare_launches(&launches, add_migrated_memory, 0);
}
END_TEST

enum { FEW_BLOCKS = 100, MANY_BLOCKS = 1000 };

#define BLOCK_BYTES (2 * PAGE)

/** Each block is allocated, written by the CPU and used by a kernel. Then all are freed. */
static double time_live_blocks(enum kind kind, int count)
{
    static void *blocks[MANY_BLOCKS];
    double start = cpu_seconds();
    for (int i = 0; i < count; i++) {
        if (kind == MANAGED)
            HIP(hipMallocManaged(&blocks[i], BLOCK_BYTES, hipMemAttachGlobal));
        else
            blocks[i] = map_block(BLOCK_BYTES);
        *(unsigned *)blocks[i] = 0;
        increment_and_wait(blocks[i], PAGE);
    }
    for (int i = 0; i < count; i++) {
        if (kind == MANAGED)
            HIP(hipFree(blocks[i]));
        else
            munmap(blocks[i], BLOCK_BYTES);
    }
    return cpu_seconds() - start;
}

static void compare_live_blocks(const char *what, enum kind kind)
{
    double few = INFINITY, many = INFINITY;
    start_gpu_without_timer(true);
    for (int round = 0; round < ROUNDS; round++) {
        few = fmin(few, time_live_blocks(kind, FEW_BLOCKS));
        many = fmin(many, time_live_blocks(kind, MANY_BLOCKS));
    }
    compare(what, many, few, 12);
}

START_TEST(live_managed_blocks)
{
    compare_live_blocks("1000 live managed blocks, to 100", MANAGED);
}
END_TEST

START_TEST(live_system_blocks)
{
    compare_live_blocks("1000 live blocks from mmap, to 100", SYSTEM);
}
END_TEST

static double time_allocation(enum kind kind)
{
    void *block;
    double start = cpu_seconds();
    for (int i = 0; i < MANY_BLOCKS; i++)
        HIP(kind == MANAGED ? hipMallocManaged(&block, BLOCK_BYTES, hipMemAttachGlobal)
                            : hipMalloc(&block, BLOCK_BYTES));
    return (cpu_seconds() - start) / MANY_BLOCKS;
}

START_TEST(allocation_cost)
{
    double device = INFINITY, managed = INFINITY;
    start_gpu(true);
    increment_and_wait(allocate(DEVICE, PAGE), PAGE);
    for (int round = 0; round < ROUNDS; round++) {
        device = fmin(device, time_allocation(DEVICE));
        managed = fmin(managed, time_allocation(MANAGED));
    }
    compare("hipMallocManaged, to hipMalloc", managed, device, 20);
}
END_TEST

START_TEST(waiting_waves)
{
    enum { WAVES = 16, WAIT_MS = 20 };
    double wall = INFINITY, modelled = 0;
    start_gpu(true);
    unsigned cycles = (unsigned)attribute(hipDeviceAttributeClockRate) * WAIT_MS;
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_on(CLOCK_MONOTONIC);
        start_timer();
        launch_delay_in_waves(cycles, WAVES);
        modelled = 1e-6 * stop_timer_us();
        wall = fmin(wall, seconds_on(CLOCK_MONOTONIC) - start);
    }
    compare("16 waves that wait 20 ms, wall time to modelled time", wall, modelled, 5);
}
END_TEST

/* The wave waits for one of the runtime's threads at each call. */
START_TEST(device_printf)
{
    enum { CALLS = 200 };
    double print = INFINITY, launch = INFINITY;
    start_gpu_without_timer(true);
    device_page = allocate(DEVICE, PAGE);
    for (int round = 0; round < ROUNDS; round++) {
        double start = seconds_on(CLOCK_MONOTONIC);
        launch_empty_prints(CALLS);
        HIP(hipDeviceSynchronize());
        double middle = seconds_on(CLOCK_MONOTONIC);
        for (int i = 0; i < CALLS; i++)
            launch_on_device_memory();
        print = fmin(print, (middle - start) / CALLS);
        launch = fmin(launch, (seconds_on(CLOCK_MONOTONIC) - middle) / CALLS);
    }
    compare("a kernel's printf, to a launch and its wait, in wall time", print, launch, 2);
}
END_TEST

START_TEST(idle_load)
{
    enum { STREAMS = 4, IDLE_SECONDS = 2, TARGET_PERCENT = 2 };
    start_gpu(true);
    void *block = allocate(DEVICE, MIB);
    HIP(hipMemcpy(allocate(PINNED, MIB), block, MIB, hipMemcpyDeviceToHost));
    for (int i = 0; i < STREAMS; i++) {
        hipStream_t stream;
        HIP(hipStreamCreate(&stream));
        launch_increment(block, PAGE, stream);
    }
    HIP(hipDeviceSynchronize());
    double start = cpu_seconds();
    sleep(IDLE_SECONDS);
    double percent = 100 * (cpu_seconds() - start) / IDLE_SECONDS;
    printf("measured: idle with %d streams: %.2f%% of a core (target: under %d%%)\n", STREAMS,
           percent, TARGET_PERCENT);
    fflush(stdout);
    ck_assert_msg(percent < TARGET_PERCENT, "MISSED: the idle load");
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        launch_beside_host_memory,
        launch_beside_migrated_memory,
        prompt_launch_beside_host_memory,
        prompt_launch_beside_migrated_memory,
        timed_launch_beside_host_memory,
        timed_launch_beside_migrated_memory,
        faulting_launch_beside_host_memory,
        faulting_launch_beside_migrated_memory,
        timed_launch_without_huge_pages,
        live_managed_blocks,
        live_system_blocks,
        allocation_cost,
        waiting_waves,
        device_printf,
        idle_load,
        NULL,
    };
    setenv("CK_DEFAULT_TIMEOUT", "0", 1); /* Check's limit of 4 s for a case is too short. */
    return suite_of("driver cost", tests);
}
