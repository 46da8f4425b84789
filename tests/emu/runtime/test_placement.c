/* Where pages go on the default MI250X, and what their grain does. */
#include "gpu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define BYTES (2 * GRANULE)

static void check_migrates_both_ways(enum kind kind)
{
    struct counters last = read_counters();
    volatile char *block = allocate(kind, BYTES);
    ck_assert_int_ge(page_status((void *)block), 0);
    increment_and_wait((void *)block, BYTES);
    assert_paging(&last, 2, BYTES, 0);
    ck_assert_int_eq(page_status((void *)block), -ENOENT);
    increment_and_wait((void *)block, BYTES);
    assert_paging(&last, 0, 0, 0);

    ck_assert_int_eq(block[GRANULE + PAGE], 2);
    ck_assert_int_ge(page_status((char *)block + GRANULE), 0);
    ck_assert_int_eq(page_status((void *)block), -ENOENT);
    assert_paging(&last, 0, 0, GRANULE);
    increment_and_wait((void *)block, BYTES);
    assert_paging(&last, 1, GRANULE, 0);
    assert_words((void *)block, BYTES, 3);
    assert_paging(&last, 0, 0, BYTES);
}

static void check_never_moves(enum kind kind)
{
    struct counters last = read_counters();
    void *block = allocate(kind, BYTES);
    increment_and_wait(block, BYTES);
    assert_words(block, BYTES, 1);
    assert_paging(&last, 0, 0, 0);
    if (kind == DEVICE)
        ck_assert_int_eq(page_status(block), -EFAULT);
    else
        ck_assert_int_ge(page_status(block), 0);
}

START_TEST(with_xnack_pageable_memory_migrates_by_granule)
{
    start_gpu(true);
    check_migrates_both_ways(SYSTEM);
    check_migrates_both_ways(MANAGED);
    check_migrates_both_ways(MANAGED_COARSE);
    check_never_moves(PINNED);
    check_never_moves(DEVICE);
}
END_TEST

START_TEST(without_xnack_only_a_prefetch_moves_pages)
{
    start_gpu(false);
    check_never_moves(MANAGED);
    check_never_moves(MANAGED_COARSE);
    check_never_moves(PINNED);
    check_never_moves(DEVICE);

    struct counters last = read_counters();
    void *block = allocate(MANAGED, BYTES);
    prefetch_and_wait(block, BYTES, 0);
    increment_and_wait(block, BYTES);
    assert_paging(&last, 0, BYTES, 0);
    assert_words(block, BYTES, 1);
    increment_and_wait(block, BYTES);
    assert_paging(&last, 0, 0, BYTES);
}
END_TEST

START_TEST(a_prefetch_saves_the_faults_and_one_back_restores_them)
{
    start_gpu(true);
    struct counters last = read_counters();
    void *block = allocate(MANAGED, BYTES);
    prefetch_and_wait(block, BYTES, 0);
    increment_and_wait(block, BYTES);
    assert_paging(&last, 0, BYTES, 0);
    prefetch_and_wait(block, BYTES, hipCpuDeviceId);
    assert_paging(&last, 0, 0, BYTES);
    increment_and_wait(block, BYTES);
    assert_paging(&last, 2, BYTES, 0);
}
END_TEST

START_TEST(advice_keeps_pages_on_the_host)
{
    start_gpu(true);
    struct counters last = read_counters();
    void *preferred = allocate(MANAGED, BYTES);
    void *accessed = allocate(MANAGED, BYTES);
    HIP(hipMemAdvise(preferred, BYTES, hipMemAdviseSetPreferredLocation, hipCpuDeviceId));
    HIP(hipMemAdvise(accessed, BYTES, hipMemAdviseSetAccessedBy, 0));
    for (int round = 0; round < 2; round++) {
        increment_and_wait(preferred, BYTES);
        increment_and_wait(accessed, BYTES);
        assert_paging(&last, round ? 0 : 4, 0, 0);
    }
}
END_TEST

START_TEST(the_heap_and_the_stack_stay_on_the_host)
{
    start_gpu(true);
    _Alignas(16) unsigned on_stack[PAGE / sizeof(unsigned)] = {0};
    void *on_heap = calloc(1, PAGE);
    increment_and_wait(on_stack, PAGE);
    increment_and_wait(on_heap, PAGE);
    assert_words(on_stack, PAGE, 1);
    assert_words(on_heap, PAGE, 1);
    ck_assert_uint_ge(read_counters().faults, 2);
    ck_assert_uint_eq(read_counters().pages_in, 0);
    free(on_heap);
}
END_TEST

START_TEST(state_ends_with_the_mapping)
{
    start_gpu(true);
    for (int round = 0; round < 3; round++) {
        char *block = memset(malloc(BYTES), round, BYTES);
        struct counters before = read_counters();
        ck_assert_uint_eq(grain_of(block, BYTES), hipMemRangeCoherencyModeFineGrain);
        ck_assert_int_ge(page_status(block), 0);
        increment_and_wait(block, BYTES);
        HIP(hipMemAdvise(block, BYTES, hipMemAdviseSetCoarseGrain, 0));
        ck_assert_uint_ge((read_counters().pages_in - before.pages_in) * PAGE, BYTES);
        free(block);
    }
    ck_assert_uint_eq(read_counters().pages_out, 0);
}
END_TEST

START_TEST(hardware_adds_are_lost_on_fine_grain_only)
{
    static const bool coarse[] = {
        [MANAGED_COARSE] = true, [PINNED_COARSE] = true, [DEVICE] = true, [DEVICE_FINE] = false};
    start_gpu(true);
    for (enum kind kind = SYSTEM; kind <= DEVICE_FINE; kind++) {
        double *sums = allocate(kind, PAGE);
        ck_assert_uint_eq(grain_of(sums, PAGE), coarse[kind]);
        launch_add(ADD_HARDWARE, &sums[0], 1, 512);
        launch_add(ADD_CAS, &sums[1], 1, 512);
        launch_or_integer((unsigned *)&sums[2], 5);
        HIP(hipDeviceSynchronize());
        ck_assert_double_eq(sums[0], coarse[kind] ? 512 : 0);
        ck_assert_double_eq(sums[1], 512);
        assert_words(&sums[2], sizeof(unsigned), 5);
    }
}
END_TEST

START_TEST(partial_advice_gives_mixed_grain)
{
    start_gpu(false);
    char *block = allocate(MANAGED, 2 * PAGE);
    HIP(hipMemAdvise(block, PAGE, hipMemAdviseSetCoarseGrain, 0));
    ck_assert_uint_eq(grain_of(block, 2 * PAGE), hipMemRangeCoherencyModeIndeterminate);
    ck_assert_uint_eq(grain_of(block + PAGE, PAGE), hipMemRangeCoherencyModeFineGrain);
    ck_assert_int_eq(hipMemAdvise(allocate(PINNED, PAGE), PAGE, hipMemAdviseSetCoarseGrain, 0),
                     hipErrorInvalidValue);
}
END_TEST

START_TEST(a_kernel_that_runs_up_to_a_resident_page_does_not_touch_it)
{
    void *alias;
    start_gpu(true);
    char *block = allocate(SYSTEM, 3 * GRANULE);
    HIP(hipHostRegister(block, GRANULE, hipHostRegisterDefault));
    HIP(hipHostGetDevicePointer(&alias, block, 0));
    increment_and_wait(alias, GRANULE);
    increment_and_wait(block + GRANULE, 2 * GRANULE);
    struct counters last = read_counters();
    increment_and_wait(alias, GRANULE);
    assert_paging(&last, 0, 0, 0);
    increment_and_wait(block + GRANULE, GRANULE);
    assert_paging(&last, 0, 0, 0);

    assert_words(block + 2 * GRANULE, PAGE, 1);
    increment_and_wait(block + GRANULE, GRANULE);
    assert_paging(&last, 0, 0, GRANULE);
}
END_TEST

START_TEST(a_touch_counts_while_a_kernel_uses_the_page_before)
{
    start_gpu(true);
    char *block = allocate(SYSTEM, BYTES);
    volatile unsigned *control = (unsigned *)(block + GRANULE - PAGE);
    memset(block, 0, BYTES);
    increment_and_wait(block + GRANULE, GRANULE);
    launch_handshake(allocate(PINNED, PAGE), (unsigned *)control);
    while (!control[0])
        continue;
    struct counters last = read_counters();
    assert_words(block + GRANULE, PAGE, 1);
    control[1] = 1;
    HIP(hipDeviceSynchronize());
    assert_paging(&last, 0, 0, GRANULE);
}
END_TEST

static void check_handshake(enum kind kind, unsigned seen)
{
    volatile unsigned *flags = allocate(kind, PAGE);
    volatile unsigned *control = allocate(PINNED, PAGE);
    launch_handshake((unsigned *)flags, (unsigned *)control);
    while (!control[0])
        continue;
    ck_assert_uint_eq(flags[0], seen);
    flags[1] = 1;
    control[1] = 1;
    HIP(hipDeviceSynchronize());
    ck_assert_uint_eq(control[2], seen);
    ck_assert_uint_eq(flags[0], 1);
    ck_assert_uint_eq(flags[1], 1);
}

START_TEST(coarse_host_memory_is_exchanged_only_at_kernel_boundaries)
{
    start_gpu(false);
    check_handshake(PINNED, 1);
    check_handshake(MANAGED, 1);
    check_handshake(PINNED_COARSE, 0);
    check_handshake(MANAGED_COARSE, 0);
}
END_TEST

START_TEST(a_fault_is_reported_with_its_page_and_span)
{
    char expected[64];
    start_gpu(true);
    int stream = open_event_stream();
    char *block = allocate(SYSTEM, BYTES);
    size_t granule = (uintptr_t)(block + GRANULE) / PAGE;
    launch_fill((unsigned *)(block + GRANULE + 3 * PAGE), PAGE, 7);
    HIP(hipDeviceSynchronize());
    const char *text = read_event_stream(stream);
    ck_assert_uint_eq(count_occurrences(text, "\n"), 4);
    snprintf(expected, sizeof expected, "@%zx(9a25) W\n5 ", granule + 3);
    ck_assert_ptr_nonnull(strstr(text, expected));
    snprintf(expected, sizeof expected, "@%zx(200) 0->9a25 1\n8 ", granule);
    ck_assert_ptr_nonnull(strstr(text, expected));
    ck_assert_ptr_nonnull(strstr(text, "(9a25) M\n"));
}
END_TEST

START_TEST(read_only_memory_is_read_in_place)
{
    start_gpu(true);
    struct counters last = read_counters();
    void *block = allocate(SYSTEM, GRANULE);
    ck_assert_int_eq(mprotect(block, GRANULE, PROT_READ), 0);
    launch_read(block, GRANULE);
    HIP(hipDeviceSynchronize());
    assert_paging(&last, 1, 0, 0);
    ck_assert_int_eq(mprotect(block, GRANULE, PROT_READ | PROT_WRITE), 0);
    increment_and_wait(block, GRANULE);
    assert_words(block, GRANULE, 1);
}
END_TEST

/* Random kernels, prefetches and CPU touches, against a model of one bit for each granule. */
START_TEST(counters_follow_any_sequence_of_touches)
{
    enum { GRANULES = 6, STEPS = 150 };
    bool resident[GRANULES] = {false};
    unsigned seed = 7;
    start_gpu(true);
    struct counters last = read_counters();
    char *block = allocate(MANAGED, GRANULES * GRANULE);
    for (int step = 0; step < STEPS; step++) {
        size_t index = (size_t)rand_r(&seed) % GRANULES;
        char *granule = block + index * GRANULE;
        char *page = granule + (size_t)rand_r(&seed) % (GRANULE / PAGE) * PAGE;
        int action = rand_r(&seed) % 4;
        bool was = resident[index], is = resident[index] = action < 2;
        if (action == 0)
            increment_and_wait(page, PAGE);
        else if (action == 2)
            (void)*(volatile char *)page;
        else
            prefetch_and_wait(granule, GRANULE, is ? 0 : hipCpuDeviceId);
        assert_paging(&last, action == 0 && !was, is && !was ? GRANULE : 0,
                      was && !is ? GRANULE : 0);
    }
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        with_xnack_pageable_memory_migrates_by_granule,
        without_xnack_only_a_prefetch_moves_pages,
        a_prefetch_saves_the_faults_and_one_back_restores_them,
        advice_keeps_pages_on_the_host,
        the_heap_and_the_stack_stay_on_the_host,
        state_ends_with_the_mapping,
        hardware_adds_are_lost_on_fine_grain_only,
        partial_advice_gives_mixed_grain,
        a_kernel_that_runs_up_to_a_resident_page_does_not_touch_it,
        a_touch_counts_while_a_kernel_uses_the_page_before,
        coarse_host_memory_is_exchanged_only_at_kernel_boundaries,
        a_fault_is_reported_with_its_page_and_span,
        read_only_memory_is_read_in_place,
        counters_follow_any_sequence_of_touches,
        NULL,
    };
    return suite_of("placement", tests);
}
