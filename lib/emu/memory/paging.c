#include "emu/memory/paging.h"

#include "emu/device/device.h"
#include "emu/memory/buffers.h"
#include "emu/memory/checks.h"
#include "emu/memory/moves.h"
#include "emu/memory/scan.h"
#include "emu/memory/stats.h"
#include "emu/memory/witness.h"

enum { LARGEST_GRANULARITY = 40 };

/** Makes the granule that holds @p address, clipped to its span, a span of its own. */
static struct span *isolate_granule(uint64_t address)
{
    const struct span *span = spans_find(address);
    uint32_t shift = span->attributes.granularity;
    uint64_t bytes = (uint64_t)KFD_PAGE_BYTES
                     << (shift < LARGEST_GRANULARITY ? shift : LARGEST_GRANULARITY);
    struct interval whole = span->at;
    spans_isolate(interval_common(whole, interval_block(address, bytes)));
    /* The last granule becomes a span too. It keeps its mark while a kernel works through the
     * granules below it, so the spans above it need no new marks meanwhile. */
    spans_isolate(interval_common(whole, interval_block(whole.end - 1, bytes)));
    return spans_find(address);
}

/** Where a fault of @p gpu puts the pages; NULL for the host. All GPUs are in one hive, so each can
 *  reach what another holds. */
static struct gpu *place_after_fault(const struct span *span, struct gpu *gpu)
{
    if (span->attributes.preferred != KFD_NOWHERE)
        return machine_gpu_with_id(span->attributes.preferred);
    return span->attributes.access[gpu->index] == KFD_SVM_ACCESS ? gpu : span->holder;
}

/** @return whether the pages have moved. */
static bool move_for_fault(struct job *job, struct span *span)
{
    struct gpu *goal = place_after_fault(span, job->gpu);
    if (!goal && span->holder) {
        moves_evict(span, SMI_GPU_FAULT, &job->paging);
        return true;
    }
    if (!goal || !moves_to_gpu(span, goal, SMI_GPU_FAULT, &job->paging))
        return false;
    smi_migration(goal, span->at, true, &span->attributes, SMI_GPU_FAULT);
    checks_migrated(job, span->at);
    return true;
}

static struct span *handle_fault(struct job *job, uint64_t address, bool write)
{
    struct gpu *gpu = job->gpu;
    struct span *span = isolate_granule(address);
    smi_fault_start(gpu, address, write);
    bool moved = move_for_fault(job, span);
    if (!moved)
        job->paging.in_place += interval_bytes(span->at);
    span->mapped |= gpu->bit;
    spans_mark();
    job->paging.faults++;
    gpu->use.totals.faults++;
    smi_fault_end(gpu, address, moved);
    return span;
}

/** Creates the span for a fault in memory that the driver has not seen before. */
static struct span *span_for_fault(uint64_t address)
{
    struct vma vma;
    if (!vma_find(address, false, &vma) || !vma.readable || vma.kind == VMA_DEVICE)
        return NULL;
    struct interval window = interval_block(address, SPANS_FAULT_WINDOW_BYTES);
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
    scan_before_use(job, address);
    job->uses_svm = true;
    struct span *span = spans_find(address);
    if (!span && device_xnack())
        span = span_for_fault(address);
    if (!span || !span->readable || span->attributes.access[job->gpu->index] == KFD_SVM_NO_ACCESS ||
        (write && !gpu_may_write(span)))
        return false;
    /* On a GPU, the workgroups of a kernel go through an array at the same time. Here they run one
     * after another. One that reaches a span after its eviction is treated as if it had come before
     * the eviction. Otherwise each workgroup would migrate the whole array again. */
    bool came_late = span->former_users & job->queue_bit;
    if (!(span->mapped & job->gpu->bit) && !came_late && device_xnack())
        span = handle_fault(job, address, write);

    /* Only a kernel gives pages a home. A copy engine's speed does not depend on their APU. */
    if (job->kernel && !span->home && job->gpu->platform->rules.has_one_memory)
        span->home = job->gpu;
    span->users |= job->queue_bit;
    const struct gpu *holder = came_late ? job->gpu : span->holder;
    *mapping = (struct mapping){
        .at = span->at,
        .host = (unsigned char *)span->at.start,
        .place = holder == job->gpu ? ISA_DEVICE : ISA_HOST,
        .holder = holder,
        .home = job->kernel ? span->home : NULL,
        .writable = gpu_may_write(span),
        .fine = span->attributes.flags & KFD_SVM_COHERENT,
    };
    return true;
}

/** Prefetches the first granule of @p span, and adds the move to one GPU's entry in @p accounts.
 *  @return the GPU that the granule has left for the host, or the GPU that was asked for if the
 *  granule is there now; otherwise NULL. */
static const struct gpu *prefetch_granule(struct span *span, struct paging *accounts)
{
    const struct gpu *holder = span->holder;
    if (span->attributes.prefetch == KFD_HOST && holder) {
        moves_to_host(span, &accounts[holder->index]);
        span->mapped = spans_accessed_in_place(span);
        return holder;
    }
    struct gpu *goal = machine_gpu_with_id(span->attributes.prefetch);
    if (goal && moves_can_go_to(span, goal)) {
        span = isolate_granule(span->at.start);
        if (moves_to_gpu(span, goal, SMI_PREFETCH, &accounts[goal->index]))
            span->users |= JOB_PREFETCH_BIT;
    }
    /* The event covers pages that were on the GPU already, as it does in Linux 7.2. */
    return span->holder == goal ? goal : NULL;
}

/** Adjacent granules that a prefetch takes to one GPU, or from it to the host. The driver reports
 *  them as one migration. */
struct run {
    const struct gpu *gpu; /**< NULL before the first granule. */
    struct span pages;
};

static void report_run(const struct run *run)
{
    if (run->gpu)
        smi_migration(run->gpu, run->pages.at, run->pages.holder, &run->pages.attributes,
                      SMI_PREFETCH);
}

static void extend_run(struct run *run, const struct gpu *gpu, const struct span *granule)
{
    if (gpu == run->gpu && granule->holder == run->pages.holder &&
        granule->at.start == run->pages.at.end) {
        run->pages.at.end = granule->at.end;
    } else {
        report_run(run);
        *run = (struct run){gpu, *granule};
    }
}

static struct cost charge_move(const struct gpu *gpu, const char *name, const struct paging *moved,
                               void (*witness)(const struct paging *moved, struct cost cost))
{
    struct cost cost = cost_of_move(&gpu->rates, moved);
    stats_add_move(name, moved, cost);
    witness(moved, cost);
    return cost;
}

void paging_prefetch(struct interval at, struct cost costs[MACHINE_MOST_GPUS])
{
    struct paging accounts[MACHINE_MOST_GPUS] = {0};
    struct run run = {0};
    for (struct span *span; (span = spans_first(at));) {
        uint64_t start = span->at.start;
        const struct gpu *gpu = prefetch_granule(span, accounts);
        const struct span *done = spans_find(start);
        at.start = done->at.end;
        if (gpu)
            extend_run(&run, gpu, done);
    }
    report_run(&run);
    spans_mark();
    spans_release(JOB_PREFETCH_BIT);
    GPUS_FOREACH (gpu)
        if (accounts[gpu->index].to_device || accounts[gpu->index].to_host)
            costs[gpu->index] =
                charge_move(gpu, "(prefetch)", &accounts[gpu->index], witness_prefetch);
}

void paging_pin(struct interval at)
{
    if (!spans_first(at) || scan_is_needless(at))
        return;
    scan_before_change(at);
    for (struct span *span = spans_first(at); span; span = spans_next(span, at))
        if (span->holder)
            moves_bring_back(span, SMI_CPU_FAULT, &span->holder->use.returns);
}

bool paging_reserve(struct gpu *gpu, uint64_t bytes)
{
    if (bytes + gpu->use.resident_bytes > gpu_available_bytes(gpu))
        scan_all();
    return moves_make_room(gpu, bytes, &gpu->use.returns);
}

struct cost paging_charge_returns(struct gpu *gpu, uint64_t returned)
{
    if (returned <= gpu->use.returns_charged)
        return (struct cost){0};
    struct paging unpaid = {.to_host = returned - gpu->use.returns_charged};
    gpu->use.returns_charged = returned;
    return charge_move(gpu, "(back to the host)", &unpaid, witness_return);
}
