/* What the emulated driver costs the host. Run it with `umx emulate`; it exits with 1 if a target
 * is missed. Each case has a process of its own. Times are the process's CPU time, best of several
 * rounds, unless a line says otherwise. */
#include "emu/runtime/gpu.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 3, LAUNCH_ROUNDS = 20, LAUNCHES = 500, SLOW_LAUNCHES = 3 };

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

static double time_launch(void *block, int launches)
{
    double best = INFINITY;
    for (int round = 0; round < LAUNCH_ROUNDS; round++) {
        double start = cpu_seconds();
        for (int i = 0; i < launches; i++)
            increment_and_wait(block, PAGE);
        best = fmin(best, (cpu_seconds() - start) / launches);
    }
    return best;
}

static void add_host_memory(size_t bytes)
{
    memset(map_block(bytes), 1, bytes);
}

static void add_migrated_memory(size_t bytes)
{
    prefetch_and_wait(allocate(MANAGED, bytes), bytes, 0);
}

/** Times launches on device memory, while one managed page and ever more other memory are in use.
 */
static void compare_launches(const char *what, void (*add_memory)(size_t bytes), int launches,
                             double target)
{
    void *device = allocate(DEVICE, PAGE);
    increment_and_wait(allocate(MANAGED, PAGE), PAGE);
    add_memory(SMALL_BYTES);
    double beside_small = time_launch(device, launches);
    add_memory(LARGE_BYTES - SMALL_BYTES);
    compare(what, time_launch(device, launches), beside_small, target);
}

START_TEST(launch_beside_host_memory)
{
    start_gpu_without_timer(true);
    compare_launches("a launch beside 1600 MiB on the host, to 1 MiB", add_host_memory, LAUNCHES,
                     2);
}
END_TEST

START_TEST(launch_beside_migrated_memory)
{
    start_gpu_without_timer(true);
    compare_launches("a launch beside 1600 MiB that has migrated, to 1 MiB", add_migrated_memory,
                     LAUNCHES, 2);
}
END_TEST

START_TEST(launch_with_prompt_scans)
{
    start_gpu(true);
    compare_launches("the same in a program with HIP events", add_migrated_memory, SLOW_LAUNCHES,
                     0);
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
        launch_with_prompt_scans,
        live_managed_blocks,
        live_system_blocks,
        allocation_cost,
        waiting_waves,
        idle_load,
        NULL,
    };
    setenv("CK_DEFAULT_TIMEOUT", "0", 1); /* Check's limit of 4 s for a case is too short. */
    return suite_of("driver cost", tests);
}
