/* Handles allocations and frees, and finds wrong frees and leaks. */
#include "tools/trace/model/blocks.h"
#include "tools/trace/model/hazards.h"
#include "tools/trace/model/pages.h"
#include "tools/trace/model/peers.h"

#include <sys/param.h>

#define EVERYWHERE ((struct range){0, UINT64_MAX})
#define FAMILY(name) (1u << UMX_FAMILY_##name)

static void cast_doubt(struct process *process, struct range range)
{
    for (struct block *block; (block = blocks_in(process, LAYER_FREED, range));) {
        struct range part = range_pages(range_common(range, block->at));
        if (range_bytes(block->doubtful))
            part = (struct range){MIN(part.start, block->doubtful.start),
                                  MAX(part.end, block->doubtful.end)};
        block->doubtful = part;
        range.start = block->at.end;
    }
}

void apply_reuse(const struct step *step)
{
    const struct record_reuse *reuse = &step->record->reuse;
    struct range range = range_of(reuse->address, reuse->bytes);
    const struct block *freed = blocks_in(step->process, LAYER_FREED, range_of(range.start, 1));
    if (reuse->may_be_internal)
        cast_doubt(step->process, range);
    else
        blocks_reclaim(step->process, !reuse->bytes && freed ? freed->at : range);
}

static void add_alias(struct process *process, struct block alias)
{
    alias.at = range_of(alias.device_base, alias.bytes);
    alias.base = alias.device_base;
    alias.layer = LAYER_HIP;
    alias.is_alias = true;
    blocks_add(process, alias);
}

static void note_origin(const struct process *process, const struct block *registration)
{
    struct allocation *allocation = registration->allocation;
    const struct block *under =
        blocks_in(process, LAYER_SYSTEM, range_of(registration->base + registration->bytes / 2, 1));
    if (!under || allocation->origin_call)
        return;
    allocation->origin_call = under->call;
    allocation->origin_site = under->site;
}

static void note_variable(const struct step *step, const struct block *block)
{
    size_t bytes = step->record->payload_bytes;
    if (!block->allocation->variable)
        block->allocation->variable = memcpy(model_new(bytes + 1), step->payload, bytes);
    if (step->process->variable_count < VARIABLES_KEPT)
        step->process->variables[step->process->variable_count++] = block->base;
}

void apply_allocate(const struct step *step)
{
    static const enum layer layers[UMX_FAMILIES] = {[UMX_FAMILY_SYSTEM] = LAYER_SYSTEM,
                                                    [UMX_FAMILY_REGISTERED] = LAYER_REGISTERED,
                                                    [UMX_FAMILY_PINNED] = LAYER_HIP,
                                                    [UMX_FAMILY_DEVICE] = LAYER_HIP,
                                                    [UMX_FAMILY_MANAGED] = LAYER_HIP};
    const struct record *record = step->record;
    const struct record_allocate *made = &record->allocate;
    struct block fresh = {.at = range_of(made->address, made->bytes),
                          .base = made->address,
                          .bytes = made->bytes,
                          .device_base = made->gpu_address,
                          .kind = made->kind,
                          .grain = made->grain,
                          .is_fixed = made->is_fixed,
                          .is_captured = made->is_captured,
                          .is_unowned = made->is_unowned || record_is_borrowed(made->source),
                          .source = made->source,
                          .holder = process_among_several(step->process, made->holder),
                          .home = record_home_of_block(record),
                          .call = model_name(step->model, record->call),
                          .site = model_name(step->model, record->site)};
    if (!made->address || !range_bytes(fresh.at) || made->kind >= UMX_KIND_COUNT)
        return;
    fresh.layer = layers[block_family(&fresh)];
    if (fresh.layer == LAYER_SYSTEM && fresh.site && fresh.site->is_runtime) {
        cast_doubt(step->process, fresh.at);
        return;
    }
    if (record->api == API_OPENMP)
        maps_describe_block(step, &fresh);
    struct block *block = blocks_add(step->process, fresh);
    if (block->layer == LAYER_SYSTEM)
        return;
    blocks_reclaim(step->process, range_of(made->address, made->room));
    block_allocation(step->process, block);
    struct gpu *holder = peers_gpu(step->process, made->holder);
    if (holder && block_family(block) == UMX_FAMILY_DEVICE && made->source != BLOCK_IMPORTED)
        holder->blocks++;
    if (block->layer == LAYER_REGISTERED)
        note_origin(step->process, block);
    if (record->payload_bytes && record->api != API_OPENMP)
        note_variable(step, block);
    if (block->device_base != block->base)
        add_alias(step->process, *block);
}

/* A label names the block only if it points near the start, since a library may keep a header
 * before its data. A label further in names a part of a pool. */
void apply_label(const struct step *step)
{
    enum { MOST_HEADER_BYTES = 256 };
    uint64_t address = step->record->label.address;
    struct block *block = blocks_live(step->process, range_of(address, 1));
    if (!block || address - block->base > MOST_HEADER_BYTES || !step->record->payload_bytes)
        return;
    block->label = model_name_of(step->model, step->payload, step->record->payload_bytes);
    if (block->allocation && block->allocation->count == 1)
        block->allocation->label = block->label;
}

static void blame(const struct step *step, struct block *block, enum cause cause)
{
    hazards_add(step->process, block,
                (struct hazard){.cause = cause,
                                .call = model_name(step->model, step->record->call),
                                .site = model_name(step->model, step->record->site),
                                .address = step->record->release.address});
    if (block)
        block->is_unowned = true;
}

static void note_who_frees(const struct step *step, struct block *block)
{
    block->freed_by = model_name(step->model, step->record->call);
    block->freed_at = model_name(step->model, step->record->site);
    block->freed_in_stream = step->record->release.way == RELEASE_IN_STREAM;
}

/* Only a registration that lies wholly inside the freed block counts. One that is rounded out to
 * whole pages can cover neighbouring blocks, which the program may free. */
static void check_registration(const struct step *step, struct range freed)
{
    struct block *block = blocks_in(step->process, LAYER_REGISTERED, freed);
    if (block && block->at.start >= freed.start && block->at.end <= freed.end &&
        !block->releasing && !block->is_unowned)
        blame(step, block, CAUSE_STILL_REGISTERED);
}

/** Allocators align a mapping by unmapping its ends. @return whether some of the block is left. */
static bool trim(struct process *process, struct block *block, struct range unmapped)
{
    struct range gone = range_common(block->at, unmapped);
    if (block->at.start < gone.start)
        block->at.end = gone.start;
    else if (block->at.end > gone.end)
        block->at.start = gone.end;
    else
        return false;
    pages_forget(process, range_inner_pages(gone));
    return true;
}

static void release_system(const struct step *step)
{
    const struct record_release *what = &step->record->release;
    bool unmaps = what->way == RELEASE_UNMAP;
    struct range range = range_of(what->address, unmaps ? what->unmapped_bytes : 1);
    range = unmaps ? range_pages(range) : range;
    struct block *block = unmaps ? NULL : blocks_in(step->process, LAYER_HIP, range);
    /* After a reset, or while the block is being freed, malloc may have reused the address. */
    if (block && !block->releasing && !block->is_unowned)
        blame(step, block, CAUSE_WRONG_CALL);
    while ((block = blocks_in(step->process, LAYER_SYSTEM, range)) &&
           (unmaps || block->base == what->address)) {
        if (unmaps && trim(step->process, block, range))
            continue;
        check_registration(step, block->at);
        note_who_frees(step, block);
        blocks_retire(step->process, block);
    }
}

static struct block *block_to_release(const struct step *step)
{
    struct range at = range_of(step->record->release.address, 1);
    struct block *own = blocks_in(step->process, LAYER_HIP, at);
    return own && step->record->release.way != RELEASE_REGISTRATION
               ? own
               : blocks_live(step->process, at);
}

static struct block *freed_by_hip(const struct step *step)
{
    struct block *block =
        blocks_in(step->process, LAYER_FREED, range_of(step->record->release.address, 1));
    return block && block->kind != UMX_KIND_SYSTEM ? block : NULL;
}

static bool is_pinned_for_hip_free(const struct block *block, const struct record_release *what)
{
    return what->way == RELEASE_DEVICE && block_family(block) == UMX_FAMILY_PINNED &&
           what->address == block->base;
}

/* The block stays live until the call returns, because hipFree waits for the kernels that use
 * it. */
void apply_release(const struct step *step)
{
    static const unsigned takes[RELEASE_WAYS] = {
        [RELEASE_DEVICE] = FAMILY(DEVICE) | FAMILY(MANAGED),
        [RELEASE_IN_STREAM] = FAMILY(DEVICE) | FAMILY(MANAGED),
        [RELEASE_HOST] = FAMILY(PINNED),
        [RELEASE_REGISTRATION] = FAMILY(REGISTERED),
    };
    const struct record_release *what = &step->record->release;
    if (what->way >= RELEASE_FREE) {
        release_system(step);
        return;
    }
    struct block *block = block_to_release(step);
    if (!block) {
        if (freed_by_hip(step))
            blame(step, freed_by_hip(step), CAUSE_SECOND_FREE);
        else if (what->is_foreign)
            blame(step, NULL, CAUSE_UNKNOWN_FREE);
        return;
    }
    block->releasing = step->record->operation;
    if (is_pinned_for_hip_free(block, what))
        return; /* apply_released() judges this, by whether the call succeeds. */
    if (!(takes[what->way] >> block_family(block) & 1))
        blame(step, block, CAUSE_WRONG_CALL);
    else if (what->address != block->base)
        blame(step, block, CAUSE_INTERIOR_FREE);
}

static void release(const struct step *step, struct block *block)
{
    struct block *alias =
        block->device_base == block->base
            ? NULL
            : blocks_in(step->process, LAYER_HIP, range_of(block->device_base, 1));
    if (alias && alias->is_alias) {
        note_who_frees(step, alias);
        blocks_retire(step->process, alias);
    }
    struct block *under = blocks_in(step->process, LAYER_SYSTEM, block->at);
    if (under)
        under->was_registered = true;
    note_who_frees(step, block);
    blocks_retire(step->process, block);
}

/* One call can unmap several mappings. */
static void give_back(const struct step *step)
{
    const struct record_release *what = &step->record->release;
    struct range left = range_of(what->address, what->unmapped_bytes);
    for (struct block *block; (block = blocks_in(step->process, LAYER_HIP, left));) {
        left.start = block->at.end;
        if (record_is_borrowed(block->source))
            release(step, block);
    }
}

void apply_released(const struct step *step)
{
    const struct record *record = step->record;
    if (record->release.way == RELEASE_BORROWED) {
        give_back(step);
        return;
    }
    struct block *block = block_to_release(step);
    if (block && block->releasing == record->operation) {
        block->releasing = 0;
        if (is_pinned_for_hip_free(block, &record->release))
            blame(step, block, record_failed(record) ? CAUSE_WRONG_CALL : CAUSE_TOLERATED_CALL);
        if (!record_failed(record) && block->layer != LAYER_SYSTEM)
            release(step, block);
        else if (process_has_lost_gpu(step->process))
            block->is_unowned = true; /* The program tried to free it, so it is not a leak. */
    } else if (!block && record->release.address && !freed_by_hip(step) &&
               !record->release.is_foreign && record->outcome.kind == OUTCOME_BAD_ARGUMENT) {
        blame(step, NULL, CAUSE_UNKNOWN_FREE);
    }
}

#define BLOCKS_FOREACH(block, process, layer)                                     \
    for (struct block * (block) = blocks_in(process, layer, EVERYWHERE); (block); \
         (block) = blocks_in(process, layer, (struct range){(block)->at.end, UINT64_MAX}))

/* No block is removed, since some blocks survive a reset. But after it, only the device memory of
 * other GPUs can be a leak. */
void apply_reset(const struct step *step)
{
    for (enum layer layer = LAYER_REGISTERED; layer <= LAYER_HIP; layer++)
        BLOCKS_FOREACH (block, step->process, layer)
            block->is_unowned |= !peers_is_remote(block, step->gpu);
}

/* After a kernel has failed, a program cannot free anything. So the blocks that it leaves are not
 * leaks. */
void finish_lifetimes(struct process *process)
{
    bool could_free = process->exited && !process_has_lost_gpu(process);
    for (enum layer layer = 0; layer < LAYERS; layer++) {
        BLOCKS_FOREACH (block, process, layer) {
            block_settle(process, block);
            if (could_free && layer != LAYER_FREED && !block->is_alias && !block->releasing &&
                !block->is_unowned && !block->is_captured)
                hazards_add(process, block,
                            (struct hazard){.cause = CAUSE_LEAK, .amount = block->bytes});
        }
    }
    block_settle(process, &process->elsewhere);
}
