/* While nothing times the return of pages, the emulator looks for CPU touches only on demand. The
 * counts and the later times must be those of a run in which it looks at every barrier. */
#include "gpu.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static uint64_t bytes_read_by_launches(void *block, int launches)
{
    uint64_t before = bytes_read();
    for (int i = 0; i < launches; i++)
        increment_and_wait(block, PAGE);
    return bytes_read() - before;
}

START_TEST(a_launch_on_device_memory_reads_no_smaps_until_there_is_an_event)
{
    enum { LAUNCHES = 20 };
    start_gpu_without_timer(true);
    void *device = allocate(DEVICE, PAGE), *managed = allocate(MANAGED, GRANULE);
    hipEvent_t untimed;
    HIP(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
    increment_and_wait(managed, PAGE);
    uint64_t on_demand = bytes_read_by_launches(device, LAUNCHES);

    hipEvent_t timed;
    HIP(hipEventCreateWithFlags(&timed, hipEventDefault));
    ck_assert_uint_lt(on_demand, bytes_read_by_launches(device, 1));
}
END_TEST

START_TEST(a_launch_on_memory_that_stays_on_the_host_reads_no_smaps)
{
    enum { LAUNCHES = 20 };
    start_gpu(false);
    void *managed = allocate(MANAGED, GRANULE);
    increment_and_wait(managed, PAGE);
    uint64_t on_the_host = bytes_read_by_launches(managed, LAUNCHES);

    prefetch_and_wait(managed, GRANULE, 0);
    /* Before Linux 6.11 the list of mappings is still read, which is far shorter. */
    ck_assert_uint_lt(on_the_host, bytes_read_by_launches(managed, LAUNCHES) / 4);
}
END_TEST

START_TEST(advice_for_the_host_ends_with_a_mapping_that_is_replaced_unseen)
{
    enum { FRESH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED };
    start_gpu(true);
    char *block = map_granules(GRANULE);
    HIP(hipMemAdvise(block, GRANULE, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
    increment_and_wait(block, PAGE);
    increment_and_wait(block, PAGE);
    assert_paging(&(struct counters){0}, 1, 0, 0);

    ck_assert(syscall(SYS_mmap, block, GRANULE, PROT_READ | PROT_WRITE, FRESH, -1, 0L) != -1);
    increment_and_wait(block, PAGE);
    assert_paging(&(struct counters){0}, 2, GRANULE, 0);
}
END_TEST

START_TEST(the_programs_own_advice_leaves_managed_memory_usable)
{
    start_gpu(false);
    void *managed = allocate(MANAGED, GRANULE);
    ck_assert_int_eq(madvise(managed, GRANULE, MADV_SEQUENTIAL), 0);
    increment_and_wait(managed, PAGE);
    ck_assert_int_eq(madvise(managed, GRANULE, MADV_RANDOM), 0);
    increment_and_wait(managed, PAGE);
    assert_words(managed, PAGE, 2);
}
END_TEST

START_TEST(touches_from_before_the_first_event_are_counted_but_not_timed)
{
    start_gpu_without_timer(true);
    void *block = allocate(MANAGED, 2 * GRANULE);
    increment_and_wait(block, 2 * GRANULE);
    assert_words(block, PAGE, 1);
    create_timer();
    start_timer();
    double idle_us = stop_timer_us();
    start_timer();
    assert_words((char *)block + GRANULE, PAGE, 1);
    ck_assert_double_gt(stop_timer_us(), idle_us + 100);
    ck_assert_double_lt(idle_us, 50);
    assert_paging(&(struct counters){0}, 2, 2 * GRANULE, 2 * GRANULE);
}
END_TEST

START_TEST(touches_from_before_a_listener_are_not_sent_to_it)
{
    start_gpu_without_timer(true);
    char *block = allocate(MANAGED, 2 * GRANULE);
    increment_and_wait(block, 2 * GRANULE);
    assert_words(block, PAGE, 1);
    int stream = open_event_stream();
    assert_words(block + GRANULE, PAGE, 1);
    increment_and_wait(allocate(DEVICE, PAGE), PAGE);
    ck_assert_uint_eq(count_occurrences(read_event_stream(stream), "\n"), 2); /* Start and end. */
}
END_TEST

START_TEST(a_failed_mmap_over_resident_pages_keeps_their_data)
{
    start_gpu_without_timer(true);
    void *block = allocate(SYSTEM, GRANULE);
    increment_and_wait(block, GRANULE);
    assert_words(block, PAGE, 1);
    ck_assert_ptr_eq(mmap(block, GRANULE, PROT_READ, MAP_PRIVATE | MAP_FIXED, -1, 0), MAP_FAILED);
    ck_assert_int_eq(errno, EBADF);
    assert_words(block, GRANULE, 1);
    assert_paging(&(struct counters){0}, 1, GRANULE, GRANULE);
}
END_TEST

/* The touched granule lies above the one that faults, where a scan need not go for the fault alone.
 */
START_TEST(a_full_gpu_first_lets_go_of_touched_pages)
{
    enum { GRANULES = 20 };
    start_gpu_without_timer(true);
    char *block = map_granules((GRANULES + 4) * GRANULE), *high = block + 4 * GRANULE;
    ck_assert_int_eq(munmap(block + GRANULE, GRANULE), 0);
    ck_assert_int_eq(munmap(block + 3 * GRANULE, GRANULE), 0);
    for (size_t i = 0; i < GRANULES; i++)
        increment_and_wait(high + i * GRANULE, PAGE);
    increment_and_wait(block, PAGE);
    increment_and_wait(block, PAGE);
    char *oldest = high;
    while (page_status(oldest) != -ENOENT)
        oldest += GRANULE;
    ck_assert_ptr_ne(oldest, high);

    assert_words(high + (GRANULES - 1) * GRANULE, PAGE, 1);
    increment_and_wait(block + 2 * GRANULE, PAGE);
    ck_assert_int_eq(page_status(oldest), -ENOENT);
}
END_TEST

/* The blocks lie side by side, and together they are larger than the device. */
enum { BLOCKS = 24, STEPS = 250 };

static char *blocks[BLOCKS + 1];

static void lay_out_blocks(unsigned *seed)
{
    static const size_t sizes[] = {2 * PAGE, 64 * KIB, GRANULE, 2 * GRANULE, 3 * GRANULE - PAGE};
    blocks[0] = map_granules(3 * GRANULE * BLOCKS);
    for (int i = 0; i < BLOCKS; i++)
        blocks[i + 1] = blocks[i] + sizes[(size_t)rand_r(seed) % (sizeof sizes / sizeof *sizes)];
}

static void take_random_step(unsigned *seed)
{
    enum { FRESH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, READ_WRITE = PROT_READ | PROT_WRITE };
    int number = rand_r(seed) % BLOCKS, action = rand_r(seed) % 16;
    char *block = blocks[number];
    size_t bytes = (size_t)(blocks[number + 1] - block);
    char *page = block + (size_t)rand_r(seed) % (bytes / PAGE) * PAGE;
    if (action < 7) {
        increment_and_wait(page, PAGE);
    } else if (action < 11) {
        (void)*(volatile char *)page;
        HIP(hipDeviceSynchronize());
    } else if (action < 13) {
        prefetch_and_wait(block, bytes, action == 11 ? 0 : hipCpuDeviceId);
    } else if (action == 13) {
        ck_assert_ptr_eq(mmap(block, bytes, READ_WRITE, FRESH, -1, 0), block);
    } else {
        /* Unseen, as by free() and malloc(). That would lose the block's last touches, so a query
         * has them counted first. */
        page_status(block);
        ck_assert(syscall(SYS_mmap, block, bytes, READ_WRITE, FRESH, -1, 0L) != -1);
    }
}

/** Runs the steps in a child, which has a GPU of its own. */
static struct counters counters_after_steps(unsigned seed, bool has_timer)
{
    struct counters counters;
    int ends[2], status;
    ck_assert_int_eq(pipe(ends), 0);
    pid_t child = fork();
    if (child == 0) {
        start_gpu_without_timer(true);
        if (has_timer)
            create_timer();
        lay_out_blocks(&seed);
        for (int step = 0; step < STEPS; step++)
            take_random_step(&seed);
        counters = read_counters();
        _exit(write(ends[1], &counters, sizeof counters) != sizeof counters);
    }
    close(ends[1]);
    ck_assert_int_eq(read(ends[0], &counters, sizeof counters), sizeof counters);
    close(ends[0]);
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    return counters;
}

static void compare_with_prompt_scans(unsigned seed)
{
    struct counters prompt = counters_after_steps(seed, true);
    struct counters on_demand = counters_after_steps(seed, false);
    ck_assert_uint_gt(prompt.pages_out, 0);
    ck_assert_uint_eq(on_demand.faults, prompt.faults);
    ck_assert_uint_eq(on_demand.pages_in, prompt.pages_in);
    ck_assert_uint_eq(on_demand.pages_out, prompt.pages_out);
}

START_TEST(any_sequence_of_steps_counts_as_with_prompt_scans)
{
    compare_with_prompt_scans(1);
}
END_TEST

/* PROCMAP_QUERY, which came with Linux 6.11, is the only ioctl that reaches the real kernel. */
START_TEST(the_same_holds_on_an_older_kernel)
{
    forbid(SYS_ioctl, ENOTTY);
    compare_with_prompt_scans(2);
}
END_TEST

START_TEST(the_same_holds_where_pages_cannot_be_remapped)
{
    forbid(SYS_mremap, EINVAL);
    compare_with_prompt_scans(3);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        a_launch_on_device_memory_reads_no_smaps_until_there_is_an_event,
        a_launch_on_memory_that_stays_on_the_host_reads_no_smaps,
        advice_for_the_host_ends_with_a_mapping_that_is_replaced_unseen,
        the_programs_own_advice_leaves_managed_memory_usable,
        touches_from_before_the_first_event_are_counted_but_not_timed,
        touches_from_before_a_listener_are_not_sent_to_it,
        a_failed_mmap_over_resident_pages_keeps_their_data,
        a_full_gpu_first_lets_go_of_touched_pages,
        any_sequence_of_steps_counts_as_with_prompt_scans,
        the_same_holds_on_an_older_kernel,
        the_same_holds_where_pages_cannot_be_remapped,
        NULL,
    };
    return suite_of("on demand", tests);
}
