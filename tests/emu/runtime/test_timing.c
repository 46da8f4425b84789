/* HIP's event times are the model's: the same each time, and near the published ones. */
#include "gpu.h"

#include <unistd.h>

#define BYTES (16 * MIB)

#define LAUNCH_US 2.14
#define EVENT_US (9.606 - LAUNCH_US)

enum { REPEATS = 3, ADDS = 1 << 15 };

/** Times @p work several times, each after @p reset, and checks that the times are one. */
static double repeat(void (*reset)(void *block), void (*work)(void *block), void *block)
{
    double first = 0;
    uint64_t unpriced = emulator_counts().unpriced;
    for (int i = 0; i < REPEATS; i++) {
        if (reset)
            reset(block);
        usleep((useconds_t)i * 10000);
        start_timer();
        work(block);
        double us = stop_timer_us();
        first = i ? first : us;
        ck_assert_double_eq(us, first);
    }
    ck_assert_uint_eq(emulator_counts().unpriced, unpriced);
    return first;
}

/* The model has no noise, so each time is held to its own ratio to the published one. */
#define assert_near(us, published_us, ratio) \
    ck_assert_double_eq_tol((us) / (published_us), ratio, 0.002)
#define assert_rate(us, gb_per_s, ratio) assert_near(us, BYTES / 1e3 / (gb_per_s), ratio)

static void read_on_gpu(void *block)
{
    launch_read(block, BYTES);
}

static void write_on_gpu(void *block)
{
    launch_fill(block, BYTES, 1);
}

static void to_host(void *block)
{
    prefetch_and_wait(block, BYTES, hipCpuDeviceId);
}

static void to_device(void *block)
{
    prefetch_and_wait(block, BYTES, 0);
}

/** Reading the counters midway splits the return over several scans. */
static void touch_on_cpu(void *block)
{
    for (size_t at = 0; at < BYTES; at += PAGE) {
        ((volatile char *)block)[at] = 1;
        if (at % (3 * MIB) == 0)
            read_counters();
    }
}

static void *device_block;

static void copy_in(void *block)
{
    HIP(hipMemcpyAsync(device_block, block, BYTES, hipMemcpyHostToDevice, NULL));
}

static void copy_out(void *block)
{
    HIP(hipMemcpyAsync(block, device_block, BYTES, hipMemcpyDeviceToHost, NULL));
}

static void add_in_hardware(void *block)
{
    launch_add(ADD_HARDWARE, block, 4, 16 * ADDS);
}

static void add_by_cas(void *block)
{
    launch_add(ADD_CAS, block, 4, ADDS);
}

START_TEST(streaming_follows_the_link_and_hbm)
{
    start_gpu(false);
    void *pinned = allocate(PINNED, BYTES);
    assert_rate(repeat(NULL, read_on_gpu, pinned), 25.11, 1.012);
    assert_rate(repeat(NULL, write_on_gpu, pinned), 26.21, 1.010);
    assert_near(repeat(NULL, read_on_gpu, allocate(DEVICE, BYTES)),
                EVENT_US + LAUNCH_US + BYTES / 1336.35e3, 1.000);
}
END_TEST

START_TEST(copies_follow_the_copy_engine)
{
    start_gpu(false);
    device_block = allocate(DEVICE, BYTES);
    void *pinned = allocate(PINNED, BYTES);
    assert_rate(repeat(NULL, copy_in, pinned), 24.61, 1.009);
    /* On ROCm 7 this copy takes the time of a kernel that writes host memory. */
    assert_rate(repeat(NULL, copy_out, pinned), 24.52, HIP_VERSION_MAJOR >= 7 ? 0.944 : 1.005);
    assert_rate(repeat(NULL, copy_in, allocate(SYSTEM, BYTES)), 23.48, 0.962);
}
END_TEST

START_TEST(migration_follows_faults_prefetches_and_touches)
{
    start_gpu(true);
    void *block = allocate(MANAGED, BYTES);
    assert_rate(repeat(to_host, read_on_gpu, block), 5.036, 1.093);
    assert_rate(repeat(to_host, to_device, block), 5.287, 1.003);
    double back = repeat(to_device, to_host, block);
    assert_rate(back, 7.715, 1.092);
    ck_assert_double_eq(repeat(to_device, touch_on_cpu, block), back);
}
END_TEST

START_TEST(contended_atomics_follow_the_published_pair)
{
    start_gpu(false);
    void *sums = allocate(DEVICE, PAGE);
    assert_near(repeat(NULL, add_in_hardware, sums), 3.139e3 / 1e7 * 16 * ADDS, 1.058);
    ck_assert_uint_eq(emulator_counts().cas_retries, 0);
    assert_near(repeat(NULL, add_by_cas, sums), 3.578e6 / 1e7 * ADDS, 1.001);
    ck_assert_uint_ge(emulator_counts().cas_retries, (uint64_t)REPEATS * ADDS);
}
END_TEST

START_TEST(no_event_falls_back_on_the_hosts_clock)
{
    start_gpu(true);
    void *block = allocate(MANAGED, PAGE);
    prefetch_and_wait(block, PAGE, 0);
    for (int i = 0; i < 2000; i++) {
        start_timer();
        launch_fill(block, PAGE, 1);
        ck_assert_double_eq_tol(stop_timer_us(), EVENT_US + LAUNCH_US, 0.04);
    }
}
END_TEST

/* A long delay loop takes far longer on the modelled clock than on the host's. */
START_TEST(events_stay_exact_when_the_modelled_clock_is_far_ahead)
{
    start_gpu(false);
    void *block = allocate(DEVICE, PAGE);
    launch_delay(2000000000, NULL);
    HIP(hipDeviceSynchronize());
    for (int i = 0; i < 200; i++) {
        start_timer();
        launch_fill(block, PAGE, 1);
        ck_assert_double_eq_tol(stop_timer_us(), EVENT_US + LAUNCH_US, 0.04);
    }
}
END_TEST

/* The runtime can send the same packet for both. */
START_TEST(each_event_takes_time_and_a_wait_takes_none)
{
    hipEvent_t event;
    start_gpu(false);
    HIP(hipEventCreate(&event));
    void *block = allocate(DEVICE, PAGE);
    launch_fill(block, PAGE, 1);
    double alone = 0;
    for (int events = 0; events <= 600; events += 300) {
        start_timer();
        launch_fill(block, PAGE, 1);
        HIP(hipDeviceSynchronize());
        for (int i = 0; i < events; i++)
            HIP(hipEventRecord(event, NULL));
        HIP(hipDeviceSynchronize());
        double us = stop_timer_us();
        alone = events ? alone : us;
        ck_assert_double_eq_tol(us, alone + events * EVENT_US, 0.02 * events + 0.01);
    }
    ck_assert_double_eq_tol(alone, EVENT_US + LAUNCH_US, 0.04);
}
END_TEST

enum { READERS = 32 };

static void reread(void *block)
{
    launch_reread(block, MIB, READERS);
}

START_TEST(only_coarse_grained_host_memory_is_cached)
{
    start_gpu(false);
    double once = MIB / 25.21e3;
    ck_assert_double_eq_tol(repeat(NULL, reread, allocate(PINNED, MIB)),
                            EVENT_US + LAUNCH_US + 13.34 - 12.27 + READERS * once, 1);
    void *coarse = allocate(PINNED_COARSE, MIB);
    start_timer();
    reread(coarse);
    ck_assert_double_lt(stop_timer_us(), 2 * once);
}
END_TEST

static void conflict_in_16_ways(void *block)
{
    launch_lds(block, 16);
}

static void conflict_in_32_ways(void *block)
{
    launch_lds(block, 32);
}

START_TEST(bank_conflicts_bound_a_kernel_at_the_rate_of_lds)
{
    start_gpu(false);
    void *block = allocate(DEVICE, PAGE);
    double us = 256 * 513 * sizeof(unsigned) / (17717.8e3 / 104);
    ck_assert_double_eq_tol(repeat(NULL, conflict_in_16_ways, block), EVENT_US + 16 * us, 0.1);
    ck_assert_double_eq_tol(repeat(NULL, conflict_in_32_ways, block), EVENT_US + 32 * us, 0.1);
}
END_TEST

static void assert_unpriced(uint64_t count)
{
    HIP(hipDeviceSynchronize());
    ck_assert_uint_eq(emulator_counts().unpriced, count);
}

START_TEST(work_without_a_published_rate_is_flagged)
{
    start_gpu(false);
    void *block = allocate(DEVICE, ADDS * sizeof(double));
    uint64_t count = emulator_counts().unpriced;
    launch_chase(block, 1000);
    assert_unpriced(count);
    launch_add(ADD_HARDWARE, block, 64, ADDS);
    assert_unpriced(++count);
    launch_add(ADD_CAS, block, ADDS, ADDS);
    assert_unpriced(++count);
    launch_add_integer(block, ADDS, NULL);
    assert_unpriced(++count);
    launch_add(ADD_CAS, allocate(PINNED, PAGE), 1, 256);
    assert_unpriced(++count);
    launch_increment(block, PAGE, NULL);
    assert_unpriced(count);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        streaming_follows_the_link_and_hbm,
        copies_follow_the_copy_engine,
        migration_follows_faults_prefetches_and_touches,
        contended_atomics_follow_the_published_pair,
        no_event_falls_back_on_the_hosts_clock,
        events_stay_exact_when_the_modelled_clock_is_far_ahead,
        each_event_takes_time_and_a_wait_takes_none,
        only_coarse_grained_host_memory_is_cached,
        bank_conflicts_bound_a_kernel_at_the_rate_of_lds,
        work_without_a_published_rate_is_flagged,
        NULL,
    };
    return suite_of("timing", tests);
}
