#include "emu/memory/lighten.h"

#include "emu/memory/spans.h"
#include "emu/memory/touch.h"
#include "emu/memory/watch.h"

#include <sys/mman.h>

enum {
    LEAST_HEAVY_BYTES = 8 << 20,
    WALKS_PER_COPY = 32,
    MOST_HEAVY = 256,
};

/** A mapping with many small pages. */
struct heavy {
    struct interval at;
    unsigned walks;
};

static struct intervals heavy_ones = {.record_bytes = sizeof(struct heavy)};

/** A mapping that has grown or shrunk keeps its count. If it stays heavy, as where Linux has no
 * huge page to give, each wait is twice as long as the last. @return whether it is time to copy it.
 */
static bool count_walk(struct interval at)
{
    const struct heavy *old = intervals_first(&heavy_ones, at);
    struct heavy heavy = {at, old ? old->walks + 1 : 1};
    intervals_erase(&heavy_ones, heavy_ones.count < MOST_HEAVY ? at : EVERYWHERE);
    intervals_insert(&heavy_ones, &heavy);
    return heavy.walks >= WALKS_PER_COPY && !(heavy.walks & (heavy.walks - 1));
}

/** A new huge page looks touched, so pages whose touches count must stay as they are. */
static bool is_watched(struct interval at)
{
    for (const struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->holder)
            return true;
    return watch_overlaps(at);
}

/* If pages were missing, a huge page would take more memory than the program uses. Memory that was
 * only read takes no room either, so a mapping never gets more huge pages than its own would fill.
 */
static void use_huge_pages(const struct vma *vma)
{
    uint64_t left = vma->present / DEVICE_HUGE_BYTES;
    struct interval at = interval_block(vma->at.start + DEVICE_HUGE_BYTES - 1, DEVICE_HUGE_BYTES);
    for (; left && at.end <= vma->at.end; at = interval_block(at.end, DEVICE_HUGE_BYTES))
        if (!is_watched(at) && touch_is_full(at) && touch_make_huge(at))
            left--;
}

void lighten(const struct vma *vma)
{
    if (vma->compiler && vma->only_cached && !vma->writable)
        madvise((void *)vma->at.start, interval_bytes(vma->at), MADV_DONTNEED);
    bool is_array = vma->writable && (vma->kind == VMA_ANONYMOUS || vma->kind == VMA_HEAP);
    if (is_array && vma->present >= vma->huge + LEAST_HEAVY_BYTES && count_walk(vma->at))
        use_huge_pages(vma);
    else if (is_array && vma->huge && vma->present < vma->huge + LEAST_HEAVY_BYTES)
        intervals_erase(&heavy_ones, vma->at);
}

void lighten_after_fork(void)
{
    heavy_ones = (struct intervals){.record_bytes = sizeof(struct heavy)};
}
