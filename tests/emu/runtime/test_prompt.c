/* Prompt scans save work in three ways: they pause in a lull, they join granules that nothing uses,
 * and they turn small pages into huge ones. None of that may change a count or a time. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* Each is somewhat more than the emulator waits for. */
enum { WAITS_TO_A_LULL = 70, SCANS_TO_JOIN = 12, SCANS_TO_HUGE_PAGES = 40 };

enum { GRANULES = 24 };

static void *device;

static void start(void)
{
    start_gpu(true);
    device = allocate(DEVICE, PAGE);
}

/** @return the bytes that the process read meanwhile. */
static uint64_t work_on_device_memory(int waits)
{
    uint64_t before = bytes_read();
    for (int i = 0; i < waits; i++)
        increment_and_wait(device, PAGE);
    return bytes_read() - before;
}

/** Each query of a page has a scan. @return the bytes that the last one read. */
static uint64_t scan(int times)
{
    uint64_t before = 0;
    for (int i = 0; i < times; i++) {
        before = bytes_read();
        page_status(device);
    }
    return bytes_read() - before;
}

static void touch(const void *address)
{
    (void)*(const volatile char *)address;
}

static char *migrated(enum kind kind, size_t bytes)
{
    char *block = allocate(kind, bytes);
    prefetch_and_wait(block, bytes, 0);
    return block;
}

static void replace_unseen(char *block, size_t bytes)
{
    enum { FRESH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED };
    ck_assert(syscall(SYS_mmap, block, bytes, PROT_READ | PROT_WRITE, FRESH, -1, 0L) != -1);
}

START_TEST(waits_read_no_smaps_in_a_lull)
{
    start();
    char *block = migrated(MANAGED, GRANULE);
    uint64_t one_scan = scan(1);
    work_on_device_memory(WAITS_TO_A_LULL);
    ck_assert_uint_lt(work_on_device_memory(20), one_scan);

    increment_and_wait(block, PAGE);
    ck_assert_uint_gt(work_on_device_memory(20), 10 * one_scan);
}
END_TEST

START_TEST(a_lull_starts_at_once_beside_much_memory)
{
    start();
    prefetch_and_wait(map_granules(520 * MIB), 520 * MIB, 0);
    uint64_t one_scan = scan(1);
    work_on_device_memory(3);
    ck_assert_uint_lt(work_on_device_memory(20), one_scan / 2);
}
END_TEST

/** The time between two events, with a touch before them and perhaps one between them. */
static double time_touch(int waits, bool is_between)
{
    char *block = migrated(MANAGED, 2 * GRANULE);
    work_on_device_memory(waits);
    touch(block);
    work_on_device_memory(1);
    start_timer();
    work_on_device_memory(waits);
    if (is_between)
        touch(block + GRANULE);
    work_on_device_memory(1);
    return stop_timer_us();
}

START_TEST(a_touch_in_a_lull_takes_its_time_between_the_right_events)
{
    start();
    double usual_us = time_touch(0, true) - time_touch(0, false);
    double in_a_lull_us = time_touch(WAITS_TO_A_LULL, true) - time_touch(WAITS_TO_A_LULL, false);
    ck_assert_double_gt(usual_us, 100);
    ck_assert_double_eq_tol(in_a_lull_us, usual_us, 0.1);
}
END_TEST

/** Each round has two returns. The first is before or after the work on device memory. */
static double time_rounds(char *block, bool touches_last)
{
    start_timer();
    for (int round = 0; round < 3; round++) {
        if (!touches_last)
            touch(block);
        work_on_device_memory(WAITS_TO_A_LULL);
        for (int use = 0; use < 2; use++) {
            touch(block);
            increment_and_wait(block, PAGE);
        }
    }
    return stop_timer_us();
}

START_TEST(each_return_that_ends_a_lull_is_a_move_of_its_own)
{
    start();
    char *block = migrated(MANAGED, GRANULE);
    struct counters last = read_counters();
    ck_assert_double_eq_tol(time_rounds(block, true), time_rounds(block, false), 0.1);
    assert_paging(&last, 12, 12 * GRANULE, 12 * GRANULE);
}
END_TEST

START_TEST(a_touch_of_joined_granules_brings_back_only_its_own)
{
    start();
    char *block = migrated(MANAGED, GRANULES * GRANULE);
    uint64_t apart = scan(1);
    struct counters last = read_counters();
    ck_assert_uint_lt(scan(SCANS_TO_JOIN), apart - GRANULES * KIB / 2);

    touch(block + 5 * GRANULE);
    assert_paging(&last, 0, 0, GRANULE);
    ck_assert_int_ge(page_status(block + 5 * GRANULE), 0);
    ck_assert_int_eq(page_status(block + 6 * GRANULE), -ENOENT);
}
END_TEST

START_TEST(a_kernel_on_a_joined_granule_is_no_touch_of_the_others)
{
    start();
    char *block = migrated(MANAGED, GRANULES * GRANULE);
    struct counters last = read_counters();
    scan(SCANS_TO_JOIN);
    increment_and_wait(block + 5 * GRANULE, GRANULE);
    assert_paging(&last, 0, 0, 0);
}
END_TEST

/* When Linux splits a huge page, it takes away the small pages that hold only zeroes. */
START_TEST(reads_of_zeroes_are_seen_after_advice_has_cut_a_granule)
{
    start();
    char *low = migrated(MANAGED, GRANULE), *high = low + MIB;
    HIP(hipMemAdvise(high, MIB, hipMemAdviseSetReadMostly, 0));
    increment_and_wait(low, PAGE);
    struct counters last = read_counters();
    touch(high + 8 * PAGE);
    assert_paging(&last, 0, 0, MIB);
    touch(low + 8 * PAGE);
    assert_paging(&last, 0, 0, MIB);
}
END_TEST

START_TEST(reads_of_zeroes_are_seen_after_half_a_granule_is_unmapped)
{
    start();
    char *block = migrated(SYSTEM, GRANULE);
    ck_assert_int_eq(syscall(SYS_munmap, block + MIB, MIB), 0);
    increment_and_wait(block, PAGE);
    struct counters last = read_counters();
    touch(block + 8 * PAGE);
    assert_paging(&last, 0, 0, MIB);
}
END_TEST

START_TEST(reads_of_zeroes_are_seen_in_half_of_a_former_huge_page)
{
    start();
    char *block = map_granules(GRANULE);
    increment_and_wait(block + MIB, PAGE);
    prefetch_and_wait(block, GRANULE, hipCpuDeviceId);
    prefetch_and_wait(block, MIB, 0);
    struct counters last = read_counters();
    touch(block + 8 * PAGE);
    assert_paging(&last, 0, 0, MIB);
}
END_TEST

static bool host_makes_huge_pages(void)
{
    return madvise(allocate(SYSTEM, GRANULE), GRANULE, MADV_COLLAPSE) == 0;
}

static size_t count_present_pages(char *block, size_t bytes)
{
    size_t count = 0;
    for (unsigned char present; bytes; block += PAGE, bytes -= PAGE)
        count += mincore(block, PAGE, &present) == 0 && present & 1;
    return count;
}

START_TEST(an_array_in_the_way_of_scans_keeps_its_data_and_its_size)
{
    enum { FULL = 8 * GRANULE, SPARSE = 2 * GRANULE };
    start();
    char *full = map_granules(FULL + SPARSE + GRANULE), *sparse = full + FULL;
    for (size_t i = 0; i < FULL / sizeof(unsigned); i++)
        ((unsigned *)full)[i] = 7;
    sparse[0] = 1;
    size_t sparse_pages = count_present_pages(sparse, SPARSE);
    prefetch_and_wait(sparse + SPARSE, GRANULE, 0);
    bool expects_huge = host_makes_huge_pages();

    struct counters last = read_counters();
    scan(SCANS_TO_HUGE_PAGES);
    ck_assert_uint_eq(huge_bytes_around(full) >= FULL, expects_huge);
    ck_assert_uint_eq(count_present_pages(sparse, SPARSE), sparse_pages);
    assert_words(full, FULL, 7);
    assert_paging(&last, 0, 0, 0);
}
END_TEST

/** What the driver's counters must say, worked out from the steps alone. */
struct model {
    bool is_on_gpu[GRANULES];
    struct counters counters;
};

static void model_move(struct model *model, size_t granule, bool to_gpu)
{
    if (model->is_on_gpu[granule] != to_gpu)
        *(to_gpu ? &model->counters.pages_in : &model->counters.pages_out) += GRANULE / PAGE;
    model->is_on_gpu[granule] = to_gpu;
}

static void take_random_step(char *block, struct model *model, unsigned *seed)
{
    size_t granule = (size_t)rand_r(seed) % GRANULES;
    char *page = block + granule * GRANULE + (size_t)rand_r(seed) % (GRANULE / PAGE) * PAGE;
    int action = rand_r(seed) % 16;
    if (action < 6) {
        increment_and_wait(page, PAGE);
        model->counters.faults += !model->is_on_gpu[granule];
        model_move(model, granule, true);
    } else if (action < 9) {
        touch(page);
        model_move(model, granule, false);
    } else if (action < 10) {
        scan(1); /* Or else the granule's last touch would go with it. */
        replace_unseen(block + granule * GRANULE, GRANULE);
        model->is_on_gpu[granule] = false;
    } else if (action < 11) {
        prefetch_and_wait(block, GRANULES * GRANULE, 0);
        for (size_t i = 0; i < GRANULES; i++)
            model_move(model, i, true);
    } else if (action < 15) {
        scan(SCANS_TO_JOIN);
    } else {
        work_on_device_memory(WAITS_TO_A_LULL);
    }
}

static void compare_with_model(unsigned seed)
{
    enum { STEPS = 80 };
    struct model model = {0};
    char *block = map_granules(GRANULES * GRANULE);
    for (int step = 0; step < STEPS; step++)
        take_random_step(block, &model, &seed);
    ck_assert_uint_gt(model.counters.pages_out, 0);
    assert_paging(&(struct counters){0}, model.counters.faults, model.counters.pages_in * PAGE,
                  model.counters.pages_out * PAGE);
}

START_TEST(any_sequence_of_steps_moves_the_right_pages)
{
    start();
    compare_with_model(1);
}
END_TEST

START_TEST(the_same_holds_with_scans_on_demand)
{
    start_gpu_without_timer(true);
    device = allocate(DEVICE, PAGE);
    compare_with_model(2);
}
END_TEST

/* Linux 5 can neither make huge pages on request nor answer PROCMAP_QUERY. */
START_TEST(the_same_holds_on_an_older_kernel)
{
    ck_assert_int_eq(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0), 0);
    forbid(SYS_ioctl, ENOTTY);
    start();
    compare_with_model(3);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        waits_read_no_smaps_in_a_lull,
        a_lull_starts_at_once_beside_much_memory,
        a_touch_in_a_lull_takes_its_time_between_the_right_events,
        each_return_that_ends_a_lull_is_a_move_of_its_own,
        a_touch_of_joined_granules_brings_back_only_its_own,
        a_kernel_on_a_joined_granule_is_no_touch_of_the_others,
        reads_of_zeroes_are_seen_after_advice_has_cut_a_granule,
        reads_of_zeroes_are_seen_after_half_a_granule_is_unmapped,
        reads_of_zeroes_are_seen_in_half_of_a_former_huge_page,
        an_array_in_the_way_of_scans_keeps_its_data_and_its_size,
        any_sequence_of_steps_moves_the_right_pages,
        the_same_holds_with_scans_on_demand,
        the_same_holds_on_an_older_kernel,
        NULL,
    };
    return suite_of("prompt scans", tests);
}
