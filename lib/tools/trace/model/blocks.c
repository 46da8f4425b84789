#include "tools/trace/model/blocks.h"

#include "tools/trace/model/arrays.h"
#include "tools/trace/model/pages.h"

#include <stdlib.h>
#include <sys/param.h>

struct site_count {
    struct map_entry entry;
    uint64_t blocks;
};

enum umx_family block_family(const struct block *block)
{
    return umx_kinds[block->kind].family;
}

struct block *blocks_in(const struct process *process, enum layer layer, struct range range)
{
    return ranges_first(&process->blocks[layer], range);
}

struct block *blocks_live(const struct process *process, struct range range)
{
    struct block *block = NULL;
    for (enum layer layer = 0; layer < LAYER_FREED && !block; layer++)
        block = blocks_in(process, layer, range);
    return block;
}

bool block_is_bystander(const struct block *block, struct range part)
{
    return block->layer == LAYER_SYSTEM && !block->kernel && !range_bytes(range_inner_pages(part));
}

struct block *blocks_claimant(const struct process *process, uint64_t address)
{
    struct range left = range_pages(range_of(address, 1));
    struct block *block;
    while ((block = blocks_live(process, left)) &&
           block_is_bystander(block, range_common(left, block->at)))
        left.start = block->at.end;
    return block;
}

/* blocks_live() prefers the earlier layers. So the search is repeated below each block that it
 * finds, until a block starts at the part's start. */
void blocks_visit(const struct step *step, struct range range, block_visitor *visit)
{
    for (struct range left = range; range_bytes(left);) {
        struct range part = left;
        struct block *block;
        while ((block = blocks_live(step->process, part)) && block->at.start > part.start)
            part.end = block->at.start;
        if (block)
            part = range_common(part, block->at);
        visit(step, block, part);
        left.start = part.end;
    }
}

static void drop_freed(struct process *process, struct block *block)
{
    block_settle(process, block);
    ranges_remove(&process->blocks[LAYER_FREED], &block->at);
    TAILQ_REMOVE(&process->freed, block, age);
    process->freed_count--;
    free(block);
}

/* If the range splits a freed block, the lower part is kept. Stale pointers mostly point there. */
void blocks_reclaim(struct process *process, struct range range)
{
    for (struct block *block; (block = blocks_in(process, LAYER_FREED, range));) {
        if (block->at.start < range.start)
            block->at.end = range.start;
        else if (block->at.end > range.end)
            block->at.start = range.end;
        else
            drop_freed(process, block);
    }
}

static void keep_freed(struct process *process, struct block *block)
{
    blocks_reclaim(process, block->at);
    if (process->freed_count == FREED_KEPT)
        drop_freed(process, TAILQ_FIRST(&process->freed));
    block->layer = LAYER_FREED;
    ranges_add(&process->blocks[LAYER_FREED], &block->at);
    TAILQ_INSERT_TAIL(&process->freed, block, age);
    process->freed_count++;
}

void blocks_retire(struct process *process, struct block *block)
{
    block_settle(process, block);
    array_end_block(process, block);
    free(block->suspects);
    block->suspects = NULL;
    if (block->allocation && !block->is_alias) {
        block->allocation->live--;
        block->allocation->died = ++process->lifetimes;
    }
    ranges_remove(&process->blocks[block->layer], &block->at);
    if (block->layer == LAYER_REGISTERED) {
        free(block);
        return;
    }
    pages_forget(process,
                 block->layer == LAYER_HIP ? range_pages(block->at) : range_inner_pages(block->at));
    keep_freed(process, block);
}

static void retire_all(struct process *process, enum layer layer, struct range range)
{
    for (struct block *block; (block = blocks_in(process, layer, range));)
        blocks_retire(process, block);
}

struct block *blocks_add(struct process *process, struct block block)
{
    if (block.layer == LAYER_REGISTERED) {
        retire_all(process, LAYER_REGISTERED, block.at);
    } else {
        retire_all(process, LAYER_HIP, block.at);
        retire_all(process, LAYER_SYSTEM, block.at);
    }
    blocks_reclaim(process, block.layer == LAYER_HIP ? range_pages(block.at) : block.at);
    struct block *added = model_new(sizeof *added);
    *added = block;
    added->born = ++process->lifetimes;
    ranges_add(&process->blocks[block.layer], &added->at);
    return added;
}

struct block *blocks_elsewhere(struct process *process, struct range range)
{
    struct block *block = &process->elsewhere;
    PAGES_FOREACH (address, range) {
        struct page *page = pages_get(process, address);
        block->bytes += page->is_elsewhere ? 0 : UMX_PAGE_BYTES;
        page->is_elsewhere = true;
    }
    if (!block->base)
        block->base = range.start;
    block_allocation(process, block)->bytes = block->bytes;
    return block;
}

/* OpenMP's blocks are grouped by variable, because a directive often copies each of its variables
 * in every step. */
static struct key key_of_allocation(struct process *process, const struct block *block)
{
    struct key key = {(uintptr_t)block->site, block->kind, 0};
    if (block->role)
        return (struct key){key.a, (uintptr_t)block->label + UMX_KIND_COUNT * block->role,
                            block->label ? (uintptr_t)block->origin.site : block->bytes};
    struct site_count *seen = map_get(&process->site_counts, key, sizeof *seen);
    key.c = MIN(seen->blocks, LISTED_PER_SITE);
    seen->blocks++;
    return key;
}

struct allocation *block_allocation(struct process *process, struct block *block)
{
    if (block->allocation)
        return block->allocation;
    struct allocation *allocation =
        map_get(&process->allocations, key_of_allocation(process, block), sizeof *allocation);
    if (!allocation->count++) {
        allocation->call = block->call;
        allocation->site = block->site;
        allocation->kind = block->kind;
        allocation->role = block->role;
        allocation->origin_call = block->origin.call;
        allocation->origin_site = block->origin.site;
        allocation->is_fixed = block->is_fixed;
        allocation->is_borrowed = record_is_borrowed(block->source);
        allocation->gpu = block->holder;
        allocation->address = block->base;
        allocation->born = block->born;
    }
    allocation->label = allocation->count == 1 || block->role ? block->label : NULL;
    allocation->holders |= block_family(block) == UMX_FAMILY_DEVICE ? gpu_bit(block->holder) : 0;
    allocation->copied_in += block->unlisted_in;
    allocation->copied_out += block->unlisted_out;
    allocation->live += block->layer != LAYER_FREED;
    allocation->bytes = MAX(allocation->bytes, block->bytes);
    return block->allocation = allocation;
}

umx_grain block_grain(const struct process *process, const struct block *block, struct range part)
{
    if (block->is_fixed || block->grain == UMX_GRAIN_UNKNOWN)
        return block->grain;
    return pages_grain(process, part);
}

static bool is_busier(const struct use *use, const struct use *other)
{
    return use->launches != other->launches ? use->launches > other->launches
                                            : use->watched >= other->watched;
}

void block_settle(const struct process *process, const struct block *block)
{
    struct allocation *allocation = block->allocation;
    if (!allocation)
        return;
    allocation->users |= block->use.gpus;
    if (__builtin_popcountll(block->use.gpus) > __builtin_popcountll(allocation->widest_use))
        allocation->widest_use = block->use.gpus;
    if (is_busier(&block->use, &allocation->use))
        allocation->use = block->use;
    if (block->layer == LAYER_FREED || block == &process->elsewhere)
        return;
    umx_grain grain =
        block->use.launches ? block->use.grain : block_grain(process, block, block->at);
    allocation->grain = grain_of_both(allocation->grain, grain);
}
