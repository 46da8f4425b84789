#include "emu/memory/spans.h"

#include "emu/device/device.h"
#include "emu/memory/lock.h"
#include "emu/memory/touch.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { DEFAULT_GRANULARITY = 9 };

static struct spans {
    struct intervals all;
    uint64_t arrivals, origins, uses;
} spans = {.all.record_bytes = sizeof(struct span)};

static atomic_bool in_use;
static atomic_bool forked;

struct attributes spans_default_attributes(void)
{
    struct attributes attributes = {
        .preferred = KFD_NOWHERE,
        .prefetch = KFD_NOWHERE,
        .flags = KFD_SVM_HOST_ACCESS | KFD_SVM_COHERENT,
        .granularity = DEFAULT_GRANULARITY,
    };
    memset(attributes.access, device_xnack() ? KFD_SVM_ACCESS : KFD_SVM_NO_ACCESS,
           sizeof attributes.access);
    return attributes;
}

struct span *spans_find(uint64_t address)
{
    return intervals_find(&spans.all, address);
}

struct span *spans_first(struct interval at)
{
    return intervals_first(&spans.all, at);
}

struct span *spans_next(const struct span *span, struct interval at)
{
    return intervals_next(&spans.all, span, at);
}

struct interval spans_gap(uint64_t address)
{
    return intervals_gap(&spans.all, address);
}

/** The parts of a span are watched one by one, so a huge page must be split along with it. */
static void prepare_cut(uint64_t address)
{
    struct span *span = spans_find(address);
    if (!span || span->at.start == address || !span->holder || !span->may_be_huge ||
        !span->writable)
        return;
    span->may_be_huge = false;
    touch_prepare_small(span->at);
    touch_settle(0);
    touch_clear(span->at);
}

void spans_isolate(struct interval at)
{
    prepare_cut(at.start);
    prepare_cut(at.end);
    intervals_isolate(&spans.all, at);
}

void spans_cover(struct interval at, const struct vma *vma)
{
    in_use = true;
    for (at = interval_common(at, vma->at); at.start < at.end;) {
        const struct span *span = spans_find(at.start);
        if (!span) {
            struct span fresh = {
                .at = interval_common(at, spans_gap(at.start)),
                .attributes = spans_default_attributes(),
                .origin = ++spans.origins,
                .kind = vma->kind,
                .readable = vma->readable,
                .writable = vma->writable,
            };
            span = intervals_insert(&spans.all, &fresh);
        }
        at.start = span->at.end;
    }
}

static bool is_of_range(const struct span *other, const struct span *span)
{
    return other && other->origin == span->origin &&
           memcmp(&other->attributes, &span->attributes, sizeof span->attributes) == 0;
}

struct interval spans_range_of(const struct span *span)
{
    struct interval range = span->at;
    for (const struct span *below; is_of_range(below = spans_find(range.start - 1), span);)
        range.start = below->at.start;
    for (const struct span *above; is_of_range(above = spans_find(range.end), span);)
        range.end = above->at.end;
    return range;
}

void spans_drop(struct interval at)
{
    if (!spans_first(at))
        return;
    intervals_isolate(&spans.all, at);
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        spans_place(span, NULL);
    intervals_erase(&spans.all, at);
    memory_invalidate();
}

bool spans_in_use(void)
{
    return in_use;
}

gpu_set spans_accessed_in_place(const struct span *span)
{
    gpu_set set = 0;
    GPUS_FOREACH (gpu)
        if (span->attributes.access[gpu->index] == KFD_SVM_ACCESS_IN_PLACE)
            set |= gpu->bit;
    return set;
}

void spans_place(struct span *span, struct gpu *holder)
{
    if (span->holder)
        span->holder->use.resident_bytes -= interval_bytes(span->at);
    if (holder)
        holder->use.resident_bytes += interval_bytes(span->at);
    span->holder = holder;
    span->arrival = ++spans.arrivals;
    span->calm_scans = 0;
}

bool spans_is_idle_on_gpu(const struct span *span)
{
    return span->holder && !span->users;
}

uint64_t spans_activity(void)
{
    return spans.arrivals + spans.uses;
}

bool spans_any_resident_beside(const struct gpu *gpu)
{
    GPUS_FOREACH (other)
        if (other != gpu && other->use.resident_bytes)
            return true;
    return false;
}

/** The main stack never goes away, and the runtime's own save areas go through munmap(). */
static bool needs_mark(const struct span *span)
{
    return span->kind != VMA_STACK && !(span->attributes.flags & KFD_SVM_ALWAYS_MAPPED);
}

static bool are_neighbours(const struct span *lower, const struct span *upper)
{
    return lower && upper && lower->at.end == upper->at.start;
}

static bool are_joined(const struct span *lower, const struct span *upper)
{
    return are_neighbours(lower, upper) && lower->is_joined && upper->is_joined;
}

static bool must_differ(const struct span *lower, const struct span *upper)
{
    return are_neighbours(lower, upper) && (lower->holder || upper->holder) &&
           !are_joined(lower, upper);
}

/* The lowest span of a row adapts to the one above it. Linux puts new mappings below old ones, so
 * the rest of the row then keeps its marks. */
static int choose_mark(const struct span *below, const struct span *span)
{
    const struct span *above = spans_next(span, EVERYWHERE);
    if (are_joined(below, span))
        return below->mark;
    if (must_differ(below, span))
        return touch_other_mark(below->mark);
    if (must_differ(span, above) && above->mark)
        return touch_other_mark(above->mark);
    return span->mark ? span->mark : MADV_RANDOM;
}

void spans_mark(void)
{
    const struct span *below = NULL;
    if (!touch_support().marks)
        return;
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE)) {
        if (!needs_mark(span))
            continue;
        int mark = choose_mark(below, span);
        if (mark != span->mark &&
            madvise((void *)span->at.start, interval_bytes(span->at), mark) == 0)
            span->mark = mark;
        below = span;
    }
}

/** Whether @p at is now at most one span, which a fault or a prefetch moves as a whole. */
static bool stays_one_span(struct interval at)
{
    const struct span *span = spans_first(at);
    if (span && (span->at.start != at.start || span->at.end != at.end ||
                 span->attributes.granularity < DEFAULT_GRANULARITY))
        return false;
    return at.end <= interval_block(at.start, KFD_PAGE_BYTES << DEFAULT_GRANULARITY).end;
}

struct interval spans_marks_affected_by(struct interval at)
{
    if (!spans_find(at.start - 1) && stays_one_span(at))
        return at;
    at.start--;
    for (const struct span *above = spans_find(at.end); above && above->at.start <= at.end;
         above = spans_next(above, EVERYWHERE))
        at.end = above->at.end;
    return at;
}

uint64_t spans_marked_end(struct interval at, bool resident_only)
{
    uint64_t end = 0;
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->mark && (span->holder || !resident_only))
            end = span->at.end;
    return end;
}

void spans_reconcile_hole(struct interval hole)
{
    for (const struct span *span; (span = spans_first(hole));) {
        struct interval lost = interval_common(span->at, hole);
        if (span->mark)
            spans_drop(lost);
        hole.start = lost.end;
    }
}

void spans_reconcile(const struct vma *vma)
{
    if (!vma->advised) {
        spans_reconcile_hole(vma->at);
        return;
    }
    for (struct span *span = spans_first(vma->at); span; span = spans_next(span, vma->at)) {
        if (span->readable == vma->readable && span->writable == vma->writable)
            continue;
        struct interval changed = interval_common(span->at, vma->at);
        intervals_isolate(&spans.all, changed);
        span = spans_find(changed.start);
        span->readable = vma->readable;
        span->writable = vma->writable;
        memory_invalidate();
    }
}

static bool is_left_idle(const struct span *span, uint64_t queue_bit)
{
    return span->holder && span->users == queue_bit;
}

/** @return the end of the highest span cleared, or 0. */
static uint64_t clear_touches(uint64_t queue_bit)
{
    uint64_t end = 0;
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE)) {
        if (!is_left_idle(span, queue_bit))
            continue;
        /* A short span can be part of a huge page: one that Linux has made of its own accord, or
         * one of which the program has unmapped or protected the rest. */
        bool is_short = interval_bytes(span->at) < DEVICE_HUGE_BYTES;
        if ((forked || (is_short && span->may_be_huge)) && span->writable)
            touch_prepare(span->at);
        span->may_be_huge = !is_short;
        touch_clear(span->at);
        end = span->at.end;
    }
    return end;
}

static bool touches_remain(uint64_t queue_bit, uint64_t end)
{
    struct vma_reader reader;
    struct vma vma = {0};
    bool remain = false;
    vma_open(&reader, true);
    while (!remain && vma.at.end < end && vma_next(&reader, &vma))
        for (struct span *span = spans_first(vma.at); span; span = spans_next(span, vma.at))
            remain |= vma.referenced && vma.advised && is_left_idle(span, queue_bit);
    vma_close(&reader);
    return remain;
}

void spans_release(uint64_t queue_bit)
{
    uint64_t end = touch_support().touches ? clear_touches(queue_bit) : 0;
    for (int attempt = 0; end && attempt < TOUCH_ATTEMPTS && touches_remain(queue_bit, end);
         attempt++) {
        touch_settle(attempt);
        clear_touches(queue_bit);
    }
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE)) {
        if (span->holder && span->users & queue_bit) {
            span->calm_scans = 0;
            spans.uses++;
        }
        span->users &= ~queue_bit;
        span->former_users &= ~queue_bit;
    }
}

void spans_note_fork(void)
{
    if (in_use)
        forked = true;
}

void spans_after_fork(void)
{
    spans = (struct spans){.all.record_bytes = sizeof(struct span)};
    in_use = false;
    forked = false;
}
