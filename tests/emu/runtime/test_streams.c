/* Streams, events and copies. */
#include "gpu.h"

#include <stdlib.h>

enum { STREAMS = 6 };

static void create_streams(hipStream_t *streams, size_t count)
{
    for (size_t i = 0; i < count; i++)
        HIP(hipStreamCreateWithFlags(&streams[i], hipStreamNonBlocking));
}

/* The increments are not atomic, so any two that overlap lose one. */
START_TEST(events_order_kernels_and_copies_across_streams)
{
    enum { STEPS = 300, BYTES = 16 * PAGE };
    hipStream_t streams[STREAMS];
    hipEvent_t done;
    start_gpu(true);
    create_streams(streams, STREAMS);
    HIP(hipEventCreate(&done));
    void *device = allocate(DEVICE, BYTES), *host = allocate(PINNED, BYTES);
    for (int step = 0; step < STEPS; step++) {
        hipStream_t stream = streams[step % STREAMS];
        if (step)
            HIP(hipStreamWaitEvent(stream, done, 0));
        HIP(hipMemcpyAsync(device, host, BYTES, hipMemcpyHostToDevice, stream));
        launch_increment(device, BYTES, stream);
        HIP(hipMemcpyAsync(host, device, BYTES, hipMemcpyDeviceToHost, stream));
        HIP(hipEventRecord(done, stream));
    }
    HIP(hipEventSynchronize(done));
    assert_words(host, BYTES, STEPS);
}
END_TEST

START_TEST(concurrent_kernels_share_their_atomics)
{
    enum { ROUNDS = 10, LANES = 4096 };
    hipStream_t streams[STREAMS];
    start_gpu(true);
    create_streams(streams, STREAMS);
    for (enum kind kind = SYSTEM; kind <= DEVICE_FINE; kind++) {
        unsigned *sum = allocate(kind, PAGE);
        for (int i = 0; i < ROUNDS * STREAMS; i++)
            launch_add_integer(sum, LANES, streams[i % STREAMS]);
        HIP(hipDeviceSynchronize());
        assert_words(sum, sizeof *sum, ROUNDS * STREAMS * LANES);
    }
}
END_TEST

START_TEST(a_waiting_kernel_hides_no_touch_of_other_pages)
{
    hipStream_t stream;
    start_gpu(true);
    create_streams(&stream, 1);
    void *block = allocate(MANAGED, GRANULE);
    volatile unsigned *control = allocate(PINNED, PAGE);
    struct counters last = read_counters();
    launch_handshake(allocate(PINNED, PAGE), (unsigned *)control);
    launch_increment(block, GRANULE, stream);
    HIP(hipStreamSynchronize(stream));
    assert_words(block, GRANULE, 1);
    assert_paging(&last, 1, GRANULE, GRANULE);
    control[1] = 1;
    HIP(hipDeviceSynchronize());
}
END_TEST

static void add_ten_on_the_cpu(hipStream_t stream, hipError_t status, void *word)
{
    (void)stream;
    *(unsigned *)word += status == hipSuccess ? 10 : 0;
}

START_TEST(a_callback_pulls_pages_back_between_kernels)
{
    hipStream_t stream;
    start_gpu(true);
    create_streams(&stream, 1);
    unsigned *block = allocate(MANAGED, GRANULE);
    struct counters last = read_counters();
    for (int i = 0; i < 3; i++) {
        launch_increment(block, PAGE, stream);
        HIP(hipStreamAddCallback(stream, add_ten_on_the_cpu, block, 0));
    }
    launch_increment(block, PAGE, stream);
    HIP(hipStreamSynchronize(stream));
    assert_paging(&last, 4, 4 * GRANULE, 3 * GRANULE);
    ck_assert_uint_eq(*block, 34);
}
END_TEST

enum { AREA = 1 << 20 };

static size_t pick(unsigned *seed, size_t low, size_t high)
{
    return low + (size_t)rand_r(seed) % (high - low + 1);
}

static void randomise(unsigned char *bytes, unsigned *seed)
{
    for (size_t i = 0; i < AREA; i++)
        bytes[i] = (unsigned char)rand_r(seed);
}

static void check_rectangles(enum kind from_kind, enum kind to_kind, unsigned seed)
{
    static unsigned char expected[AREA];
    unsigned char *from = allocate(from_kind, AREA), *to = allocate(to_kind, AREA);
    randomise(from, &seed);
    memset(expected, 0, AREA);
    for (int i = 0; i < 12; i++) {
        size_t unit = (size_t)1 << pick(&seed, 0, 4);
        size_t width = unit * pick(&seed, 1, 300), height = pick(&seed, 1, 60);
        size_t from_pitch = width + unit * pick(&seed, 0, 9), from_at = unit * pick(&seed, 0, 99);
        size_t to_pitch = width + unit * pick(&seed, 0, 9), to_at = unit * pick(&seed, 0, 99);
        HIP(hipMemcpy2D(to + to_at, to_pitch, from + from_at, from_pitch, width, height,
                        hipMemcpyDefault));
        HIP(hipDeviceSynchronize());
        for (size_t y = 0; y < height; y++)
            memcpy(expected + to_at + y * to_pitch, from + from_at + y * from_pitch, width);
        ck_assert_int_eq(memcmp(to, expected, AREA), 0);
    }
}

START_TEST(rectangular_copies_match_the_hosts)
{
    start_gpu(false);
    check_rectangles(PINNED, DEVICE, 1);
    check_rectangles(DEVICE, PINNED, 2);
    check_rectangles(DEVICE, DEVICE, 3);
    check_rectangles(SYSTEM, DEVICE, 4);
    check_rectangles(DEVICE, MANAGED, 5);
}
END_TEST

static void check_copies_between_all_kinds(bool xnack)
{
    unsigned char *blocks[DEVICE_FINE + 1];
    unsigned seed = 11;
    start_gpu(xnack);
    for (enum kind kind = SYSTEM; kind <= DEVICE_FINE; kind++)
        randomise(blocks[kind] = allocate(kind, AREA), &seed);
    for (enum kind from = SYSTEM; from <= DEVICE_FINE; from++) {
        for (enum kind to = SYSTEM; to <= DEVICE_FINE; to++) {
            size_t bytes = pick(&seed, 1, AREA / 4);
            unsigned char *source = blocks[from] + pick(&seed, 0, AREA / 4);
            unsigned char *target = blocks[to] + pick(&seed, AREA / 2, AREA / 2 + PAGE);
            HIP(hipMemcpy(target, source, bytes, hipMemcpyDefault));
            HIP(hipDeviceSynchronize());
            ck_assert_msg(memcmp(target, source, bytes) == 0, "from kind %d to %d", from, to);
        }
    }
}

START_TEST(copies_work_between_all_kinds_without_xnack)
{
    check_copies_between_all_kinds(false);
}
END_TEST

START_TEST(copies_work_between_all_kinds_with_xnack)
{
    check_copies_between_all_kinds(true);
}
END_TEST

START_TEST(the_copy_engines_ring_wraps)
{
    enum { COPIES = 20000, BYTES = 32 * KIB };
    start_gpu(false);
    unsigned *host = allocate(PINNED, BYTES), *device = allocate(DEVICE, BYTES);
    for (unsigned i = 1; i <= COPIES; i++) {
        *host = i;
        HIP(hipMemcpy(device, host, BYTES, hipMemcpyHostToDevice));
    }
    ck_assert_uint_eq(*device, COPIES);
}
END_TEST

START_TEST(registered_memory_is_reached_in_place)
{
    void *alias;
    start_gpu(false);
    void *block = allocate(SYSTEM, GRANULE);
    HIP(hipHostRegister(block, GRANULE, hipHostRegisterDefault));
    HIP(hipHostGetDevicePointer(&alias, block, 0));
    increment_and_wait(alias, GRANULE);
    assert_words(block, GRANULE, 1);
    ck_assert_uint_eq(read_counters().pages_in, 0);
    HIP(hipHostUnregister(block));
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        events_order_kernels_and_copies_across_streams,
        concurrent_kernels_share_their_atomics,
        a_waiting_kernel_hides_no_touch_of_other_pages,
        a_callback_pulls_pages_back_between_kernels,
        rectangular_copies_match_the_hosts,
        copies_work_between_all_kinds_without_xnack,
        copies_work_between_all_kinds_with_xnack,
        the_copy_engines_ring_wraps,
        registered_memory_is_reached_in_place,
        NULL,
    };
    return suite_of("streams", tests);
}
