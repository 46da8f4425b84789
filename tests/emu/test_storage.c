/* What a buffer takes of the host's memory as a GPU uses it. */
#include "emu/device/device.h"
#include "emu/kfd/allocations.h"
#include "emu/memory/memory.h"
#include "support/suite.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define PAGE ((uint64_t)ISA_PAGE_BYTES)
#define CHUNK DEVICE_HUGE_BYTES

enum { COLLAPSE = 25 };

static const atomic_bool cancelled;
static struct job job = {.queue_bit = 1, .cancelled = &cancelled};
static struct isa_memory memory;
static int render;

static void open_gpu(void)
{
    job.gpu = machine_next_gpu(NULL);
    render = device_open(device_render_file(job.gpu), 0);
    memory = memory_begin(&job, 0);
}

/** @return The CPU's mapping, which is at the GPU's address. */
static unsigned char *allocate(uint64_t bytes)
{
    void *area = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    struct kfd_alloc alloc = {(uint64_t)area, bytes, .gpu_id = job.gpu->id,
                              .flags = KFD_BUFFER_VRAM | KFD_BUFFER_WRITABLE};
    ck_assert_int_eq(allocations_make(&alloc), 0);
    ck_assert_int_eq(allocations_map(&(struct kfd_map){alloc.handle, (uint64_t)&job.gpu->id, 1, 0}),
                     0);
    return mmap(area, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, render,
                (off_t)alloc.mmap_offset);
}

static struct isa_page increment_on_gpu(const unsigned char *address)
{
    struct isa_page page;
    ck_assert(memory.translate(memory.context, (uint64_t)address, true, &page));
    page.host[(uint64_t)address % PAGE]++;
    return page;
}

static uint64_t bytes_in_use(void)
{
    struct stat status;
    ck_assert_int_eq(fstat(render, &status), 0);
    return (uint64_t)status.st_blocks * 512;
}

static bool host_has_huge_pages(void)
{
    int file = memfd_create("trial", 0);
    ck_assert_int_eq(ftruncate(file, CHUNK), 0);
    char *trial = device_map_file(file, 0, CHUNK);
    *trial = 1;
    return madvise(trial, CHUNK, COLLAPSE) == 0;
}

START_TEST(a_dense_part_is_filled_and_keeps_its_data)
{
    open_gpu();
    allocate(3 * PAGE);
    unsigned char *buffer = allocate(3 * CHUNK), *middle = buffer + CHUNK;
    middle[CHUNK - 1] = 7;
    for (uint64_t page = 0; page < 40; page++)
        increment_on_gpu(middle + page * PAGE);
    ck_assert_uint_eq(bytes_in_use(), host_has_huge_pages() ? CHUNK : 41 * PAGE);
    increment_on_gpu(middle + CHUNK - 1);
    ck_assert_uint_eq(middle[CHUNK - 1], 8);
    for (uint64_t page = 0; page < CHUNK / PAGE; page++)
        ck_assert_uint_eq(middle[page * PAGE], page < 40);
    ck_assert_int_eq(allocations_free(&(uint64_t){(uint64_t)buffer}), 0);
    ck_assert_uint_eq(bytes_in_use(), 0);
}
END_TEST

START_TEST(sparse_use_takes_only_its_own_pages_however_often_it_is_repeated)
{
    enum { PAGES = 1000, STRIDE = 20 * PAGE };
    open_gpu();
    unsigned char *buffer = allocate((uint64_t)PAGES * STRIDE);
    for (int round = 0; round < 3; round++)
        for (uint64_t page = 0; page < PAGES; page++)
            increment_on_gpu(buffer + page * STRIDE);
    ck_assert_uint_eq(bytes_in_use(), PAGES * PAGE);
}
END_TEST

enum { WALKERS = 4, WALKED_CHUNKS = 12 };

static void *walk(void *start)
{
    for (uint64_t done = 0; done < WALKED_CHUNKS * CHUNK; done += PAGE) {
        struct isa_page page;
        if (memory.translate(memory.context, (uint64_t)start + done, true, &page))
            __atomic_fetch_add(page.host, 1, __ATOMIC_RELAXED);
    }
    return NULL;
}

START_TEST(threads_lose_no_write_and_fill_little_ahead)
{
    open_gpu();
    unsigned char *buffer = allocate(100 * CHUNK);
    pthread_t walkers[WALKERS];
    for (int i = 0; i < WALKERS; i++)
        ck_assert_int_eq(pthread_create(&walkers[i], NULL, walk, buffer), 0);
    for (int i = 0; i < WALKERS; i++)
        pthread_join(walkers[i], NULL);
    ck_assert_uint_le(bytes_in_use(), (WALKED_CHUNKS + 7) * CHUNK);
    uint64_t done = 0;
    while (buffer[done] == WALKERS)
        done += PAGE;
    ck_assert_uint_eq(done, WALKED_CHUNKS * CHUNK);
}
END_TEST

static void check_alike(const unsigned char *address, const struct isa_page *page, int64_t pages)
{
    struct isa_page other = increment_on_gpu(address + pages * (int64_t)PAGE);
    ck_assert(other.host == page->host + pages * (int64_t)PAGE && other.has_next == page->has_next);
}

START_TEST(alike_pages_and_huge_ones_stay_within_their_buffer)
{
    static const uint64_t sizes[] = {PAGE,  2 * PAGE,     CHUNK - PAGE,
                                     CHUNK, CHUNK + PAGE, 3 * CHUNK / 2};
    uint64_t total = 0, alike = 0;
    open_gpu();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        unsigned char *buffer = allocate(sizes[i]);
        for (uint64_t done = 0; done < sizes[i]; done += PAGE) {
            struct isa_page page = increment_on_gpu(buffer + done);
            ck_assert(page.alike_before * PAGE <= done &&
                      page.alike_after * PAGE < sizes[i] - done);
            check_alike(buffer + done, &page, -page.alike_before);
            check_alike(buffer + done, &page, page.alike_after);
            alike += page.alike_before || page.alike_after;
        }
        total += sizes[i];
        ck_assert_uint_eq(bytes_in_use(), total);
    }
    ck_assert_uint_gt(alike * PAGE, total * 9 / 10);
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("storage", (const TTest *[]){
                                   a_dense_part_is_filled_and_keeps_its_data,
                                   sparse_use_takes_only_its_own_pages_however_often_it_is_repeated,
                                   threads_lose_no_write_and_fill_little_ahead,
                                   alike_pages_and_huge_ones_stay_within_their_buffer, NULL});
}
