#include "emu/memory/touch.h"

#include "emu/device/kfd.h"
#include "emu/device/settings.h"
#include "emu/host/libc.h"
#include "emu/host/madvise.h"
#include "emu/host/report.h"

#include <errno.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef MREMAP_DONTUNMAP
#define MREMAP_DONTUNMAP 4
#endif

static void populate(struct interval at)
{
    if (madvise((void *)at.start, interval_bytes(at), MADV_POPULATE_WRITE) == 0 || errno != EINVAL)
        return;
    /* Before Linux 5.14. The exchange stores what is there already. */
    for (uint64_t page = at.start; page < at.end; page += KFD_PAGE_BYTES)
        __sync_val_compare_and_swap((volatile unsigned char *)page, 0, 0);
}

bool touch_make_huge(struct interval at)
{
    return madvise((void *)at.start, interval_bytes(at), MADV_COLLAPSE) == 0;
}

/* MADV_COLD splits a huge page of which it is given only a part. */
void touch_make_small(struct interval at)
{
    for (uint64_t page = at.start; page < at.end;
         page = interval_block(page, DEVICE_HUGE_BYTES).end)
        touch_clear(interval_block(page, KFD_PAGE_BYTES));
}

bool touch_is_full(struct interval at)
{
    unsigned char present[DEVICE_HUGE_BYTES / KFD_PAGE_BYTES];
    if (mincore((void *)at.start, DEVICE_HUGE_BYTES, present) != 0)
        return false;
    for (size_t i = 0; i < sizeof present; i++)
        if (!(present[i] & 1))
            return false;
    return true;
}

static bool may_be_huge(struct interval at)
{
    struct vma vma;
    return touch_is_full(at) && vma_find(at.start, false, &vma) && vma.at.end >= at.end &&
           (vma.kind == VMA_ANONYMOUS || vma.kind == VMA_HEAP);
}

bool touch_split_in_place(struct interval at)
{
    bool has_filled = false;
    for (struct interval huge = interval_block(at.start, DEVICE_HUGE_BYTES); huge.start < at.end;
         huge = interval_block(huge.end, DEVICE_HUGE_BYTES)) {
        struct interval part = interval_common(huge, at);
        bool was_full = may_be_huge(huge);
        touch_make_small(part);
        if (was_full)
            madvise((void *)part.start, interval_bytes(part), MADV_POPULATE_WRITE);
        has_filled |= was_full;
    }
    return has_filled;
}

void touch_prepare_small(struct interval at)
{
    touch_make_small(at);
    populate(at);
}

void touch_prepare(struct interval at)
{
    if (at.start % DEVICE_HUGE_BYTES == 0 && interval_bytes(at) == DEVICE_HUGE_BYTES) {
        populate(interval_block(at.start, KFD_PAGE_BYTES)); /* Linux collapses no empty range. */
        touch_make_huge(at);
    } else {
        touch_make_small(at);
    }
    populate(at);
}

/** MADV_COLD empties the batch of the CPU that it runs on. */
static void visit_every_cpu(void)
{
    cpu_set_t before;
    if (sched_getaffinity(0, sizeof before, &before) != 0)
        return;
    long cpus = sysconf(_SC_NPROCESSORS_CONF);
    for (size_t cpu = 0; (long)cpu < cpus && cpu < CPU_SETSIZE; cpu++) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (sched_setaffinity(0, sizeof one, &one) == 0)
            touch_clear(interval_block((uint64_t)&one, KFD_PAGE_BYTES));
    }
    sched_setaffinity(0, sizeof before, &before);
}

void touch_settle(int attempt)
{
    enum { PATIENCE_US = 2000 };
    if (attempt)
        usleep((useconds_t)attempt * PATIENCE_US);
    /* A request to move no pages empties all batches at once, but containers often forbid it. */
    int node = 0;
    if (syscall(SYS_move_pages, 0, 0UL, NULL, &node, NULL, 0) != 0)
        visit_every_cpu();
}

void touch_clear(struct interval at)
{
    madvise((void *)at.start, interval_bytes(at), MADV_COLD);
}

static bool move_pages_to(uint64_t to, struct interval from, long flags)
{
    uint64_t bytes = interval_bytes(from);
    return syscall(SYS_mremap, from.start, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | flags,
                   to) != -1;
}

bool touch_look_at_unused(struct interval at, struct vma *vma)
{
    /* Linux loads no program below 4 MiB. The same offset in a huge page keeps such a page whole.
     */
    uint64_t hint = DEVICE_HUGE_BYTES + at.start % DEVICE_HUGE_BYTES, bytes = interval_bytes(at);
    struct vma before;
    if (!vma_find(at.start, false, &before) || before.at.end < at.end ||
        before.kind != VMA_ANONYMOUS)
        return false;
    long start = syscall(SYS_mmap, hint, bytes, (long)PROT_NONE,
                         (long)(MAP_PRIVATE | MAP_ANONYMOUS), -1L, 0L);
    if (start == -1)
        return false;
    struct interval low = {(uint64_t)start, (uint64_t)start + bytes};
    /* The old addresses stay mapped, so that no other thread's mmap() can get them. */
    bool moved = move_pages_to(low.start, at, MREMAP_DONTUNMAP);
    bool found = moved && vma_find(low.start, true, vma);
    if (!moved || !move_pages_to(at.start, low, 0))
        libc_unmap((void *)low.start, bytes);
    return found;
}

int touch_other_mark(int mark)
{
    return mark == MADV_RANDOM ? MADV_SEQUENTIAL : MADV_RANDOM;
}

static bool joins_with_advice(struct interval page, uint64_t neighbour, int advice)
{
    struct vma after;
    return madvise((void *)page.start, KFD_PAGE_BYTES, advice) == 0 &&
           vma_find(page.start, false, &after) && after.at.start <= neighbour &&
           neighbour < after.at.end;
}

/* Advice for one page cuts that page off from the rest of its mapping, unless they have it already.
 * The program may have replaced one mark with the other, which does as well. */
bool touch_has_mark(const struct vma *vma, uint64_t address, int mark)
{
    struct interval page = interval_block(address, KFD_PAGE_BYTES);
    uint64_t neighbour = page.end < vma->at.end ? page.end : page.start - 1;
    if (neighbour < vma->at.start)
        return false;
    if (joins_with_advice(page, neighbour, mark) ||
        joins_with_advice(page, neighbour, touch_other_mark(mark)))
        return true;
    madvise((void *)page.start, KFD_PAGE_BYTES, MADV_NORMAL);
    return false;
}

static struct vma look_at(struct interval at)
{
    struct vma vma;
    return vma_find(at.start, true, &vma) ? vma : (struct vma){0};
}

static struct touch_support self_test(void)
{
    enum { BYTES = 3 * KFD_PAGE_BYTES };
    unsigned char *scratch = libc_map(BYTES);
    struct interval middle = interval_block((uint64_t)scratch + KFD_PAGE_BYTES, KFD_PAGE_BYTES);

    madvise((void *)middle.start, KFD_PAGE_BYTES, MADV_RANDOM);
    touch_prepare(middle);
    touch_clear(middle);
    struct vma cleared = look_at(middle);
    for (int attempt = 0; attempt < TOUCH_ATTEMPTS && cleared.referenced; attempt++) {
        touch_settle(attempt);
        touch_clear(middle);
        cleared = look_at(middle);
    }
    (void)*(volatile unsigned char *)middle.start;
    struct vma touched = look_at(middle);
    libc_unmap(scratch, BYTES);
    return (struct touch_support){
        .marks = cleared.advised,
        .touches = cleared.advised && !cleared.referenced && touched.referenced,
    };
}

struct touch_support touch_support(void)
{
    static struct touch_support support;
    static bool tested;
    if (tested)
        return support;
    support = self_test();
    tested = true;
    if (!settings()->touch_migrates)
        support.touches = false;
    else if (!support.touches)
        report("this Linux system cannot show CPU touches, because MADV_COLD or smaps does not "
               "work here. Migrated pages will stay on the GPU, as with --cpu-touch stay");
    return support;
}
