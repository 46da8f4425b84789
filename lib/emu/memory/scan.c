#include "emu/memory/scan.h"

#include "emu/device/device.h"
#include "emu/memory/lull.h"
#include "emu/memory/moves.h"
#include "emu/memory/sweep.h"
#include "emu/memory/touch.h"

#include <sys/param.h>

/* To look at more spans than this one by one takes longer than a scan. */
enum { MOST_SINGLE_LOOKS = 8 };

static atomic_bool on_demand_allowed, prompt_wanted;

/** How far the latest job had to scan. The next job probably uses the same arrays. */
static uint64_t latest_need;

void scan_allow_on_demand(void)
{
    on_demand_allowed = true;
}

bool scan_stay_prompt(void)
{
    return !atomic_exchange(&prompt_wanted, true) && on_demand_allowed;
}

bool scan_is_prompt(void)
{
    return prompt_wanted || !on_demand_allowed;
}

void scan_all(void)
{
    sweep_up_to(spans_marked_end(EVERYWHERE, false));
}

void scan_resident(void)
{
    if (spans_any_resident_beside(NULL))
        sweep_up_to(spans_marked_end(EVERYWHERE, true));
}

/** Whether @p span is on the host, and its mappings are still those that were marked. */
static bool is_unchanged_on_host(const struct span *span)
{
    struct vma vma;
    if (span->holder)
        return false;
    for (uint64_t address = span->at.start; span->mark && address < span->at.end;
         address = vma.at.end)
        if (!vma_find(address, false, &vma) || vma.readable != span->readable ||
            vma.writable != span->writable || !touch_has_mark(&vma, address, span->mark))
            return false;
    return true;
}

/* A prompt scan is also for the touches of other spans, but only one on a GPU can have any. */
static bool may_skip_other_spans(void)
{
    return !scan_is_prompt() || !spans_any_resident_beside(NULL) || lull_is_on();
}

bool scan_is_needless(struct interval at)
{
    size_t looks = 0;
    if (!may_skip_other_spans())
        return false;
    for (const struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (++looks > MOST_SINGLE_LOOKS || machine_gpu_with_id(span->attributes.prefetch) ||
            !is_unchanged_on_host(span))
            return false;
    return true;
}

/** How far a scan must go before the spans of @p at change; 0 if none is needed. */
static uint64_t need_of(struct interval at)
{
    if (moves_may_displace(interval_bytes(at)))
        return spans_marked_end(EVERYWHERE, false);
    return spans_marked_end(spans_marks_affected_by(at), false);
}

void scan_before_change(struct interval at)
{
    if (scan_is_prompt())
        scan_all();
    else
        sweep_up_to(need_of(at));
}

/** What a fault at @p address would make into a span. */
static struct interval fault_window(uint64_t address)
{
    struct interval window = interval_block(address, SPANS_FAULT_WINDOW_BYTES);
    struct vma vma;
    return vma_find(address, false, &vma) ? interval_common(window, vma.at) : window;
}

/** Whether @p job can use @p span as the emulator knows it, if that takes no fault. */
static bool is_up_to_date(const struct job *job, const struct span *span)
{
    if (span->users & job->queue_bit)
        return true;
    return !span->holder && (span->at.end <= job->scanned_to || is_unchanged_on_host(span));
}

/** How far a scan must go before @p job uses @p address: 0 if none is needed, and UINT64_MAX
 *  for all spans. */
static uint64_t need_of_use(const struct job *job, uint64_t address)
{
    const struct span *span = spans_find(address);
    bool faults = !span || (device_xnack() && !(span->mapped & job->gpu->bit));
    if (!faults && may_skip_other_spans() && is_up_to_date(job, span))
        return 0;
    if (scan_is_prompt())
        return UINT64_MAX;
    if (faults)
        return need_of(span ? span->at : fault_window(address));
    return spans_marked_end(span->at, false);
}

void scan_before_use(struct job *job, uint64_t address)
{
    if (job->scanned_to == UINT64_MAX)
        return;
    uint64_t need = need_of_use(job, address);
    if (need && need != UINT64_MAX && !job->scanned_to) {
        job->scanned_to = MAX(need, latest_need);
        sweep_up_to(job->scanned_to);
        latest_need = need;
        need = need_of_use(job, address); /* The scan may have dropped or moved the span. */
    }
    /* Each scan starts at address 0, so a job's second scan covers all that a third could need. */
    if (need > job->scanned_to) {
        scan_all();
        job->scanned_to = UINT64_MAX;
        need = spans_marked_end(EVERYWHERE, false);
    }
    latest_need = MAX(latest_need, need);
}

static size_t count_idle_on_gpu(struct interval at)
{
    size_t count = 0;
    for (const struct span *span = spans_first(at); span; span = spans_next(span, at))
        count += spans_is_idle_on_gpu(span);
    return count;
}

/** Looks at each span of @p at on its own. @return false if some span needs a scan instead. */
static bool look_one_by_one(struct interval at)
{
    if (count_idle_on_gpu(at) > MOST_SINGLE_LOOKS)
        return false;
    for (const struct span *span = spans_first(at); span; span = spans_next(span, at)) {
        if (!spans_is_idle_on_gpu(span))
            continue;
        struct vma vma;
        bool is_inside = at.start <= span->at.start && span->at.end <= at.end;
        if (!is_inside || !touch_look_at_unused(span->at, &vma))
            return false;
        if (vma.advised && vma.referenced)
            sweep_bring_back(span->at);
    }
    return true;
}

void scan_before_unmap(struct interval at)
{
    if (scan_is_prompt())
        scan_resident();
    else if (touch_support().touches && !look_one_by_one(at))
        sweep_up_to(spans_marked_end(at, true));
}
