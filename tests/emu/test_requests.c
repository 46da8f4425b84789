/* Requests sent straight to /dev/kfd, among them those that HIP never sends. */
#include "emu/device/kfd.h"
#include "emu/device/machine.h"
#include "observer.h"
#include "support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GPU_ID = MACHINE_FIRST_GPU_ID };
enum { CREATE_QUEUE = 0x02, ACQUIRE_VM = 0x15, ALLOC = 0x16, FREE = 0x17 };
enum { SMI_EVENTS = 0x1f, SVM = 0x20, SET_XNACK_MODE = 0x21 };

static int kfd(void)
{
    static int descriptor = -1;
    return descriptor < 0 ? (descriptor = open("/dev/kfd", O_RDWR)) : descriptor;
}

static int request(unsigned number, void *arguments)
{
    return ioctl(kfd(), _IO('K', number), arguments) == 0 ? 0 : errno;
}

static int svm(uint32_t operation, const void *start, size_t bytes, struct kfd_svm_attribute *one)
{
    struct kfd_svm *arguments = malloc(sizeof *arguments + sizeof *one);
    *arguments = (struct kfd_svm){(uint64_t)start, bytes, operation, 1};
    arguments->attributes[0] = *one;
    int error = request(SVM, arguments);
    *one = arguments->attributes[0];
    free(arguments);
    return error;
}

static int set(const void *start, size_t bytes, uint32_t type, uint32_t value)
{
    return svm(KFD_SVM_SET, start, bytes, &(struct kfd_svm_attribute){type, value});
}

static uint32_t get(const void *start, size_t bytes, uint32_t type)
{
    struct kfd_svm_attribute attribute = {type, GPU_ID};
    ck_assert_int_eq(svm(KFD_SVM_GET, start, bytes, &attribute), 0);
    return type == KFD_SVM_ACCESS ? attribute.type : attribute.value;
}

START_TEST(svm_refuses_what_the_driver_refuses)
{
    char *block = map_granules(GRANULE);
    struct kfd_alloc pin = {(uint64_t)block, PAGE, 0, (uint64_t)block, GPU_ID, KFD_BUFFER_USERPTR};
    ck_assert_int_eq(set(block + 1, PAGE, KFD_SVM_SET_FLAGS, 0), EINVAL);
    ck_assert_int_eq(set(block, 0, KFD_SVM_SET_FLAGS, 0), EINVAL);
    ck_assert_int_eq(set(block, PAGE, 99, 0), EINVAL);
    ck_assert_int_eq(set(block, PAGE, KFD_SVM_PREFETCH, 12345), EINVAL);
    ck_assert_int_eq(request(ALLOC, &pin), 0);
    ck_assert_int_eq(set(block, GRANULE, KFD_SVM_SET_FLAGS, 0), EADDRINUSE);
    ck_assert_int_eq(request(FREE, &pin.handle), 0);
    ck_assert_int_eq(request(FREE, &pin.handle), EINVAL);
    munmap(block + PAGE, PAGE);
    ck_assert_int_eq(set(block, GRANULE, KFD_SVM_SET_FLAGS, 0), EFAULT);
    void *device = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, kfd(), 0);
    ck_assert_int_eq(set(device, PAGE, KFD_SVM_SET_FLAGS, 0), EFAULT);
    ck_assert_int_eq(request(SMI_EVENTS, &(struct kfd_smi_events){.gpu_id = 1}), EINVAL);
}
END_TEST

/* Pages are advised, and replaced behind the emulator's back as free() and malloc() would. */
START_TEST(attributes_follow_any_sequence_of_advice_and_remapping)
{
    enum { PAGES = 48 };
    bool coarse[PAGES] = {false};
    unsigned seed = 5;
    char *block = map_granules(PAGES * PAGE);
    for (int step = 0; step < 600; step++) {
        size_t first = (size_t)rand_r(&seed) % PAGES;
        size_t count = 1 + (size_t)rand_r(&seed) % (PAGES - first) / 3, coarse_pages = 0;
        char *start = block + first * PAGE;
        int action = rand_r(&seed) % 5;
        if (action < 2)
            set(start, count * PAGE, action ? KFD_SVM_CLEAR_FLAGS : KFD_SVM_SET_FLAGS,
                KFD_SVM_COHERENT);
        if (action == 2)
            ck_assert(syscall(SYS_mmap, start, count * PAGE, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0L) != -1);
        for (size_t page = first; page < first + count; page++)
            coarse_pages += coarse[page] = action > 2 ? coarse[page] : action == 1;
        ck_assert_int_eq(!!(get(start, count * PAGE, KFD_SVM_SET_FLAGS) & KFD_SVM_COHERENT),
                         coarse_pages == 0);
        ck_assert_int_eq(!!(get(start, count * PAGE, KFD_SVM_CLEAR_FLAGS) & KFD_SVM_COHERENT),
                         coarse_pages == count);
    }
}
END_TEST

static void check_granules_return_one_by_one(struct counters *last)
{
    enum { GRANULES = 5 };
    volatile char *block = memset(map_granules(GRANULES * GRANULE), 1, GRANULES * GRANULE);
    ck_assert_int_eq(set((char *)block, GRANULES * GRANULE, KFD_SVM_PREFETCH, GPU_ID), 0);
    assert_paging(last, 0, GRANULES * GRANULE, 0);
    for (size_t i = 0; i < GRANULES; i++) {
        volatile char *granule = block + i * 2 % GRANULES * GRANULE;
        ck_assert_int_eq(page_status((char *)granule), -ENOENT);
        ck_assert_int_eq(granule[i * PAGE], 1);
        assert_paging(last, 0, 0, GRANULE);
        ck_assert_int_ge(page_status((char *)granule), 0);
    }
}

START_TEST(touches_are_seen_by_granule)
{
    check_granules_return_one_by_one(&(struct counters){0});
}
END_TEST

START_TEST(touches_are_seen_in_huge_pages_and_parts_of_them)
{
    volatile char *block = map_granules(2 * GRANULE);
    struct counters last = {0};
    madvise((char *)block, 2 * GRANULE, MADV_HUGEPAGE);
    memset((char *)block, 1, 2 * GRANULE);
    set((char *)block, GRANULE + 16 * PAGE, KFD_SVM_PREFETCH, GPU_ID);
    block[GRANULE + 16 * PAGE] = 2;
    assert_paging(&last, 0, GRANULE + 16 * PAGE, 0);
    block[GRANULE] = 2;
    assert_paging(&last, 0, 0, 16 * PAGE);
    block[GRANULE - 1] = 2;
    assert_paging(&last, 0, 0, GRANULE);
}
END_TEST

START_TEST(attributes_last_where_advice_is_ignored)
{
    forbid(SYS_madvise, 0);
    char *block = memset(map_granules(PAGE), 0, PAGE);
    ck_assert_int_eq(set(block, PAGE, KFD_SVM_ACCESS, GPU_ID), 0);
    ck_assert_uint_eq(get(block, PAGE, KFD_SVM_ACCESS), KFD_SVM_ACCESS);
}
END_TEST

START_TEST(touches_are_seen_where_move_pages_is_forbidden)
{
    static const unsigned errors[] = {EPERM, ENOSYS, EACCES};
    struct counters last = {0};
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++) {
        forbid(SYS_move_pages, errors[i]); /* The latest filter's error counts. */
        check_granules_return_one_by_one(&last);
        ck_assert_int_eq(page_status(map_granules(PAGE)), -ENOENT);
        ck_assert_int_eq(page_status(NULL), -EFAULT);
    }
}
END_TEST

/** Maps a file called @p name privately and reads it. If @p patched, changes its first byte. */
static volatile char *map_library(void *at, const char *name, bool patched)
{
    int file = memfd_create(name, 0);
    ck_assert_int_eq(write(file, "a", 1), 1);
    volatile char *code = mmap(at, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, file, 0);
    close(file);
    ck_assert_int_eq(*code, 'a');
    if (patched)
        *code = 'b';
    ck_assert_int_eq(mprotect((char *)code, PAGE, PROT_READ), 0);
    return code;
}

static bool is_in_page_table(const volatile char *address)
{
    uint64_t entry = 0;
    int pagemap = open("/proc/self/pagemap", O_RDONLY);
    off_t offset = (off_t)((uintptr_t)address / PAGE * sizeof entry);
    ck_assert_int_eq(pread(pagemap, &entry, sizeof entry, offset), sizeof entry);
    close(pagemap);
    return entry >> 63;
}

START_TEST(a_scan_sheds_only_unchanged_pages_of_the_compiler)
{
    char *area = map_granules(4 * GRANULE), *block = area + 3 * GRANULE;
    volatile char *clean = map_library(area, "/libLLVM.so", false);
    volatile char *patched = map_library(area + GRANULE, "/libLLVM.so", true);
    volatile char *other = map_library(area + 2 * GRANULE, "/libother.so", false);
    ck_assert_int_eq(set(block, GRANULE, KFD_SVM_PREFETCH, GPU_ID), 0);
    assert_paging(&(struct counters){0}, 0, GRANULE, 0);
    ck_assert(!is_in_page_table(clean) && is_in_page_table(patched) && is_in_page_table(other));
    ck_assert(*clean == 'a' && *patched == 'b');
}
END_TEST

START_TEST(a_kernel_that_cannot_show_touches_is_announced)
{
    char text[PAGE] = "";
    int log = memfd_create("stderr", 0);
    dup2(log, STDERR_FILENO);
    forbid(SYS_madvise, EINVAL);
    ck_assert_int_eq(request(ACQUIRE_VM, &(uint64_t){0}), 0);
    ck_assert_int_gt(pread(log, text, sizeof text - 1, 0), 0);
    ck_assert_ptr_nonnull(strstr(text, "cannot show CPU touches"));

    char *block = map_granules(GRANULE);
    ck_assert_int_eq(set(block, GRANULE, KFD_SVM_PREFETCH, GPU_ID), 0);
    *block = 1;
    assert_paging(&(struct counters){0}, 0, GRANULE, 0);
}
END_TEST

START_TEST(a_prefetch_is_one_event_and_its_location_sticks)
{
    char expected[64];
    int stream = open_event_stream();
    char *block = map_granules(3 * GRANULE);
    set(block, 3 * GRANULE, KFD_SVM_PREFETCH, GPU_ID);
    const char *text = read_event_stream(stream);
    snprintf(expected, sizeof expected, " -%d @%zx(600) 0->9a25 9a25:ffffffff 0\n6 ", getpid(),
             (uintptr_t)block / PAGE);
    ck_assert_ptr_nonnull(strstr(text, expected));
    ck_assert_uint_eq(count_occurrences(text, "\n"), 2);

    *block = 1;
    set(block, 3 * GRANULE, KFD_SVM_SET_FLAGS, KFD_SVM_COHERENT);
    ck_assert_int_ge(page_status(block), 0);
    set(block, 3 * GRANULE, KFD_SVM_PREFERRED, KFD_HOST);
    text = read_event_stream(stream);
    ck_assert_uint_eq(count_occurrences(text, "(200) 9a25->0 2\n"), 1);
    ck_assert_uint_eq(count_occurrences(text, "(600) 0->9a25 0\n"), 1); /* The range attempted. */
    ck_assert_uint_eq(get(block, 3 * GRANULE, KFD_SVM_PREFETCH), GPU_ID);
}
END_TEST

START_TEST(events_are_masked_and_dropped_but_counters_are_not)
{
    enum { MOVES = 1000 };
    int stream = open_event_stream(), masked = open_event_stream();
    ck_assert_int_eq(write(masked, &(uint64_t){1}, sizeof(uint64_t)), sizeof(uint64_t));
    close(open_event_stream());
    char *block = map_granules(PAGE);
    for (int i = 0; i < MOVES; i++)
        set(block, PAGE, KFD_SVM_PREFETCH, i % 2 ? KFD_HOST : GPU_ID);
    assert_paging(&(struct counters){0}, 0, MOVES / 2 * PAGE, MOVES / 2 * PAGE);
    size_t lines = count_occurrences(read_event_stream(stream), "\n");
    ck_assert(lines >= 16 && lines < MOVES);
    ck_assert_str_eq(read_event_stream(masked), "");
    set(block, PAGE, KFD_SVM_PREFETCH, GPU_ID);
    ck_assert_uint_eq(count_occurrences(read_event_stream(stream), "\n"), 2);
}
END_TEST

static uint32_t low(const void *address)
{
    return (uint32_t)(uintptr_t)address;
}

static uint32_t high(const void *address)
{
    return (uint32_t)((uintptr_t)address >> 32);
}

START_TEST(the_copy_engine_fills_and_the_mode_is_then_fixed)
{
    static _Atomic uint64_t read_index, write_index;
    static _Atomic uint32_t fence;
    uint32_t *block = map_granules(2 * PAGE), *start = &block[1000];
    const uint32_t ring[64] = {
        0x8000000b, low(start), high(start), 0x01020304, 99 * 4, 5, low(&fence), high(&fence), 1,
    };
    int32_t mode = -1;
    ck_assert(request(SET_XNACK_MODE, &mode) == 0 && mode == 0);
    ck_assert_uint_eq(get(block, PAGE, KFD_SVM_ACCESS), KFD_SVM_NO_ACCESS);
    ck_assert_int_eq(request(SET_XNACK_MODE, &(int32_t){1}), 0);
    struct kfd_create_queue queue = {
        .ring = (uint64_t)ring,
        .ring_bytes = sizeof ring,
        .read_index = (uint64_t)&read_index,
        .write_index = (uint64_t)&write_index,
        .gpu_id = GPU_ID,
        .type = KFD_QUEUE_SDMA,
    };
    ck_assert_int_eq(request(CREATE_QUEUE, &queue), 0);
    _Atomic uint64_t *doorbell =
        mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, kfd(), (off_t)queue.doorbell_offset);
    *doorbell = 9 * sizeof *ring;
    while (!fence)
        usleep(100);
    ck_assert(!start[-1] && start[0] == 0x01020304 && start[99] == 0x01020304 && !start[100]);
    ck_assert_int_eq(request(SET_XNACK_MODE, &(int32_t){0}), EBUSY);
}
END_TEST

/* The words of the runtime's amd_queue_t that a queue uses. */
enum { WRITE_INDEX = 7, READ_INDEX = 16, ERROR_SIGNAL = 24, QUEUE_WORDS = 32 };
enum { INVALID = 1, DISPATCH, BARRIER_AND, PACKET_WORDS = 8 };

/** Makes a queue that holds one packet. @return Its doorbell, which has not been rung. */
static _Atomic uint64_t *queue_packet(_Atomic uint64_t *words, uint64_t (*ring)[PACKET_WORDS])
{
    struct kfd_create_queue queue = {
        .ring = (uint64_t)ring,
        .ring_bytes = 2 * sizeof *ring,
        .read_index = (uint64_t)&words[READ_INDEX],
        .write_index = (uint64_t)&words[WRITE_INDEX],
        .gpu_id = GPU_ID,
        .type = KFD_QUEUE_AQL,
    };
    ring[1][0] = INVALID;
    ck_assert_int_eq(request(CREATE_QUEUE, &queue), 0);
    words[WRITE_INDEX] = 1;
    off_t slot = (off_t)(queue.doorbell_offset % PAGE);
    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, kfd(),
                      (off_t)queue.doorbell_offset - slot);
    return (_Atomic uint64_t *)(page + slot);
}

/* The runtime writes a packet before it rings. Running the first one early spoilt event times. */
START_TEST(a_first_packet_waits_for_its_doorbell)
{
    static _Atomic uint64_t words[QUEUE_WORDS];
    static uint64_t ring[2][PACKET_WORDS] = {{BARRIER_AND}};
    _Atomic uint64_t *doorbell = queue_packet(words, ring);
    usleep(50000);
    ck_assert_uint_eq(words[READ_INDEX], 0);
    *doorbell = 0;
    while (words[READ_INDEX] == 0)
        usleep(100);
}
END_TEST

START_TEST(a_malformed_packet_raises_the_queues_error)
{
    enum { ONE_DIMENSION = DISPATCH | 1 << 16, LDS = 3, DESCRIPTOR = 4, VALUE = 1 };
    static struct {
        uint64_t error;
        uint64_t ring[2][PACKET_WORDS];
        _Atomic uint64_t words[QUEUE_WORDS], signal[8];
    } cases[] = {
        {.error = 2, .ring = {{DISPATCH, [DESCRIPTOR] = 1}}},
        {.error = 4, .ring = {{ONE_DIMENSION, [LDS] = UINT64_C(65537) << 32, [DESCRIPTOR] = 1}}},
        {.error = 8, .ring = {{ONE_DIMENSION}}},
        {.error = 32, .ring = {{0xff}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cases[i].words[ERROR_SIGNAL] = (uint64_t)cases[i].signal;
        *queue_packet(cases[i].words, cases[i].ring) = 0;
        while (!cases[i].signal[VALUE])
            usleep(100);
        ck_assert_uint_eq(cases[i].signal[VALUE], cases[i].error);
        ck_assert_uint_eq(cases[i].words[READ_INDEX], 0);
    }
}
END_TEST

START_TEST(what_is_not_emulated_fails_and_the_device_goes_on)
{
    static const unsigned numbers[] = {0x00, 0x06, 0x0d, 0x1b, 0x22, 0x27, 0x83, 0x85, 0xff};
    uint64_t words[32] = {0};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        ck_assert_int_eq(request(numbers[i], words), EINVAL);
    struct kfd_create_queue pm4 = {.gpu_id = GPU_ID,
                                   .ring = (uint64_t)words,
                                   .ring_bytes = sizeof words,
                                   .read_index = (uint64_t)words,
                                   .write_index = (uint64_t)words};
    ck_assert_int_eq(request(CREATE_QUEUE, &pm4), EINVAL);
    ck_assert_int_eq(request(ACQUIRE_VM, words), 0);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        svm_refuses_what_the_driver_refuses,
        attributes_follow_any_sequence_of_advice_and_remapping,
        touches_are_seen_by_granule,
        touches_are_seen_in_huge_pages_and_parts_of_them,
        attributes_last_where_advice_is_ignored,
        touches_are_seen_where_move_pages_is_forbidden,
        a_scan_sheds_only_unchanged_pages_of_the_compiler,
        a_kernel_that_cannot_show_touches_is_announced,
        a_prefetch_is_one_event_and_its_location_sticks,
        events_are_masked_and_dropped_but_counters_are_not,
        the_copy_engine_fills_and_the_mode_is_then_fixed,
        a_first_packet_waits_for_its_doorbell,
        a_malformed_packet_raises_the_queues_error,
        what_is_not_emulated_fails_and_the_device_goes_on,
        NULL,
    };
    return suite_of("requests", tests);
}
