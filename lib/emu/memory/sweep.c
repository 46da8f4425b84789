#include "emu/memory/sweep.h"

#include "emu/memory/checks.h"
#include "emu/memory/lighten.h"
#include "emu/memory/moves.h"
#include "emu/memory/touch.h"
#include "emu/memory/witness.h"

enum {
    CALM_SCANS = 8,     /**< A span may be joined after this many without a use or a touch. */
    LEAST_TO_JOIN = 16, /**< Joining takes a scan of all spans, which fewer would not repay. */
};

/** What a reading of smaps has left to do. */
struct outcome {
    bool is_unclear; /**< Joined spans were touched. */
    size_t joinable;
};

static uint64_t latest_bytes;

uint64_t sweep_latest_bytes(void)
{
    return latest_bytes;
}

void sweep_bring_back(struct interval at)
{
    for (struct span *span = spans_first(at); span; span = spans_next(span, at)) {
        span->calm_scans = 0;
        if (!spans_is_idle_on_gpu(span))
            continue;
        witness_cpu_touch(span->at);
        moves_bring_back(span, SMI_CPU_FAULT, &span->holder->use.returns);
    }
}

static bool any_is_joined(struct interval at)
{
    for (const struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->is_joined)
            return true;
    return false;
}

static void note_touched(struct interval at, struct outcome *outcome)
{
    if (!any_is_joined(at)) {
        sweep_bring_back(at);
        return;
    }
    outcome->is_unclear = true;
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        span->calm_scans = 0;
}

static void note_untouched(struct interval at, struct outcome *outcome)
{
    for (struct span *span = spans_first(at); span; span = spans_next(span, at)) {
        if (!spans_is_idle_on_gpu(span))
            continue;
        if (span->calm_scans < CALM_SCANS)
            span->calm_scans++;
        else if (!span->is_joined)
            outcome->joinable++;
    }
}

static struct outcome read_up_to(uint64_t limit)
{
    struct outcome outcome = {0};
    struct vma_reader reader;
    struct vma vma;
    latest_bytes = 0;
    vma_open(&reader, true);
    for (uint64_t seen = 0; seen < limit && vma_next(&reader, &vma); seen = vma.at.end) {
        spans_reconcile_hole((struct interval){seen, vma.at.start});
        spans_reconcile(&vma);
        if (vma.referenced && touch_support().touches)
            note_touched(vma.at, &outcome);
        else
            note_untouched(vma.at, &outcome);
        lighten(&vma);
        latest_bytes += vma.present;
    }
    vma_close(&reader);
    return outcome;
}

/** Joins the calm spans, and separates the others. */
static void regroup(void)
{
    for (struct span *span = spans_first(EVERYWHERE); span; span = spans_next(span, EVERYWHERE))
        span->is_joined = span->holder && span->calm_scans == CALM_SCANS;
    spans_mark();
}

void sweep_up_to(uint64_t limit)
{
    if (!limit)
        return;
    checks_hold();
    struct outcome outcome = read_up_to(limit);
    while (outcome.is_unclear || outcome.joinable >= LEAST_TO_JOIN) {
        /* Any span may get a new mark, which would hide that its mapping has been replaced. */
        uint64_t end = spans_marked_end(EVERYWHERE, false);
        if (limit < end)
            outcome.is_unclear |= read_up_to(limit = end).is_unclear;
        regroup();
        outcome = outcome.is_unclear ? read_up_to(limit) : (struct outcome){0};
    }
    checks_release();
}
