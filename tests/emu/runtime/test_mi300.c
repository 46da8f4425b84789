/* MI300A and MI300X, through the real runtime. CTest runs this on a node of each. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>

static bool is_apu(void)
{
    const char *platform = getenv(UMX_EMULATOR_PLATFORM);
    return platform && strcmp(platform, "mi300a") == 0;
}

static double time_increment(void *block, size_t bytes)
{
    start_timer();
    launch_increment(block, bytes, NULL);
    return stop_timer_us();
}

START_TEST(the_runtime_sees_the_real_sizes_and_no_atomic_is_lost)
{
    size_t free_bytes, total_bytes;
    start_gpu(true);
    HIP(hipMemGetInfo(&free_bytes, &total_bytes));
    ck_assert_uint_eq(total_bytes / MIB, is_apu() ? 98304 : 196592);
    ck_assert_int_eq(attribute(hipDeviceAttributeMultiprocessorCount), is_apu() ? 228 : 304);
    ck_assert_int_eq(attribute(hipDeviceAttributeWallClockRate), 100000);
    ck_assert_int_eq(attribute(hipDeviceAttributeDirectManagedMemAccessFromHost), is_apu());
    HIP(hipDeviceEnablePeerAccess(3, 0));
    for (enum kind kind = SYSTEM; kind <= DEVICE_FINE; kind++) {
        double *sum = allocate_on(kind == DEVICE_FINE ? 3 : 0, kind, PAGE);
        unsigned *word = (unsigned *)(sum + 1);
        launch_add(ADD_HARDWARE, sum, 1, 256);
        launch_or_integer(word, 5);
        HIP(hipDeviceSynchronize());
        ck_assert_msg(*sum == 256 && *word == 5, "kind %d gives %g and %u", kind, *sum, *word);
    }
}
END_TEST

START_TEST(a_running_kernel_and_the_cpu_see_each_other_in_coarse_host_memory)
{
    start_gpu(false);
    _Atomic unsigned *flags = allocate(PINNED_COARSE, PAGE), *control = allocate(PINNED, PAGE);
    launch_handshake((unsigned *)flags, (unsigned *)control);
    while (!control[0])
        continue;
    unsigned seen_by_cpu = flags[0];
    flags[1] = 7;
    control[1] = 1;
    HIP(hipDeviceSynchronize());
    ck_assert(seen_by_cpu && control[2] == 7);
}
END_TEST

START_TEST(nothing_moves_and_only_the_first_touch_faults)
{
    start_gpu(true);
    struct counters last = read_counters();
    void *block = allocate(MANAGED, 2 * GRANULE);
    prefetch_and_wait(block, 2 * GRANULE, 0);
    double first = time_increment(block, 2 * GRANULE);
    assert_words(block, 2 * GRANULE, 1);
    increment_on(1, block, 2 * GRANULE);
    double later = time_increment(block, 2 * GRANULE);
    assert_paging(&last, 2, 0, 0);
    ck_assert_int_ge(page_status(block), 0);
    ck_assert_double_eq_tol((first - later) / 1e6, 2.0 * GRANULE / PAGE / 1.1e6, 1e-5);

    /* What another APU has touched first is read and written over the link to it. */
    void *far = allocate(MANAGED, 2 * GRANULE);
    increment_on(2, far, 2 * GRANULE);
    increment_and_wait(far, 2 * GRANULE);
    start_timer();
    double event = stop_timer_us();
    ck_assert_double_eq_tol(2 * GRANULE / (time_increment(far, 2 * GRANULE) - event), 103.5e3,
                            10e3);
}
END_TEST

/* The published rates, in bytes a microsecond, are for the traffic beyond a kernel's start. */
START_TEST(each_allocator_streams_at_its_published_rate)
{
    const struct {
        enum kind kind;
        double rate;
    } rows[] = {{DEVICE, 3.55e6}, {PINNED, 2.15e6}, {MANAGED, _i ? 1.85e6 : 2.15e6}};
    const size_t bytes = 4 * GRANULE;
    start_gpu(_i);
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        void *block = allocate(rows[i].kind, 2 * bytes);
        increment_and_wait(block, 2 * bytes);
        double more = time_increment(block, 2 * bytes) - time_increment(block, bytes);
        ck_assert_double_eq_tol(2 * bytes / more, rows[i].rate, 0.05 * rows[i].rate);
    }
}
END_TEST

START_TEST(pages_move_but_have_no_price)
{
    start_gpu(true);
    uint64_t unpriced = emulator_counts().unpriced;
    increment_and_wait(allocate(PINNED, MIB), MIB);
    ck_assert_uint_eq(emulator_counts().unpriced, unpriced);
    void *block = allocate(MANAGED, GRANULE);
    increment_and_wait(block, GRANULE);
    ck_assert_int_eq(page_status(block), -ENOENT);
    ck_assert_uint_eq(emulator_counts().unpriced, unpriced + 1);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        the_runtime_sees_the_real_sizes_and_no_atomic_is_lost,
        a_running_kernel_and_the_cpu_see_each_other_in_coarse_host_memory,
        is_apu() ? nothing_moves_and_only_the_first_touch_faults : pages_move_but_have_no_price,
        NULL,
    };
    Suite *suite = suite_of("mi300", tests);
    if (is_apu()) {
        TCase *each_mode = tcase_create("modes");
        tcase_add_loop_test(each_mode, each_allocator_streams_at_its_published_rate, 0, 2);
        suite_add_tcase(suite, each_mode);
    }
    return suite;
}
