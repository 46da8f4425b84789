/* The driver's small parts, linked directly. */
#include "emu/device/events.h"
#include "emu/device/kfd.h"
#include "emu/host/vma.h"
#include "emu/queues/spins.h"
#include "support/suite.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ADDRESSES = 2000 };

struct tagged {
    struct interval at;
    int tag;
};

static void check_against(const struct intervals *set, const int *tags)
{
    size_t wrong = 0;
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        const struct tagged *found = intervals_find(set, address);
        wrong += (found ? found->tag : 0) != tags[address];
    }
    uint64_t end = 0;
    size_t count = 0;
    for (const struct tagged *record = intervals_first(set, EVERYWHERE); record;
         record = intervals_next(set, record, EVERYWHERE), count++) {
        wrong += record->at.start < end || record->at.end <= record->at.start;
        wrong += record->at.start > end && intervals_gap(set, end).end != record->at.start;
        end = record->at.end;
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert_uint_eq(count, set->count);
}

START_TEST(intervals_behave_like_an_array_of_tags)
{
    struct intervals set = {.record_bytes = sizeof(struct tagged)};
    static int tags[ADDRESSES];
    unsigned seed = 3;
    for (int step = 1; step <= 1500; step++) {
        uint64_t start = (uint64_t)rand_r(&seed) % (ADDRESSES - 8);
        struct tagged record = {{start, start + 1 + (uint64_t)rand_r(&seed) % 8}, step};
        int action = rand_r(&seed) % 4;
        (action == 0 ? intervals_isolate : intervals_erase)(&set, record.at);
        if (action >= 2)
            intervals_insert(&set, &record);
        for (uint64_t address = start; action && address < record.at.end; address++)
            tags[address] = action >= 2 ? step : 0;
        check_against(&set, tags);
    }
    ck_assert_uint_gt(set.count, 256);
    ck_assert_ptr_null(intervals_find(&set, UINT64_MAX));
}
END_TEST

START_TEST(mappings_are_told_apart)
{
    enum { PAGE = KFD_PAGE_BYTES };
    struct vma vma;
    char *area = mmap(NULL, 3 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    uint64_t middle = (uint64_t)area + PAGE;
    madvise(area + PAGE, PAGE, MADV_SEQUENTIAL);
    ck_assert(vma_find(middle, true, &vma));
    ck_assert(vma.at.start == middle && vma.at.end == middle + PAGE);
    ck_assert(vma.kind == VMA_ANONYMOUS && vma.writable && vma.advised && !vma.referenced);
    area[PAGE] = 1;
    mprotect(area + PAGE, PAGE, PROT_READ);
    ck_assert(vma_find(middle, true, &vma) && vma.referenced && vma.readable && !vma.writable);
    munmap(area + PAGE, PAGE);
    ck_assert(!vma_find(middle, false, &vma));

    ck_assert(vma_find((uint64_t)__builtin_frame_address(0), false, &vma) && vma.kind == VMA_STACK);
    ck_assert(vma_find((uint64_t) "text", false, &vma) && vma.kind == VMA_FILE);
}
END_TEST

/* Without details, a new kernel is asked for each mapping. With them, the text is always read. */
START_TEST(both_ways_find_the_same_mappings)
{
    struct vma_reader all, one;
    struct vma listed, found;
    unsigned count = 0;
    vma_open(&all, true);
    vma_open(&one, false);
    for (uint64_t from = 0; vma_next_from(&all, from, &listed) && listed.at.end <= INT64_MAX;
         from = listed.at.end, count++) {
        ck_assert(vma_next_from(&one, from, &found));
        ck_assert(found.at.start == listed.at.start && found.at.end == listed.at.end);
        ck_assert(found.kind == listed.kind && found.readable == listed.readable &&
                  found.writable == listed.writable);
    }
    vma_close(&all);
    vma_close(&one);
    ck_assert_uint_gt(count, 10);
}
END_TEST

static uint32_t create_event(uint32_t type, bool auto_reset)
{
    struct kfd_create_event create = {.type = type, .auto_reset = auto_reset};
    ck_assert_int_eq(events_create(&create), 0);
    return create.id;
}

static uint32_t wait_for(struct kfd_event_data *entries, uint32_t count, bool all, uint32_t ms)
{
    struct kfd_wait_events wait = {(uint64_t)entries, count, all, ms, 0};
    events_wait(&wait);
    return wait.result;
}

START_TEST(events_reset_age_and_time_out)
{
    struct kfd_event_data two[] = {{.id = create_event(KFD_EVENT_SIGNAL, true)},
                                   {.id = create_event(KFD_EVENT_SIGNAL, false)}};
    ck_assert_uint_eq(wait_for(two, 2, false, 2), KFD_WAIT_TIMEOUT);
    events_signal(two[1].id);
    ck_assert_uint_eq(wait_for(two, 2, true, 0), KFD_WAIT_TIMEOUT);
    events_signal(two[0].id);
    ck_assert_uint_eq(wait_for(two, 2, true, 0), KFD_WAIT_COMPLETE);
    ck_assert_uint_eq(wait_for(&two[0], 1, true, 0), KFD_WAIT_TIMEOUT);
    ck_assert_uint_eq(wait_for(&two[1], 1, true, 0), KFD_WAIT_COMPLETE);

    two[0].last_age = 1;
    ck_assert_uint_eq(wait_for(two, 1, true, 0), KFD_WAIT_COMPLETE);
    ck_assert_uint_eq(two[0].last_age, 2);
    ck_assert_int_eq(events_destroy(&two[0].id), 0);
    ck_assert_int_eq(events_set(&two[0].id), EINVAL);
    ck_assert_uint_eq(wait_for(two, 1, true, 0), KFD_WAIT_FAILED);
}
END_TEST

START_TEST(a_waiter_that_forgets_ages_is_answered_without_spinning)
{
    enum { WAITS = 20 };
    struct kfd_event_data entry = {.id = create_event(KFD_EVENT_SIGNAL, true)};
    events_signal(entry.id);
    uint64_t start = clock_host_ns();
    for (int i = 0; i <= WAITS; i++) {
        entry.last_age = 1;
        ck_assert_uint_eq(wait_for(&entry, 1, false, UINT32_MAX), KFD_WAIT_COMPLETE);
        ck_assert_uint_eq(entry.last_age, 2);
    }
    ck_assert_uint_ge(clock_host_ns() - start, WAITS * 1000000);
}
END_TEST

static void *raise_fault(void *unused)
{
    events_signal_fault(7, 0x5000, true);
    return unused;
}

START_TEST(a_fault_wakes_its_waiter_with_the_address)
{
    pthread_t thread;
    ck_assert(!events_signal_fault(7, 0x1000, false));
    struct kfd_event_data entry = {.id = create_event(KFD_EVENT_MEMORY, true)};
    events_signal_from_wave(NULL, entry.id);
    ck_assert_uint_eq(wait_for(&entry, 1, true, 0), KFD_WAIT_TIMEOUT);
    pthread_create(&thread, NULL, raise_fault, NULL);
    ck_assert_uint_eq(wait_for(&entry, 1, true, UINT32_MAX), KFD_WAIT_COMPLETE);
    pthread_join(thread, NULL);
    ck_assert(entry.exception.address == 0x5000 && entry.exception.read_only);
    ck_assert_uint_eq(entry.exception.gpu_id, 7);
}
END_TEST

START_TEST(only_a_long_and_tight_spin_earns_naps)
{
    enum { US = 1000, START = 1000000 * US };
    struct spin tight = {0}, working = {0};
    uint64_t now = START, slept = 0;
    for (uint64_t poll = 0; poll < 10000; poll++) {
        uint64_t nap = spin_note(&tight, now += US);
        ck_assert(nap <= (now - START) / 8 && nap <= 1000 * US && (poll >= 100 || !nap));
        spin_resume(&tight, now += nap);
        slept += nap;
        ck_assert_uint_eq(spin_note(&working, START + poll * 20 * US), 0);
    }
    ck_assert_uint_gt(slept, (now - START) / 100 * 99);
    ck_assert_uint_eq(spin_note(&tight, now + 20 * US), 0);
}
END_TEST

Suite *test_suite(void)
{
    const TTest *tests[] = {
        intervals_behave_like_an_array_of_tags,
        mappings_are_told_apart,
        both_ways_find_the_same_mappings,
        a_waiter_that_forgets_ages_is_answered_without_spinning,
        only_a_long_and_tight_spin_earns_naps,
        events_reset_age_and_time_out,
        a_fault_wakes_its_waiter_with_the_address,
        NULL,
    };
    return suite_of("parts", tests);
}
