#include "emu/kfd/svm.h"

#include "emu/device/settings.h"
#include "emu/memory/buffers.h"
#include "emu/memory/checks.h"
#include "emu/memory/lock.h"
#include "emu/memory/paging.h"
#include "emu/memory/scan.h"
#include "emu/memory/spans.h"
#include "emu/queues/pace.h"

#include <errno.h>
#include <string.h>

enum { GRANULARITY_LIMIT = 0x3f };

/** Checks that all of @p at is mapped, and is not a device file.
 *  @param cover  Also creates spans where there are none. */
static bool walk_mappings(struct interval at, bool cover)
{
    struct vma_reader reader;
    struct vma vma;
    vma_open(&reader, false);
    while (at.start < at.end && vma_next_from(&reader, at.start, &vma) &&
           vma.at.start <= at.start) {
        if (vma.kind == VMA_DEVICE)
            break;
        if (cover)
            spans_cover(at, &vma);
        at.start = vma.at.end;
    }
    vma_close(&reader);
    return at.start >= at.end;
}

static bool is_valid(struct kfd_svm_attribute attribute)
{
    bool is_gpu = machine_gpu_with_id(attribute.value);
    bool is_place = is_gpu || attribute.value == KFD_HOST;
    switch (attribute.type) {
    case KFD_SVM_PREFERRED:
        return is_place || attribute.value == KFD_NOWHERE;
    case KFD_SVM_PREFETCH:
        return is_place;
    case KFD_SVM_ACCESS:
    case KFD_SVM_ACCESS_IN_PLACE:
    case KFD_SVM_NO_ACCESS:
        return is_gpu;
    default:
        return attribute.type <= KFD_SVM_GRANULARITY;
    }
}

static void apply(struct attributes *to, struct kfd_svm_attribute attribute)
{
    switch (attribute.type) {
    case KFD_SVM_PREFERRED:
        to->preferred = attribute.value;
        break;
    case KFD_SVM_PREFETCH:
        to->prefetch = attribute.value;
        break;
    case KFD_SVM_SET_FLAGS:
        to->flags |= attribute.value;
        break;
    case KFD_SVM_CLEAR_FLAGS:
        to->flags &= ~attribute.value;
        break;
    case KFD_SVM_GRANULARITY:
        to->granularity = attribute.value < GRANULARITY_LIMIT ? attribute.value : GRANULARITY_LIMIT;
        break;
    default:
        to->access[machine_gpu_with_id(attribute.value)->index] = (uint8_t)attribute.type;
    }
}

static bool prefetches(const struct kfd_svm *svm)
{
    for (uint32_t i = 0; i < svm->count; i++)
        if (svm->attributes[i].type == KFD_SVM_PREFETCH)
            return true;
    return false;
}

/** @return whether the request changes the attributes or asks for a prefetch. */
static bool update(struct span *span, const struct kfd_svm *svm)
{
    struct attributes before = span->attributes;
    for (uint32_t i = 0; i < svm->count; i++)
        apply(&span->attributes, svm->attributes[i]);
    /* With XNACK, the driver maps pages only at a fault, or here when their flags change. */
    if (span->attributes.flags != before.flags)
        span->mapped |= spans_accessed_in_place(span);
    return prefetches(svm) || memcmp(&before, &span->attributes, sizeof before) != 0;
}

static int set_attributes(const struct kfd_svm *svm, struct interval at, struct cost *costs)
{
    for (uint32_t i = 0; i < svm->count; i++)
        if (!is_valid(svm->attributes[i]))
            return EINVAL;
    walk_mappings(at, true);
    spans_isolate(at);
    bool changed = false;
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        changed |= update(span, svm);
    spans_mark();
    if (changed) {
        memory_invalidate();
        /* The driver keeps the prefetch location, so any later change repeats the prefetch. */
        paging_prefetch(at, costs);
    }
    return 0;
}

/** What a range's pages have in common. */
struct summary {
    struct attributes common;
    uint32_t any_flags;
};

static void fold(struct summary *summary, const struct attributes *next)
{
    struct attributes *common = &summary->common;
    if (common->preferred != next->preferred)
        common->preferred = KFD_NOWHERE;
    if (common->prefetch != next->prefetch)
        common->prefetch = KFD_NOWHERE;
    GPUS_FOREACH (gpu)
        if (common->access[gpu->index] != next->access[gpu->index])
            common->access[gpu->index] = KFD_SVM_NO_ACCESS;
    if (common->granularity > next->granularity)
        common->granularity = next->granularity;
    common->flags &= next->flags;
    summary->any_flags |= next->flags;
}

static struct summary summarise(struct interval at)
{
    struct summary summary = {0};
    for (uint64_t address = at.start; address < at.end;) {
        const struct span *span = spans_find(address);
        struct attributes next = span ? span->attributes : spans_default_attributes();
        if (address == at.start)
            summary.common = next;
        fold(&summary, &next);
        address = span ? span->at.end : spans_gap(address).end;
    }
    return summary;
}

static int get_attributes(struct kfd_svm *svm, struct interval at)
{
    struct summary summary = summarise(at);
    const uint32_t values[] = {
        [KFD_SVM_PREFERRED] = summary.common.preferred,
        [KFD_SVM_PREFETCH] = summary.common.prefetch,
        [KFD_SVM_SET_FLAGS] = summary.common.flags,
        [KFD_SVM_CLEAR_FLAGS] = ~summary.any_flags,
        [KFD_SVM_GRANULARITY] = summary.common.granularity,
    };
    for (struct kfd_svm_attribute *a = svm->attributes; a < svm->attributes + svm->count; a++) {
        if (a->type == KFD_SVM_ACCESS_IN_PLACE || a->type == KFD_SVM_NO_ACCESS ||
            a->type > KFD_SVM_GRANULARITY)
            return EINVAL;
        const struct gpu *gpu = machine_gpu_with_id(a->value);
        if (a->type != KFD_SVM_ACCESS)
            a->value = values[a->type];
        else if (gpu)
            a->type = summary.common.access[gpu->index];
        else
            return EINVAL;
    }
    return 0;
}

/* A scan is slow, and a range that stays on the host seldom needs one. The exception is a range
 * between two spans. The upper one may then get a new mark, which would hide that the program has
 * unmapped it. */
static bool needs_scan(const struct kfd_svm *svm, struct interval at)
{
    const struct span *above = spans_find(at.end);
    return prefetches(svm) || (above && above->holder && spans_find(at.start - 1)) ||
           (spans_first(at) && !scan_is_needless(at));
}

static int serve(struct kfd_svm *svm, struct cost *costs)
{
    struct interval at = {svm->start, svm->start + svm->bytes};
    if (!settings()->hmm)
        return EPERM;
    if (!at.start || at.end <= at.start || (at.start | at.end) % KFD_PAGE_BYTES ||
        svm->operation > KFD_SVM_GET)
        return EINVAL;
    if (!walk_mappings(at, false))
        return EFAULT;
    if (buffers_overlap(at))
        return EADDRINUSE;
    if (needs_scan(svm, at))
        scan_before_change(at);
    return svm->operation == KFD_SVM_SET ? set_attributes(svm, at, costs) : get_attributes(svm, at);
}

int svm_request(void *request)
{
    struct cost costs[MACHINE_MOST_GPUS] = {0};
    checks_hold();
    memory_lock();
    int error = serve(request, costs);
    memory_unlock();
    checks_release();
    GPUS_FOREACH (gpu)
        pace_spend(NULL, costs[gpu->index]);
    return error;
}
