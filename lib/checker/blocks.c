#include "checker/blocks.h"

#include "checker/state.h"
#include "checker/store.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024,
    STACK_REACH = 64 << 20,
    /* glibc gives a large block a mapping of its own, and starts it with a header. */
    MAPPED_CHUNK_BYTES = 128 << 10,
    CHUNK_HEADER_BYTES = 16,
};

/** Blocks in order of address. Their rooms never overlap. */
struct table {
    size_t count, capacity;
    struct block **items;
};

static struct table allocations, registrations;

static size_t search(const struct table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->items[middle]->room.end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static struct block *first_in(const struct table *table, struct extent at)
{
    size_t index = search(table, at.start);
    return index < table->count && extents_meet(table->items[index]->room, at) ? table->items[index]
                                                                               : NULL;
}

static struct table *table_of(const struct block *block)
{
    return block->kind == UMX_KIND_REGISTERED && !block->shift ? &registrations : &allocations;
}

static void grow(struct table *table)
{
    size_t capacity = table->capacity ? 2 * table->capacity : FIRST_CAPACITY;
    struct block **items = store_new(capacity * sizeof(void *));
    if (table->count)
        memcpy(items, table->items, table->count * sizeof(void *));
    store_free(table->items, table->capacity * sizeof(void *));
    *table = (struct table){table->count, capacity, items};
}

static struct block *insert(struct block fresh)
{
    struct table *table = table_of(&fresh);
    for (struct block *old; (old = first_in(table, fresh.room));)
        blocks_remove(old);
    if (table->count == table->capacity)
        grow(table);
    size_t index = search(table, fresh.room.start);
    memmove(&table->items[index + 1], &table->items[index],
            (table->count++ - index) * sizeof(void *));
    table->items[index] = store_new(sizeof fresh);
    *table->items[index] = fresh;
    return table->items[index];
}

static size_t set_bytes(const struct block *block)
{
    return extent_bytes(extent_pages(block->room)) / 8;
}

static struct extent room_of(const struct record_allocate *made)
{
    struct extent room = extent_of(made->address, MAX(made->bytes, made->room));
    if (made->kind == UMX_KIND_SYSTEM && made->bytes >= MAPPED_CHUNK_BYTES &&
        room.start % UMX_PAGE_BYTES == CHUNK_HEADER_BYTES && room.end % UMX_PAGE_BYTES == 0)
        room.start -= CHUNK_HEADER_BYTES;
    return room;
}

static bool can_be_guarded(const struct record_allocate *made, uint64_t stack)
{
    if (made->kind == UMX_KIND_REGISTERED)
        return !blocks_is_near_stack(made->address, stack);
    return !record_is_borrowed(made->source) &&
           (blocking_memory(made->kind) == END_DEVICE || made->room);
}

struct block *blocks_add(const struct record *record, uint64_t stack)
{
    const struct record_allocate *made = &record->allocate;
    struct block fresh = {.at = extent_of(made->address, made->bytes),
                          .room = room_of(made),
                          .mirrors = made->mirrors,
                          .born = state.order.count,
                          .kind = made->kind,
                          .gpu = record_home_of_block(record),
                          .is_shared = record_is_borrowed(made->source),
                          .can_be_guarded = can_be_guarded(made, stack),
                          .references = 1};
    if (made->gpu_address != made->address) {
        struct block view = fresh;
        view.at = extent_of(made->gpu_address, made->bytes);
        view.room = extent_pages(view.at);
        view.shift = made->address - made->gpu_address;
        insert(view);
    }
    if (block_is_device(&fresh) && state.checks & CHECK_UNSET && !made->is_captured &&
        !fresh.is_shared)
        fresh.set = store_new(set_bytes(&fresh));
    return insert(fresh);
}

static void take_out(struct table *table, size_t index)
{
    struct block *block = table->items[index];
    memmove(&table->items[index], &table->items[index + 1],
            (--table->count - index) * sizeof(void *));
    blocks_drop(block);
}

static void remove_view_of(const struct block *registration)
{
    for (size_t i = 0; i < allocations.count; i++) {
        const struct block *view = allocations.items[i];
        if (view->shift && view->at.start + view->shift == registration->at.start) {
            take_out(&allocations, i);
            return;
        }
    }
}

void blocks_remove(struct block *block)
{
    struct table *table = table_of(block);
    size_t index = search(table, block->room.start);
    if (index == table->count || table->items[index] != block)
        return;
    if (table == &registrations)
        remove_view_of(block);
    take_out(table, index);
}

void blocks_keep(struct block *block)
{
    if (block)
        block->references++;
}

void blocks_drop(struct block *block)
{
    if (!block || --block->references)
        return;
    store_free((void *)block->set, set_bytes(block));
    store_free(block, sizeof *block);
}

struct block *blocks_first(struct extent at)
{
    return first_in(&allocations, at);
}

struct block *blocks_first_registered(struct extent at)
{
    return first_in(&registrations, at);
}

struct block *blocks_holding(uint64_t address)
{
    struct block *registration = blocks_first_registered(extent_of(address, 1));
    return registration ? registration : blocks_first(extent_of(address, 1));
}

uint64_t blocks_for_cpu(uint64_t address)
{
    const struct block *block = blocks_first(extent_of(address, 1));
    return address + (block ? block->shift : 0);
}

struct extent blocks_guardable(const struct block *block)
{
    if (!block || !block->can_be_guarded || block->shift)
        return (struct extent){0};
    bool shares_pages = block->kind == UMX_KIND_SYSTEM || block->kind == UMX_KIND_REGISTERED;
    return shares_pages ? (struct extent){umx_round_up(block->room.start, UMX_PAGE_BYTES),
                                          umx_round_down(block->room.end, UMX_PAGE_BYTES)}
                        : extent_pages(block->at);
}

/* The stack's size is not known, so the mappings just above it count as a part of it. */
bool blocks_is_near_stack(uint64_t address, uint64_t stack)
{
    const struct block *block = blocks_first(extent_of(address, 1));
    return !block && address >= extent_page(stack).start && address - stack < STACK_REACH;
}
