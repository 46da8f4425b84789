/* Records which memory kernels use. The emulator reports what they touched. Without it, only the
 * addresses in their arguments are known. */
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"
#include "tools/trace/model/pages.h"
#include "tools/trace/model/peers.h"

#include <sys/param.h>

/* The grain is noted at the launch, because a program can remove its advice before it frees a
 * block. Kokkos does that. */
static void note_grain(const struct process *process, struct block *block)
{
    if (block->grain_is_noted || block->layer == LAYER_FREED || block == &process->elsewhere)
        return;
    block->use.grain = grain_of_both(block->use.grain, block_grain(process, block, block->at));
    block->grain_is_noted = true;
}

/** @return false if this launch has been counted for the block already. */
static bool count_launch(struct process *process, struct block *block, struct kernel *kernel)
{
    block_allocation(process, block);
    block->kernel = kernel;
    if (block->launch == process->launches)
        return false;
    block->launch = process->launches;
    block->use.turns += block->copied_in || block->copied_out || !block->use.launches;
    block->use.waits += block->use.launches && block->waits != process->waits;
    block->waits = process->waits;
    block->use.launches++;
    block->use.gpus |= gpu_bit(kernel->gpu);
    note_grain(process, block);
    block->was_watched = block->cpu_had_turn = false;
    block->copied_in = block->copied_out = false;
    block->touched = 0;
    return true;
}

static bool is_stuck_on_host(const struct process *process, const struct block *block,
                             struct page page)
{
    return block_family(block) == UMX_FAMILY_MANAGED && process->runtime.xnack == UMX_XNACK_OFF &&
           process->platform->model != UMX_MODEL_SHARED && !page.prefers_host &&
           !page.mapped_in_place;
}

static void suspect_link(struct process *process, struct block *block, uint64_t address)
{
    if (block->prefetched || block->bytes <= (OVER_LINK_PAGES - 1) * UMX_PAGE_BYTES ||
        !is_stuck_on_host(process, block, pages_peek(process, address)))
        return;
    struct page *page = pages_get(process, address);
    /* Launches that move through a page row by row do not reuse the same memory. */
    bool steps_on = page->launches_over_link && address > block->given_at &&
                    address / UMX_PAGE_BYTES == block->given_at / UMX_PAGE_BYTES;
    block->given_at = address;
    if (steps_on)
        return;
    uint16_t launches = pages_count_up(&page->launches_over_link);
    if (launches >= OVER_LINK_LAUNCHES)
        hazards_add(process, block,
                    (struct hazard){.cause = CAUSE_MAYBE_OVER_LINK, .most = launches});
}

/* Only the grain of the page at the address counts, since advice can cover a part of a pool. */
static void suspect_atomics(struct process *process, struct block *block, struct kernel *kernel,
                            struct record_argument argument)
{
    umx_grain grain = block_grain(process, block, range_of(argument.address, 1));
    if (grain != UMX_GRAIN_UNKNOWN)
        hazards_add(process, block,
                    (struct hazard){.cause = grain == UMX_GRAIN_FINE ? CAUSE_GIVEN_FINE
                                                                     : CAUSE_GIVEN_COARSE,
                                    .kernel = kernel,
                                    .address = argument.address,
                                    .arguments = UINT64_C(1) << MIN(argument.index, 63)});
}

/* A freed address is suspected only in a pointer argument. A struct can hold a stale pointer that
 * nothing uses. With XNACK on, malloc may also have reused the address. */
static void give_freed(const struct step *step, struct kernel *kernel,
                       struct record_argument argument)
{
    struct block *block = blocks_in(step->process, LAYER_FREED, range_of(argument.address, 1));
    if (!block || block->kind == UMX_KIND_SYSTEM)
        return;
    block->given_freed = kernel;
    block->given_base |= argument.address == block->base;
    if (!step->model->witnessed && argument.is_pointer &&
        (argument.address == block->base || step->process->runtime.xnack == UMX_XNACK_OFF))
        hazards_add(step->process, block,
                    (struct hazard){.cause = CAUSE_FREED_ARGUMENT,
                                    .kernel = kernel,
                                    .address = argument.address});
}

static void use_elsewhere(struct process *process, struct kernel *kernel, struct range part)
{
    process->elsewhere.kernel = kernel;
    PAGES_FOREACH (address, part)
        pages_get(process, address)->for_kernels = true;
}

static void give(const struct step *step, struct kernel *kernel, struct record_argument argument)
{
    struct process *process = step->process;
    struct block *block = blocks_live(process, range_of(argument.address, 1));
    if (!block && argument.is_pageable && process->runtime.reaches_pageable &&
        !blocks_in(process, LAYER_FREED, range_of(argument.address, 1)))
        block = blocks_elsewhere(process, range_of(argument.address, 1));
    if (!block) {
        give_freed(step, kernel, argument);
        if (!step->model->witnessed && pages_peek(process, argument.address).is_elsewhere)
            use_elsewhere(process, kernel, range_of(argument.address, 1));
    } else if (step->model->witnessed ||
               (block->kind == UMX_KIND_SYSTEM && !argument.is_pointer &&
                process->runtime.xnack != UMX_XNACK_ON && !process->runtime.reaches_pageable)) {
        block->kernel = kernel;
    } else {
        if (count_launch(process, block, kernel)) {
            suspect_link(process, block, argument.address);
            arrays_note_use(step, kernel, block, block->at, (struct record_traffic){0});
        }
        suspect_atomics(process, block, kernel, argument);
        peers_check(step, block, kernel, CAUSE_PEER_ARGUMENT, argument.address);
    }
}

static void suspect_variables(struct process *process, struct kernel *kernel)
{
    for (size_t i = 0; i < process->variable_count; i++) {
        struct range at = range_of(process->variables[i], 1);
        struct block *block = blocks_live(process, at);
        if (block && block_grain(process, block, at) == UMX_GRAIN_FINE) {
            hazards_add(process, block,
                        (struct hazard){
                            .cause = CAUSE_FINE_VARIABLE, .kernel = kernel, .address = at.start});
            return;
        }
    }
}

static void keep_launch(const struct step *step, struct kernel *kernel, const struct gpu *gpu)
{
    struct party call = hazards_call_side(step, PARTY_KERNEL);
    struct kernel_share *share = model_share(kernel, step->gpu);
    if (!share->latest)
        share->latest = model_new(LAUNCHES_KEPT * sizeof *share->latest);
    share->latest[share->launches++ % LAUNCHES_KEPT] =
        (struct launch){call.call, call.site, call.range, call.stream, gpu ? gpu->peers : 0};
    kernel->launches++;
    if (!step->model->witnessed || !kernel->runs)
        kernel->gpu = step->gpu;
}

void apply_launch(const struct step *step)
{
    struct process *process = step->process;
    const struct record_argument *arguments = step->payload;
    const struct record_launch *launch = &step->record->launch;
    struct kernel *kernel = model_kernel(step->model, process, launch->kernel);
    process->lacks_code |= launch->has_no_code;
    process->opaque_launches += launch->is_opaque;
    process->launches += !step->model->witnessed;
    process->latest = kernel;
    struct gpu *gpu = peers_gpu(process, step->gpu);
    if (gpu)
        gpu->launches++;
    if (!kernel)
        return;
    keep_launch(step, kernel, gpu);
    for (size_t i = 0; i < step->record->payload_bytes / sizeof *arguments; i++)
        give(step, kernel, arguments[i]);
    if (!step->model->witnessed && !launch->is_opaque)
        suspect_variables(process, kernel);
}

/* The runtime's own kernels are skipped. They do copies and fills, which have their own records. */
void apply_ran(const struct step *step)
{
    const struct name *symbol = model_name(step->model, step->record->ran.kernel);
    struct process *process = step->process;
    process->running = symbol && !symbol->is_runtime
                           ? model_kernel(step->model, process, step->record->ran.kernel)
                           : NULL;
    process->launches++;
    if (!process->running)
        return;
    process->running->runs++;
    process->running->gpu = step->gpu;
    model_share(process->running, step->gpu)->runs++;
}

static void count_over_link(struct process *process, struct block *block, struct range part)
{
    struct hazard hazard = {.cause = CAUSE_OVER_LINK};
    PAGES_FOREACH (address, part) {
        struct page *page = pages_get(process, address);
        if (!is_stuck_on_host(process, block, *page))
            continue;
        uint16_t launches = pages_count_up(&page->launches_over_link);
        block->pages_over_link += launches == OVER_LINK_LAUNCHES;
        hazard.most = MAX(hazard.most, launches);
    }
    hazard.part = MIN(block->pages_over_link * UMX_PAGE_BYTES, block->bytes);
    if (block->pages_over_link >= OVER_LINK_PAGES && hazard.most >= OVER_LINK_LAUNCHES)
        hazards_add(process, block, hazard);
}

/** @param block  NULL for memory that no call allocated, such as a __device__ variable. */
static void count_atomics(const struct step *step, struct block *block)
{
    const struct record_touch *pages = &step->record->touch;
    struct hazard hazard = {.kernel = step->process->running, .address = pages->atomic_address};
    hazard.sides[0] = hazards_kernel_side(step->model, hazard.kernel, pages->atomic_offset);
    hazard.sides[0].way = PARTY_UPDATES;
    if (pages->lost_int_atomics) {
        hazard.cause = CAUSE_LOST_INTEGERS;
        hazard.amount = pages->lost_int_atomics;
        hazards_add(step->process, block, hazard);
    }
    if (pages->narrowed_atomics) {
        hazard.cause = CAUSE_NARROWED_ATOMICS;
        hazard.amount = pages->narrowed_atomics;
        hazards_add(step->process, block, hazard);
    }
    if (pages->fp_atomics && pages->drops_fp_atomics) {
        hazard.cause = CAUSE_LOST_ATOMICS;
        hazard.amount = pages->fp_atomics;
        hazards_add(step->process, block, hazard);
    }
    if (pages->swaps) {
        hazard.cause = pages->is_fine ? CAUSE_SWAPS_ON_FINE : CAUSE_SWAPS_ON_COARSE;
        hazard.amount = pages->swaps;
        hazards_add(step->process, block, hazard);
    }
}

static bool holds_atomics(const struct record *record, struct range part)
{
    uint64_t address = record->touch.atomic_address;
    return address && range_bytes(range_common(part, range_of(address, 1)));
}

/* Finds a kernel's use of pageable memory that did not fault. ROCm 6 leaves pages mapped after a
 * large copy or a registration. If a page is mapped for no known reason, an untraced call has
 * locked it, and nothing is reported. */
static void check_pageable(struct process *process, struct block *block, struct range part)
{
    if (block->kind != UMX_KIND_SYSTEM || process->runtime.xnack != UMX_XNACK_OFF ||
        !(block->was_copied || block->was_registered))
        return;
    PAGES_FOREACH (address, part) {
        struct page page = pages_peek(process, address);
        if (page.mapped_in_place || page.sent_to_gpu || page.planned_trips ||
            blocks_in(process, LAYER_REGISTERED, range_of(address, UMX_PAGE_BYTES)))
            continue;
        hazards_add(
            process, block,
            (struct hazard){.cause = CAUSE_PAGEABLE_TOUCH, .address = MAX(address, part.start)});
        return;
    }
}

static void add_accesses(struct use *use, const struct record_touch *pages)
{
    use->was_read |= pages->was_read;
    use->was_written |= pages->was_written;
    use->int_atomics |= pages->has_int_atomics;
    use->wide_atomics |= pages->has_wide_atomics;
}

static struct record_traffic traffic_in(const struct step *step, struct range part)
{
    const struct record_traffic *traffic = step->payload;
    size_t count = step->record->payload_bytes / sizeof *traffic;
    struct record_traffic sum = {0};
    PAGES_FOREACH (address, part) {
        uint64_t index = (address - step->record->touch.address) / UMX_PAGE_BYTES;
        if (index >= count)
            break;
        sum.read += traffic[index].read;
        sum.written += traffic[index].written;
    }
    return sum;
}

static void add_slices(struct block *block, struct range part)
{
    part =
        range_of(part.start - (block->is_alias ? block->at.start : block->base), range_bytes(part));
    if (block->touched == 0)
        block->slices_now = (struct slices){0};
    slices_add(&block->slices_now, block->bytes, part);
    slices_add(&block->slices_ever, block->bytes, part);
    block->use.most_slices = MAX(block->use.most_slices, block->slices_now.count);
    block->use.slices = block->slices_ever.count;
}

static void touch_block(const struct step *step, struct block *block, struct range part)
{
    const struct record_touch *pages = &step->record->touch;
    struct process *process = step->process;
    count_launch(process, block, process->running);
    add_slices(block, part);
    block->touched += range_bytes(part);
    block->use.most_touched = MAX(block->use.most_touched, block->touched);
    add_accesses(&block->use, pages);
    struct record_traffic traffic = traffic_in(step, part);
    block->use.read += traffic.read;
    block->use.written += traffic.written;
    arrays_note_use(step, process->running, block, part, traffic);
    check_pageable(process, block, part);
    peers_check(step, block, process->running, CAUSE_PEER_TOUCH, part.start);
    /* Launches that each use a part of one page do not reuse the same memory. */
    if (pages->is_on_host && block->touched > UMX_PAGE_BYTES &&
        is_stuck_on_host(process, block, (struct page){0}))
        count_over_link(process, block, part);
    if (!holds_atomics(step->record, part))
        return;
    block->use.fp_atomics |= pages->fp_atomics != 0;
    block->use.swapper = pages->swaps ? process->running : block->use.swapper;
    count_atomics(step, block);
}

/* Whether a touch of a freed block is a use after free. Something else may lie at the address by
 * now, or the kernel may have been launched before a hipFreeAsync. In those doubtful cases, it
 * counts only if the kernel was given the address after the free. */
static bool is_stale_use(const struct step *step, const struct block *block, struct range part)
{
    const struct record_touch *pages = &step->record->touch;
    bool is_runtimes = range_bytes(range_common(part, block->doubtful));
    bool doubtful = pages->holds_code || !pages->is_fixed || block->freed_in_stream || is_runtimes;
    return block->kind != UMX_KIND_SYSTEM &&
           (!doubtful || (block->given_freed == step->process->running &&
                          (block->given_base || pages->is_fixed || is_runtimes)));
}

/** @return whether a freed block accounts for the touch. */
static bool touch_freed(const struct step *step, struct range range)
{
    bool accounted = false;
    for (struct block *block; (block = blocks_in(step->process, LAYER_FREED, range));) {
        struct range part = range_common(range, block->at);
        range.start = block->at.end;
        if (is_stale_use(step, block, part))
            hazards_add(step->process, block,
                        (struct hazard){
                            .cause = CAUSE_FREED_TOUCH,
                            .kernel = step->process->running,
                            .address = part.start,
                            .sides = {hazards_kernel_side(step->model, step->process->running, 0)},
                            .was_written = step->record->touch.was_written});
        else if (block->freed_in_stream)
            touch_block(step, block, part);
        else
            continue;
        accounted = true;
    }
    return accounted;
}

/** Gives the gap between blocks, without any partial page at its ends that belongs to a block. */
static struct range unclaimed(const struct process *process, struct range gap)
{
    struct range inner = range_inner_pages(gap);
    if (gap.start != inner.start && blocks_claimant(process, gap.start))
        gap.start = inner.start;
    if (gap.end != inner.end && blocks_claimant(process, gap.end))
        gap.end = inner.end;
    return gap;
}

static void touch(const struct step *step, struct block *block, struct range part)
{
    if (block) {
        if (!block_is_bystander(block, part) || holds_atomics(step->record, part))
            touch_block(step, block, part);
        return;
    }
    if (!holds_atomics(step->record, part))
        part = unclaimed(step->process, part);
    if (!range_bytes(part) || touch_freed(step, part))
        return;
    if (!step->record->touch.is_fixed) {
        touch_block(step, blocks_elsewhere(step->process, part), part);
        use_elsewhere(step->process, step->process->running, part);
    } else if (holds_atomics(step->record, part)) {
        count_atomics(step, NULL);
    }
}

void apply_touch(const struct step *step)
{
    const struct record_touch *pages = &step->record->touch;
    if (step->process->running)
        blocks_visit(step, range_of(pages->address, pages->bytes), touch);
}

/* The CPU's touches before a block's first launch only fill the block, and do not count as a
 * turn. */
static void count_cpu_turn(const struct step *step, struct block *block, struct range part)
{
    uint64_t touched = MIN(step->record->cpu_turn.touched_bytes, range_bytes(part));
    if (!block || block->launch != step->process->launches || block->use.launches < 2)
        return;
    block->use.watched += !block->was_watched;
    block->use.cpu_turns += touched && !block->cpu_had_turn;
    block->use.cpu_bytes += touched;
    block->was_watched = true;
    block->cpu_had_turn |= touched > 0;
}

void apply_cpu_turn(const struct step *step)
{
    const struct record_cpu_turn *turn = &step->record->cpu_turn;
    blocks_visit(step, range_of(turn->address, turn->bytes), count_cpu_turn);
}
