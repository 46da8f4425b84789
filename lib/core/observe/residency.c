#include "core/observe/residency.h"

#include "base/util.h"
#include "core/platform/sysfs.h"

#include <errno.h>
#include <fcntl.h>
#include <numaif.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { BATCH = 2048 };

/* Bits 63 and 62 of a pagemap entry. */
#define PRESENT_OR_SWAPPED (UINT64_C(3) << 62)

size_t umx_pages_spanned(uintptr_t start, size_t bytes)
{
    return (start + bytes - 1) / UMX_PAGE_BYTES - start / UMX_PAGE_BYTES + 1;
}

/* move_pages gives a NUMA node for a page in host memory. It gives -ENOENT for a page in device
 * memory, and on newer kernels also for a page that was never touched. Only the page in device
 * memory has a page table entry. */
static void count_page(struct umx_residency *pages, int status, uint64_t entry, bool gpu_may_hold)
{
    if (status >= 0 && pages->numa_node == UMX_ANY_NODE)
        pages->numa_node = status;
    if (status >= 0)
        pages->host++;
    else if (status == -ENOENT && entry & PRESENT_OR_SWAPPED)
        ++*(gpu_may_hold ? &pages->device : &pages->host);
    else
        pages->untouched++;
}

static bool count_batch(struct umx_residency *pages, int pagemap, uintptr_t first, size_t count,
                        bool gpu_may_hold)
{
    void *addresses[BATCH];
    int statuses[BATCH];
    uint64_t entries[BATCH];
    for (size_t i = 0; i < count; i++)
        addresses[i] = (void *)((first + i) * UMX_PAGE_BYTES);
    size_t entry_bytes = count * sizeof *entries;
    if (move_pages(0, count, addresses, NULL, statuses, 0) != 0 ||
        pread(pagemap, entries, entry_bytes, (off_t)(first * sizeof *entries)) !=
            (ssize_t)entry_bytes)
        return false;
    for (size_t i = 0; i < count; i++)
        count_page(pages, statuses[i], entries[i], gpu_may_hold);
    return true;
}

struct umx_residency umx_residency_of(uintptr_t start, size_t bytes, bool gpu_may_hold)
{
    const struct umx_residency unknown = {.numa_node = UMX_ANY_NODE};
    if (getpagesize() != UMX_PAGE_BYTES)
        return unknown;
    int pagemap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pagemap < 0)
        return unknown;

    struct umx_residency pages = {.known = true, .numa_node = UMX_ANY_NODE};
    size_t total = umx_pages_spanned(start, bytes);
    for (size_t done = 0; done < total && pages.known; done += BATCH)
        pages.known = count_batch(&pages, pagemap, start / UMX_PAGE_BYTES + done,
                                  total - done < BATCH ? total - done : BATCH, gpu_may_hold);
    close(pagemap);
    return pages.known ? pages : unknown;
}

static uintptr_t heap_start = UINTPTR_MAX, stack_floor = UINTPTR_MAX;

/* Fields are numbered as in proc(5). The second, the command, may hold spaces and brackets. */
static uintptr_t stat_field(const char *text, int number)
{
    const char *at = strrchr(text, ')');
    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

static void find_heap_and_stack(void)
{
    enum { START_STACK = 28, START_BRK = 47 };
    struct umx_sysfs_file file;
    struct rlimit stack;
    if (!umx_sysfs_read(&file, "", "/proc/self/stat") || getrlimit(RLIMIT_STACK, &stack) != 0)
        return;
    heap_start = stat_field(file.text, START_BRK);
    stack_floor =
        stat_field(file.text, START_STACK) - (stack.rlim_cur < UMX_GIB ? stack.rlim_cur : UMX_GIB);
}

bool umx_in_heap(uintptr_t address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_heap_and_stack);
    return (address >= heap_start && address < (uintptr_t)sbrk(0)) || address >= stack_floor;
}

bool umx_is_mapped(uintptr_t start, size_t bytes)
{
    uintptr_t first = umx_round_down(start, (uintptr_t)getpagesize());
    return msync((void *)first, start + bytes - first, MS_ASYNC) == 0;
}
