/* Handles advice, prefetches, copies and the driver's migrations. Finds thrashing, and calls that
 * are given freed memory. */
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"
#include "tools/trace/model/pages.h"

#include <limits.h>
#include <sys/param.h>

/* If a freed block's addresses are mapped again, they may belong to anything, such as a new
 * thread's stack. So a call is then suspected only if it is given the block's start, or if it
 * fails. */
static void check_freed(const struct step *step, uint64_t address, bool on_device, bool unmapped)
{
    struct range at = range_of(address, 1);
    struct block *block = blocks_in(step->process, LAYER_FREED, at);
    if (!block || blocks_live(step->process, at))
        return;
    bool certain = unmapped || (on_device && block_family(block) == UMX_FAMILY_DEVICE);
    bool suspect = address == block->base || record_failed(step->record);
    if (certain || (block->kind != UMX_KIND_SYSTEM && suspect))
        hazards_add(step->process, block,
                    (struct hazard){.cause = certain ? CAUSE_FREED_COPY : CAUSE_FREED_MAYBE_COPY,
                                    .call = model_name(step->model, step->record->call),
                                    .site = model_name(step->model, step->record->site),
                                    .address = address});
}

static void steer(const struct step *step, struct record_span span, block_visitor *visit)
{
    check_freed(step, span.address, false, span.is_unmapped);
    if (!record_failed(step->record))
        blocks_visit(step, range_of(span.address, span.bytes), visit);
}

static void advise_page(struct page *page, enum advice advice, struct record_place place)
{
    if (advice == ADVICE_COARSE_GRAIN || advice == ADVICE_FINE_GRAIN)
        page->coarse = advice == ADVICE_COARSE_GRAIN;
    else if (advice == ADVICE_PREFER || advice == ADVICE_NO_PREFERENCE)
        page->prefers_host = advice == ADVICE_PREFER && place.is_host;
    else if ((advice == ADVICE_ACCESSED_BY || advice == ADVICE_NOT_ACCESSED_BY) && !place.is_host)
        page->mapped_in_place = advice == ADVICE_ACCESSED_BY;
}

static void advise(const struct step *step, struct block *block, struct range part)
{
    if (block) {
        const struct record_advise *given = &step->record->advise;
        block_allocation(step->process, block)->advice[given->place.is_host] |= 1u << given->advice;
        block->grain_is_noted = false;
    }
    if (!block || !block->is_fixed)
        PAGES_FOREACH (address, part)
            advise_page(pages_get(step->process, address), step->record->advise.advice,
                        step->record->advise.place);
}

void apply_advise(const struct step *step)
{
    steer(step, step->record->advise.span, advise);
}

static void prefetch(const struct step *step, struct block *block, struct range part)
{
    bool to_gpu = !step->record->prefetch.to.is_host;
    if (!block || block->is_fixed)
        return;
    block->prefetched |= to_gpu;
    if (block->allocation)
        block->allocation->was_prefetched |= to_gpu;
    PAGES_FOREACH (address, part) {
        struct page *page = pages_get(step->process, address);
        if (page->sent_to_gpu && !to_gpu)
            pages_count_up(&page->planned_trips);
        page->sent_to_gpu = to_gpu;
    }
}

void apply_prefetch(const struct step *step)
{
    steer(step, step->record->prefetch.span, prefetch);
}

static bool is_host(const struct block *block, uint64_t address)
{
    return block ? block_family(block) != UMX_FAMILY_DEVICE : address != 0;
}

enum direction { COPY_IN, COPY_OUT };

static bool is_pageable(const struct block *block)
{
    return !block || block_family(block) == UMX_FAMILY_SYSTEM;
}

static void count_bytes_copied(struct block *block, enum direction direction, uint64_t bytes)
{
    struct allocation *allocation = block->allocation;
    block->was_copied = true;
    if (direction == COPY_IN)
        *(allocation ? &allocation->copied_in : &block->unlisted_in) += bytes;
    else
        *(allocation ? &allocation->copied_out : &block->unlisted_out) += bytes;
}

static void count_host_copy(struct block *block, enum direction direction, uint64_t bytes,
                            bool pageable)
{
    bool in = direction == COPY_IN;
    struct copies *copies = in ? &block->use.in : &block->use.out;
    copies->count++;
    copies->bytes += bytes;
    copies->pageable_bytes += pageable ? bytes : 0;
    copies->whole += bytes >= block->bytes / 2;
    bool *counted = in ? &block->copied_in : &block->copied_out;
    *(in ? &block->use.copies_in : &block->use.copies_out) += !*counted;
    *counted = true;
}

/* A fill, or a copy whose other end is device memory, counts as the GPU's own work on the block. */
static void count_copy(const struct step *step, enum direction direction, uint64_t address,
                       uint64_t other_address)
{
    struct block *block = blocks_live(step->process, range_of(address, 1));
    const struct block *other = blocks_live(step->process, range_of(other_address, 1));
    uint64_t bytes = step->record->copy.bytes;
    if (!block)
        return;
    count_bytes_copied(block, direction, bytes);
    if (is_host(other, other_address))
        count_host_copy(block, direction, bytes, is_pageable(other));
    else
        *(direction == COPY_IN ? &block->use.written : &block->use.read) += bytes;
}

void apply_copy(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    if (!copy->bytes)
        return;
    check_freed(step, copy->to.address, copy->to.said_on_device, copy->to.is_unmapped);
    check_freed(step, copy->from.address, copy->from.said_on_device, copy->from.is_unmapped);
}

void apply_copied(const struct step *step)
{
    const struct record_copy *copy = &step->record->copy;
    if (record_failed(step->record))
        return;
    count_copy(step, COPY_IN, copy->to.address, copy->from.address);
    count_copy(step, COPY_OUT, copy->from.address, copy->to.address);
    step->process->waits += !copy->is_asynchronous && copy->from.address;
}

/* An arrival shows that the CPU had the page, with two exceptions. The page may return after an
 * eviction, or come from another GPU. And a prefetch has an event even for pages that were already
 * there. */
static void count_arrival(struct page *page, bool asked_for)
{
    bool counts = !page->was_taken && !(asked_for && page->on_gpu);
    page->came_again = counts && page->arrivals > 0;
    if (counts)
        pages_count_up(&page->arrivals);
}

/* Whether a page that moves to the host is on its way to another GPU. The driver moves pages
 * between GPUs through the host. A prefetch's event does not say where they go next, and can arrive
 * before the record of its call. So assume another GPU if the program last prefetched the page to a
 * GPU. */
static bool leaves_for_peer(const struct step *step, struct page page)
{
    const struct record_paging *paging = &step->record->paging;
    return paging->kind == PAGING_TO_HOST && step->gpu.is_known &&
           (paging->cause == PAGED_BY_PEER ||
            (paging->cause == PAGED_BY_PREFETCH && page.sent_to_gpu));
}

/* A round trip by two prefetches is not counted as thrashing, since the program asked for it. */
static void move_page(const struct step *step, struct page *page)
{
    const struct record_paging *paging = &step->record->paging;
    bool asked_for = paging->cause == PAGED_BY_PREFETCH, for_peer = leaves_for_peer(step, *page);
    if (paging->kind == PAGING_TO_GPU) {
        count_arrival(page, asked_for);
        page->came_by_fault = !asked_for;
        page->launches_over_link = 0;
    } else if (for_peer && (page->came_by_fault || !asked_for)) {
        page->hops = (uint8_t)MIN(page->hops + 1, UINT8_MAX);
        page->gpus_left |= (uint8_t)(1u << step->gpu.number % CHAR_BIT);
    } else if (page->came_by_fault || !asked_for) {
        pages_count_up(&page->trips);
    }
    page->on_gpu = paging->kind == PAGING_TO_GPU;
    page->was_taken = for_peer || (!page->on_gpu && paging->cause == PAGED_BY_EVICTION);
}

/* Each planned round trip excuses one real trip. On ROCm 5, the prefetch back to the host can
 * overtake the kernel, which then faults the page in again. */
static bool thrashes(struct page page)
{
    return page.trips >= THRASHING_TRIPS + page.planned_trips;
}

/* A page that passes once from each GPU to the next does not count as bouncing. */
static bool bounces(struct page page)
{
    return page.hops >= THRASHING_TRIPS + __builtin_popcount(page.gpus_left);
}

/* Finds the owner of pages that are in no live block. An event can be read just after its block was
 * freed. */
static struct block *owner_of_gap(struct process *process, struct range part)
{
    struct range pages = range_inner_pages(part);
    if (!range_bytes(pages))
        return NULL;
    struct block *freed = blocks_in(process, LAYER_FREED, part);
    return freed && freed->allocation && !range_bytes(freed->doubtful)
               ? freed
               : blocks_elsewhere(process, pages);
}

/* Whether the page moves because kernels use it. A block also migrates together with its
 * neighbours, and when ROCm 5 copies it with XNACK on. Such moves are counted, but give no
 * finding. */
static bool is_for_kernels(const struct step *step, const struct block *block, struct page page)
{
    if (block == &step->process->elsewhere)
        return page.for_kernels;
    return block->kernel || (!step->model->witnessed && !block->was_copied &&
                             (block->allocation->faults || block->prefetched));
}

static void count_hop(const struct step *step, struct block *block, struct range part,
                      uint64_t bytes)
{
    struct hazard hazard = {.cause = CAUSE_BOUNCING, .amount = range_bytes(part)};
    block->allocation->between_gpus += bytes;
    PAGES_FOREACH (address, part) {
        struct page page = pages_peek(step->process, address);
        if (bounces(page) && is_for_kernels(step, block, page))
            hazard.most = MAX(hazard.most, page.hops);
    }
    if (hazard.most)
        hazards_add(step->process, block, hazard);
}

static void count_return(const struct step *step, struct block *block, struct range part)
{
    bool evicted = step->record->paging.cause == PAGED_BY_EVICTION;
    struct hazard hazard = {.cause = evicted ? CAUSE_EVICTIONS : CAUSE_THRASHING,
                            .amount = range_bytes(part)};
    block->use.returned |= !evicted;
    block->allocation->evicted += evicted ? range_bytes(part) : 0;
    PAGES_FOREACH (address, part) {
        struct page page = pages_peek(step->process, address);
        if (thrashes(page) && is_for_kernels(step, block, page))
            hazard.most = MAX(hazard.most, page.trips);
    }
    if (hazard.most)
        hazards_add(step->process, block, hazard);
}

/* The rest of a block's last page moves with it, and counts as the block's. */
static uint64_t bytes_moved(const struct process *process, struct range part)
{
    struct range pages = range_pages(part);
    if (blocks_live(process, (struct range){pages.start, part.start}))
        pages.start = part.start;
    if (blocks_live(process, (struct range){part.end, pages.end}))
        pages.end = part.end;
    return range_bytes(pages);
}

static void count_arrivals(const struct process *process, struct use *use, struct range part)
{
    PAGES_FOREACH (address, part) {
        struct page page = pages_peek(process, address);
        use->arrivals = MAX(use->arrivals, page.arrivals);
        use->came_again += page.came_again ? UMX_PAGE_BYTES : 0;
    }
}

static void count_paging(const struct step *step, struct block *block, struct range part)
{
    struct process *process = step->process;
    uint64_t bytes = block ? bytes_moved(process, part) : range_bytes(range_inner_pages(part));
    if (!block && !(block = owner_of_gap(process, part)))
        return;
    struct allocation *allocation = block_allocation(process, block);
    if (step->record->paging.kind == PAGING_TO_GPU) {
        allocation->to_device += bytes;
        allocation->holders |= gpu_bit(step->gpu);
        count_arrivals(process, &block->use, part);
        return;
    }
    allocation->to_host += bytes;
    if (leaves_for_peer(step, pages_peek(process, part.start)))
        count_hop(step, block, part, bytes);
    else
        count_return(step, block, part);
}

void apply_paging(const struct step *step)
{
    const struct record_paging *paging = &step->record->paging;
    struct range range = range_of(paging->address, paging->bytes);
    if (paging->kind == PAGING_FAULT) {
        struct block *block = blocks_claimant(step->process, range.start);
        if (block || (block = owner_of_gap(step->process, range)))
            block_allocation(step->process, block)->faults++;
        return;
    }
    PAGES_FOREACH (address, range)
        move_page(step, pages_get(step->process, address));
    blocks_visit(step, range, count_paging);
}
