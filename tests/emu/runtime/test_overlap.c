/* Work on different streams overlaps, shares what it must, and takes the same time in each run. */
#include "gpu.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

#define BYTES (4 * MIB)

enum { STREAMS = 3, REPEATS = 3, DELAY_CYCLES = 340000 };

typedef void work(int stream);

static hipStream_t streams[STREAMS];
static hipEvent_t go, ends[STREAMS];
static void *on_device[STREAMS], *on_host[STREAMS], *managed[STREAMS];

static void copy_in(int i)
{
    HIP(hipMemcpyAsync(on_device[i], on_host[i], BYTES, hipMemcpyHostToDevice, streams[i]));
}

static void copy_out(int i)
{
    HIP(hipMemcpyAsync(on_host[i], on_device[i], BYTES, hipMemcpyDeviceToHost, streams[i]));
}

static void sweep_device(int i)
{
    launch_increment(on_device[i], BYTES, streams[i]);
}

static void sweep_host(int i)
{
    launch_increment(on_host[i], BYTES, streams[i]);
}

static void nothing(int i)
{
    (void)i;
}

static void delay(int i)
{
    launch_delay(DELAY_CYCLES, streams[i]);
}

static void prefetch_there_and_back(int i)
{
    HIP(hipMemPrefetchAsync(managed[i], BYTES / 4, 0, streams[i]));
    HIP(hipMemPrefetchAsync(managed[i], BYTES / 4, hipCpuDeviceId, streams[i]));
}

static work *const all_work[] = {copy_in,    copy_out, sweep_device,
                                 sweep_host, delay,    prefetch_there_and_back};

/** The last stream has the priority @p last. */
static void start_streams(int last)
{
    start_gpu(false);
    HIP(hipEventCreate(&go));
    for (int i = 0; i < STREAMS; i++) {
        HIP(hipStreamCreateWithPriority(&streams[i], hipStreamNonBlocking,
                                        i == STREAMS - 1 ? last : 0));
        HIP(hipEventCreate(&ends[i]));
        on_device[i] = allocate(DEVICE, BYTES);
        on_host[i] = allocate(PINNED, BYTES);
        managed[i] = allocate(MANAGED, BYTES / 4);
        copy_in(i);
        copy_out(i);
        delay(i);
    }
    HIP(hipDeviceSynchronize());
}

static void begin(void)
{
    HIP(hipEventRecord(go, streams[0]));
    HIP(hipEventSynchronize(go));
}

/** @return The latest of the streams' times since begin(), in microseconds. */
static double finish(double us[STREAMS])
{
    double latest = 0;
    for (int i = 0; i < STREAMS; i++)
        HIP(hipEventRecord(ends[i], streams[i]));
    for (int i = 0; i < STREAMS; i++) {
        float ms;
        HIP(hipEventSynchronize(ends[i]));
        HIP(hipEventElapsedTime(&ms, go, ends[i]));
        us[i] = 1e3 * ms;
        latest = us[i] > latest ? us[i] : latest;
    }
    return latest;
}

/** The first on the first stream, and the second, if any, on the last. */
static double together(work *first, work *second, double us[STREAMS])
{
    begin();
    first(0);
    if (second)
        second(STREAMS - 1);
    return finish(us);
}

static double modelled_us(void)
{
    const struct umx_emulator *emulator = dlsym(RTLD_DEFAULT, UMX_EMULATOR_SYMBOL);
    return 1e6 * emulator->seconds();
}

START_TEST(work_that_needs_different_things_takes_as_long_as_the_longer)
{
    work *const pairs[][2] = {
        {copy_in, delay},
        {delay, delay},
        {delay, prefetch_there_and_back},
#if HIP_VERSION_MAJOR == 5 /* Later releases can give both streams the same copy engine. */
        {copy_in, copy_out},
#endif
    };
    double us[STREAMS];
    start_streams(0);
    for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
        double first = together(pairs[i][0], NULL, us), second = together(pairs[i][1], NULL, us);
        double event = together(nothing, NULL, us);
        double before = modelled_us(), both = together(pairs[i][0], pairs[i][1], us);
        ck_assert_double_eq_tol(both, first > second ? first : second, 0.1);
        ck_assert_double_eq_tol(modelled_us() - before, event + both, 0.1);
    }
}
END_TEST

START_TEST(kernels_share_the_link_equally)
{
    double us[STREAMS];
    start_streams(0);
    double alone = together(sweep_host, NULL, us);
    ck_assert_double_eq_tol(together(sweep_host, sweep_host, us), 2 * alone, 0.1 * alone);
    ck_assert_double_eq(us[0], us[STREAMS - 1]);
}
END_TEST

START_TEST(a_higher_priority_goes_first_though_it_came_last)
{
    double us[STREAMS];
    start_streams(-1);
    double alone = together(sweep_host, NULL, us);
    together(sweep_host, sweep_host, us);
    ck_assert_double_eq_tol(us[STREAMS - 1], alone, 0.1);
    ck_assert_double_gt(us[0], 1.9 * alone);
}
END_TEST

START_TEST(an_event_carries_its_time_to_the_stream_that_waits)
{
    double us[STREAMS];
    start_streams(0);
    double in_turn = together(copy_in, NULL, us) + together(delay, NULL, us);
    begin();
    copy_in(0);
    HIP(hipEventRecord(ends[0], streams[0]));
    HIP(hipStreamWaitEvent(streams[1], ends[0], 0));
    delay(1);
    ck_assert_double_eq_tol(finish(us), in_turn, 0.1);
}
END_TEST

static double time_of_turns(int turns)
{
    double us[STREAMS];
    begin();
    for (int i = 0; i < turns; i++) {
        launch_increment(on_device[0], PAGE, streams[0]);
        HIP(hipEventRecord(ends[0], streams[0]));
    }
    return finish(us);
}

/* HIP's queues hold at most 16,384 packets, and each turn makes two. */
START_TEST(the_clock_runs_while_the_host_waits_for_room_in_a_queue)
{
    enum { FEW = 10, MANY = 9000 };
    start_streams(0);
    double few = time_of_turns(FEW), each = (time_of_turns(2 * FEW) - few) / FEW;
    ck_assert_double_eq_tol(time_of_turns(MANY), few + (MANY - FEW) * each, 0.01 * MANY * each);
}
END_TEST

static void run_random_work(unsigned seed, unsigned pauses, double us[STREAMS])
{
    begin();
    for (int i = 0; i < 10; i++) {
        int stream = rand_r(&seed) % STREAMS, other = rand_r(&seed) % STREAMS;
        all_work[(size_t)rand_r(&seed) % (sizeof all_work / sizeof *all_work)](stream);
        HIP(hipEventRecord(ends[stream], streams[stream]));
        if (rand_r(&seed) % 4 == 0)
            HIP(hipStreamWaitEvent(streams[other], ends[stream], 0));
        else if (rand_r(&seed) % 8 == 0)
            HIP(hipStreamSynchronize(streams[other]));
        if (pauses && rand_r(&pauses) % 3 == 0)
            usleep(3000);
    }
    finish(us);
}

START_TEST(times_repeat_however_the_host_pauses)
{
    start_streams(-1);
    for (unsigned seed = 1; seed <= 6; seed++) {
        double first[STREAMS], again[STREAMS];
        run_random_work(seed, 0, first);
        for (unsigned pauses = 1; pauses < REPEATS; pauses++) {
            run_random_work(seed, pauses, again);
            for (int i = 0; i < STREAMS; i++)
                ck_assert_msg(again[i] == first[i], "seed %u, stream %d: %.2f, then %.2f us", seed,
                              i, first[i], again[i]);
        }
    }
}
END_TEST

START_TEST(a_host_that_polls_or_only_watches_memory_sees_the_work_end)
{
    start_streams(0);
    delay(0);
    copy_out(0);
    while (hipStreamQuery(streams[0]) == hipErrorNotReady)
        continue;
    delay(1);
    sweep_host(1);
    while (!*(volatile unsigned *)on_host[1])
        usleep(100);
    HIP(hipDeviceSynchronize());
    assert_words(on_host[1], BYTES, 1);
}
END_TEST

START_TEST(a_kernel_that_waits_for_the_host_holds_no_other_stream_up)
{
    double us;
    start_streams(0);
    volatile unsigned *control = allocate(PINNED, PAGE);
    launch_handshake(allocate(PINNED, PAGE), (unsigned *)control);
    us = modelled_us();
    delay(0);
    HIP(hipStreamSynchronize(streams[0]));
    ck_assert_double_gt(modelled_us(), us);
    control[1] = 1;
    HIP(hipDeviceSynchronize());
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        work_that_needs_different_things_takes_as_long_as_the_longer,
        kernels_share_the_link_equally,
        a_higher_priority_goes_first_though_it_came_last,
        an_event_carries_its_time_to_the_stream_that_waits,
        the_clock_runs_while_the_host_waits_for_room_in_a_queue,
        times_repeat_however_the_host_pauses,
        a_host_that_polls_or_only_watches_memory_sees_the_work_end,
        a_kernel_that_waits_for_the_host_holds_no_other_stream_up,
        NULL,
    };
    return suite_of("overlap", tests);
}
