#include "emu/memory/paging.h"

#include "emu/device/device.h"
#include "emu/device/settings.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lock.h"
#include "emu/memory/smi.h"
#include "emu/memory/spans.h"
#include "emu/memory/stats.h"
#include "emu/memory/touch.h"

enum { FAULT_WINDOW_BYTES = 2 << 20, LARGEST_GRANULARITY = 40 };

/** Stands for the prefetch among a span's users; no queue has this bit. */
#define PREFETCH_BIT (UINT64_C(1) << 63)

static struct paging totals;
static struct paging returns; /**< Moves that are no part of a job or a prefetch. */
static uint64_t returns_charged;

/** Makes the granule that holds @p address, clipped to its span, a span of its own. */
static struct span *isolate_granule(uint64_t address)
{
    const struct span *span = spans_find(address);
    uint32_t shift = span->attributes.granularity;
    uint64_t bytes = (uint64_t)KFD_PAGE_BYTES
                     << (shift < LARGEST_GRANULARITY ? shift : LARGEST_GRANULARITY);
    struct interval whole = span->at;
    spans_isolate(interval_common(whole, interval_block(address, bytes)));
    /* With the last granule apart too, the marks of a sweep do not ripple into the spans above. */
    spans_isolate(interval_common(whole, interval_block(whole.end - 1, bytes)));
    return spans_find(address);
}

static void move(struct span *span, bool to_device, struct paging *account)
{
    uint64_t bytes = interval_bytes(span->at);
    *(to_device ? &account->to_device : &account->to_host) += bytes;
    *(to_device ? &totals.to_device : &totals.to_host) += bytes;
    if (to_device)
        touch_prepare(span->at);
    if (span->users)
        memory_invalidate();
    spans_set_resident(span, to_device);
    span->mapped = to_device;
}

static void bring_back(struct span *span, enum smi_trigger trigger, struct paging *account)
{
    move(span, false, account);
    smi_migration(span->at, false, &span->attributes, trigger);
}

static struct span *oldest_resident(void)
{
    struct span *oldest = NULL;
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE))
        if (span->arrival && (!oldest || span->arrival < oldest->arrival))
            oldest = span;
    return oldest;
}

static void evict(struct span *span, struct paging *account)
{
    span->former_users |= span->users;
    bring_back(span, SMI_EVICTION, account);
}

/** Adds and removes no span. */
static bool make_room(uint64_t bytes, struct paging *account)
{
    uint64_t room = settings()->memory_bytes - buffers_device_bytes();
    if (bytes > room)
        return false;
    while (spans_resident_bytes() > room - bytes)
        evict(oldest_resident(), account);
    return true;
}

/** Only private anonymous memory moves. The runtime's save areas are never used, and stay. */
static bool can_move_in(const struct span *span)
{
    return !span->arrival && span->writable &&
           (span->kind == VMA_ANONYMOUS || span->kind == VMA_HEAP) &&
           !(span->attributes.flags & KFD_SVM_ALWAYS_MAPPED);
}

static bool move_in(struct span *span, struct paging *account)
{
    if (!can_move_in(span) || !make_room(interval_bytes(span->at), account))
        return false;
    move(span, true, account);
    return true;
}

static bool fault_wants_device(const struct span *span)
{
    if (span->attributes.preferred != KFD_NOWHERE)
        return span->attributes.preferred == KFD_GPU_ID;
    return span->attributes.access == KFD_SVM_ACCESS || span->arrival;
}

static struct span *handle_fault(struct job *job, uint64_t address, bool write)
{
    struct span *span = isolate_granule(address);
    smi_fault_start(address, write);
    bool moved = fault_wants_device(span) && move_in(span, &job->paging);
    if (moved)
        smi_migration(span->at, true, &span->attributes, SMI_GPU_FAULT);
    span->mapped = true;
    spans_mark();
    job->paging.faults++;
    totals.faults++;
    smi_fault_end(address, moved);
    return span;
}

/** The span that a fault makes where the driver knew of none. */
static struct span *span_for_fault(uint64_t address)
{
    struct vma vma;
    if (!vma_find(address, false, &vma) || !vma.readable || vma.kind == VMA_DEVICE)
        return NULL;
    struct interval window = interval_block(address, FAULT_WINDOW_BYTES);
    window = interval_common(interval_common(window, vma.at), spans_gap(address));
    if (buffers_overlap(window))
        window = interval_block(address, KFD_PAGE_BYTES);
    spans_cover(window, &vma);

    struct span *span = spans_find(address);
    if (vma.kind == VMA_HEAP || vma.kind == VMA_STACK)
        span->attributes.preferred = KFD_HOST;
    return span;
}

static bool gpu_may_write(const struct span *span)
{
    return span->writable && !(span->attributes.flags & KFD_SVM_READ_ONLY);
}

bool paging_map(struct job *job, uint64_t address, bool write, struct mapping *mapping)
{
    /* Jobs that use only buffers are spared the scan. */
    if (!job->uses_svm)
        paging_scan();
    job->uses_svm = true;
    struct span *span = spans_find(address);
    if (!span && device_xnack())
        span = span_for_fault(address);
    if (!span || !span->readable || span->attributes.access == KFD_SVM_NO_ACCESS ||
        (write && !gpu_may_write(span)))
        return false;
    /* A GPU's workgroups sweep a buffer side by side. Here they take turns, and those that come
     * after an eviction count as having come before it: or each would fault the buffer in anew. */
    bool came_late = span->former_users & job->queue_bit;
    if (!span->mapped && !came_late && device_xnack())
        span = handle_fault(job, address, write);

    span->users |= job->queue_bit;
    *mapping = (struct mapping){
        .at = span->at,
        .host = (unsigned char *)span->at.start,
        .place = span->arrival || came_late ? ISA_DEVICE : ISA_HOST,
        .writable = gpu_may_write(span),
        .fine = span->attributes.flags & KFD_SVM_COHERENT,
    };
    return true;
}

/** Prefetches the first granule of @p span. @return that granule, or NULL if nothing moved. */
static struct span *prefetch_granule(struct span *span, struct paging *account)
{
    if (span->attributes.prefetch == KFD_HOST && span->arrival) {
        move(span, false, account);
        span->mapped = span->attributes.access == KFD_SVM_ACCESS_IN_PLACE;
        return span;
    }
    if (span->attributes.prefetch != KFD_GPU_ID || !can_move_in(span))
        return NULL;
    span = isolate_granule(span->at.start);
    if (!move_in(span, account))
        return NULL;
    span->users |= PREFETCH_BIT;
    return span;
}

/** Reports a run of granules that are bound for one side as one migration, as the driver does. */
static void report_run(const struct span *run)
{
    if (run->at.end)
        smi_migration(run->at, run->arrival, &run->attributes, SMI_PREFETCH);
}

static void charge_move(const char *name, const struct paging *moved)
{
    struct cost cost = cost_of_move(settings()->platform->rates, moved);
    stats_add_move(name, moved, cost);
    clock_spend(cost);
}

void paging_prefetch(struct interval at)
{
    struct paging account = {0};
    struct span run = {0};
    bool any_moved = false;
    for (struct span *span; (span = spans_first(at));) {
        uint64_t start = span->at.start;
        const struct span *moved = prefetch_granule(span, &account);
        const struct span *done = spans_find(start);
        at.start = done->at.end;
        any_moved |= moved != NULL;
        /* The event covers pages that were on the GPU already, as it does in Linux 7.2. */
        if (!moved && !(done->arrival && done->attributes.prefetch == KFD_GPU_ID))
            continue;
        if (done->at.start == run.at.end && !done->arrival == !run.arrival) {
            run.at.end = done->at.end;
        } else {
            report_run(&run);
            run = *done;
        }
    }
    report_run(&run);
    spans_mark();
    spans_release(PREFETCH_BIT);
    if (any_moved)
        charge_move("(prefetch)", &account);
}

void paging_pin(struct interval at)
{
    if (!spans_first(at))
        return;
    paging_scan();
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->arrival)
            bring_back(span, SMI_CPU_FAULT, &returns);
}

bool paging_reserve(uint64_t bytes)
{
    if (bytes + buffers_device_bytes() + spans_resident_bytes() > settings()->memory_bytes)
        paging_scan();
    return make_room(bytes, &returns);
}

static void bring_back_touched(struct interval at)
{
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->arrival && !span->users)
            bring_back(span, SMI_CPU_FAULT, &returns);
}

static void scan_up_to(uint64_t limit)
{
    if (!limit)
        return;
    struct vma_reader reader;
    struct vma vma;
    vma_open(&reader, true);
    for (uint64_t seen = 0; seen < limit && vma_next(&reader, &vma); seen = vma.at.end) {
        spans_reconcile_hole((struct interval){seen, vma.at.start});
        spans_reconcile(&vma);
        if (vma.referenced && touch_support().touches)
            bring_back_touched(vma.at);
        touch_lighten(&vma);
    }
    vma_close(&reader);
}

void paging_scan(void)
{
    scan_up_to(spans_marked_end(false));
}

void paging_scan_resident(void)
{
    if (spans_resident_bytes())
        scan_up_to(spans_marked_end(true));
}

uint64_t paging_returned(void)
{
    return returns.to_host;
}

void paging_charge_returns(uint64_t returned)
{
    if (returned <= returns_charged)
        return;
    charge_move("(back to the host)", &(struct paging){.to_host = returned - returns_charged});
    returns_charged = returned;
}

struct paging paging_totals(void)
{
    return totals;
}

void paging_after_fork(void)
{
    totals = returns = (struct paging){0};
    returns_charged = 0;
}
