/* Finds the block that a fault belongs to. For a GPU fault, the driver gives only the page. The
 * emulator adds the exact address and the kernel. */
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/peers.h"

/** The last block from HIP that ends at most @p bytes below @p address, or NULL. */
static struct block *block_below(const struct process *process, uint64_t address, uint64_t bytes)
{
    struct block *last = NULL;
    struct range below = {address > bytes ? address - bytes : 0, address};
    for (struct block *block; (block = blocks_in(process, LAYER_HIP, below));) {
        last = block;
        below.start = block->at.end;
    }
    return last;
}

/* Of the blocks that share a page, one that a kernel was given is the likeliest. */
static struct block *block_at(const struct process *process, struct range at)
{
    struct block *first = blocks_live(process, at);
    for (struct block *block = first; block; block = blocks_live(process, at)) {
        if (block->kernel)
            return block;
        at.start = block->at.end;
    }
    return first;
}

static enum cause cause_in(const struct process *process, const struct block *live,
                           struct record_gpu gpu, bool is_pageable)
{
    if (peers_may_be_closed(process, live, gpu))
        return CAUSE_PEER_FAULT;
    return live->kind == UMX_KIND_SYSTEM && is_pageable ? CAUSE_PAGEABLE : CAUSE_FAULT;
}

static struct block *judge(struct process *process, struct range at, struct record_gpu gpu,
                           struct hazard *hazard)
{
    bool readable = hazard->host_memory != HOST_NOTHING_READABLE;
    bool pageable = readable && process->runtime.xnack == UMX_XNACK_OFF;
    struct block *live = block_at(process, at);
    struct block *freed = blocks_in(process, LAYER_FREED, at);
    struct block *just_below = block_below(process, at.start, 2 * UMX_PAGE_BYTES);
    if (just_below && just_below->kernel && !(live && live->kernel) &&
        !(freed && freed->given_freed)) {
        /* This looks like an overrun. But the block below could be a table of pointers, one of
         * which points to the block at the fault. */
        bool has_owner = live ? cause_in(process, live, gpu, pageable) != CAUSE_FAULT
                              : freed && freed->kind != UMX_KIND_SYSTEM;
        if (!has_owner) {
            hazard->cause = CAUSE_OVERRUN;
            return just_below;
        }
        hazard->just_past = just_below->allocation;
    }
    if (live) {
        hazard->cause = cause_in(process, live, gpu, pageable);
        return live;
    }
    if (freed && (freed->kind != UMX_KIND_SYSTEM || !readable)) {
        hazard->cause = CAUSE_FREED_FAULT;
        return freed;
    }
    if (pageable) {
        hazard->cause = CAUSE_PAGEABLE;
        return blocks_elsewhere(process, at);
    }
    struct block *below = block_below(process, at.start, OVERRUN_BYTES);
    hazard->cause = below ? CAUSE_OVERRUN : CAUSE_FAULT;
    return below;
}

static void add_fault(struct model *model, struct process *process, struct record_fault fault,
                      struct record_gpu gpu)
{
    bool exact = process->was_refused;
    struct range at =
        exact ? range_of(process->refused.address, 1) : range_pages(range_of(fault.page, 1));
    struct hazard hazard = {.address = at.start, .host_memory = fault.host_memory, .most = exact};
    struct block *block = judge(process, at, gpu, &hazard);
    if (exact)
        hazard.kernel = model_kernel(model, process, process->refused.kernel);
    else if (block && block->given_freed)
        hazard.kernel = block->given_freed;
    else if (!block || !block->kernel)
        hazard.kernel = process->latest;
    struct kernel *kernel = hazard.kernel || !block ? hazard.kernel : block->kernel;
    if (kernel && gpu.is_known)
        kernel->gpu = gpu;
    hazard.sides[0] = hazards_kernel_side(model, kernel, exact ? process->refused.offset : 0);
    hazard.sides[0].gpu = gpu;
    hazard.sides[0].way = exact && process->refused.is_write ? PARTY_WRITES : PARTY_READS;
    hazards_add(process, block, hazard);
    process->faulted = true;
    process->crash_address = 0;
    process->was_refused = false;
}

void apply_fault(const struct step *step)
{
    struct process *process = step->process;
    add_fault(step->model, process, step->record->fault,
              process->was_refused ? process->refused_on : step->gpu);
}

void apply_crash(const struct step *step)
{
    step->process->crash_address = step->record->crash.address;
    step->process->crash_site = model_name(step->model, step->record->site);
}

/* ROCr can miss a fault that the emulator has reported, so it is added here. A CPU fault counts
 * only if the process never reached exit(). Some language runtimes fault on purpose and go on. */
void finish_faults(struct model *model, struct process *process)
{
    if (process->was_refused) {
        bool is_live = blocks_live(process, range_of(process->refused.address, 1));
        add_fault(model, process,
                  (struct record_fault){.host_memory =
                                            is_live ? HOST_OTHER_MAPPING : HOST_NOTHING_READABLE},
                  process->refused_on);
    }
    struct block *block = blocks_in(process, LAYER_FREED, range_of(process->crash_address, 1));
    if (block && block->kind != UMX_KIND_SYSTEM && !process->exited)
        hazards_add(process, block,
                    (struct hazard){.cause = CAUSE_FREED_CRASH,
                                    .site = process->crash_site,
                                    .address = process->crash_address});
}
