/* No leaf is empty, unless it is the only one. */
#include "alloc/index.h"

#include <stdlib.h>

/* The gap below a full leaf keeps one block that comes and goes from splitting it each time. */
enum { MERGE_AT = UMX_LEAF_SLOTS - 8 };

/* How many of the sorted keys are at or below an address. It compiles without branches. */
static size_t count_up_to(const uintptr_t *keys, size_t count, uintptr_t address)
{
    if (count == 0)
        return 0;
    const uintptr_t *low = keys;
    for (; count > 1; count -= count / 2)
        low += low[count / 2] <= address ? count / 2 : 0;
    return (size_t)(low - keys) + (*low <= address);
}

/* The slot after the last record at or below an address, in the leaf that covers the address. */
static struct umx_cursor gap_after(const struct umx_index *index, uintptr_t address)
{
    size_t number = count_up_to(index->floors, index->count, address) - 1;
    const struct umx_leaf *leaf = index->leaves[number];
    /* In a large index the leaf is not cached, and the search would wait for its lines in turn. */
    for (size_t slot = 0; slot < UMX_LEAF_SLOTS; slot += 8)
        __builtin_prefetch(&leaf->bases[slot + 7]);
    return (struct umx_cursor){number, count_up_to(leaf->bases, leaf->count, address)};
}

bool umx_index_previous(const struct umx_index *index, struct umx_cursor *at)
{
    if (at->slot == 0 && at->leaf == 0)
        return false;
    if (at->slot == 0)
        at->slot = index->leaves[--at->leaf]->count;
    at->slot--;
    return true;
}

bool umx_index_seek(const struct umx_index *index, uintptr_t address, struct umx_cursor *at)
{
    if (index->count == 0)
        return false;
    *at = gap_after(index, address);
    return umx_index_previous(index, at);
}

static void move_slots(struct umx_leaf *to, size_t to_slot, const struct umx_leaf *from,
                       size_t from_slot, size_t count)
{
    if (count == 0)
        return;
    memmove(&to->bases[to_slot], &from->bases[from_slot], count * sizeof *to->bases);
    memmove(&to->records[to_slot], &from->records[from_slot], count * sizeof *to->records);
}

/* Moves the leaves from one number on, so that they start at another. */
static void shift_leaves(struct umx_index *index, size_t to, size_t from)
{
    size_t count = index->count - from;
    memmove(&index->floors[to], &index->floors[from], count * sizeof *index->floors);
    memmove(&index->leaves[to], &index->leaves[from], count * sizeof(struct umx_leaf *));
    index->count = to + count;
}

static bool make_room_for_leaf(struct umx_index *index)
{
    if (index->count < index->capacity)
        return true;
    size_t capacity = 2 * index->capacity + 4;
    uintptr_t *floors = reallocarray(index->floors, capacity, sizeof *floors);
    if (!floors)
        return false;
    index->floors = floors;
    struct umx_leaf **leaves = reallocarray(index->leaves, capacity, sizeof(struct umx_leaf *));
    if (!leaves)
        return false;
    index->leaves = leaves;
    index->capacity = capacity;
    return true;
}

static struct umx_leaf *add_leaf(struct umx_index *index, size_t number, uintptr_t floor)
{
    struct umx_leaf *leaf = make_room_for_leaf(index) ? malloc(sizeof *leaf) : NULL;
    if (!leaf)
        return NULL;
    leaf->count = 0;
    shift_leaves(index, number + 1, number);
    index->floors[number] = floor;
    index->leaves[number] = leaf;
    return leaf;
}

/* Addresses often come in rising order, so a leaf that fills at its end keeps most of itself. */
static bool split(struct umx_index *index, struct umx_cursor gap)
{
    struct umx_leaf *left = index->leaves[gap.leaf];
    size_t kept = gap.slot == UMX_LEAF_SLOTS ? MERGE_AT : UMX_LEAF_SLOTS / 2;
    struct umx_leaf *right = add_leaf(index, gap.leaf + 1, left->bases[kept]);
    if (!right)
        return false;
    right->count = UMX_LEAF_SLOTS - kept;
    move_slots(right, 0, left, kept, right->count);
    left->count = kept;
    return true;
}

static void merge_with_next_if_sparse(struct umx_index *index, size_t number)
{
    if (number + 1 >= index->count)
        return;
    struct umx_leaf *left = index->leaves[number], *right = index->leaves[number + 1];
    if (left->count + right->count > MERGE_AT && left->count > 0 && right->count > 0)
        return;
    move_slots(left, left->count, right, 0, right->count);
    left->count += right->count;
    free(right);
    shift_leaves(index, number + 1, number + 2);
}

void umx_index_remove(struct umx_index *index, struct umx_cursor at)
{
    struct umx_leaf *leaf = index->leaves[at.leaf];
    leaf->count--;
    move_slots(leaf, at.slot, leaf, at.slot + 1, leaf->count - at.slot);
    merge_with_next_if_sparse(index, at.leaf);
    if (at.leaf > 0)
        merge_with_next_if_sparse(index, at.leaf - 1);
}

static bool evict_before(struct umx_index *index, struct umx_cursor at, uintptr_t base)
{
    if (!umx_index_previous(index, &at) ||
        umx_index_base(index, at) + umx_index_record(index, at)->bytes <= base)
        return false;
    umx_record_dispose(umx_index_record(index, at));
    umx_index_remove(index, at);
    return true;
}

bool umx_index_insert(struct umx_index *index, uintptr_t base, const struct umx_record *record)
{
    if (index->count == 0 && !add_leaf(index, 0, 0))
        return false;
    for (;;) {
        struct umx_cursor gap = gap_after(index, base + record->bytes - 1);
        if (evict_before(index, gap, base))
            continue;
        struct umx_leaf *leaf = index->leaves[gap.leaf];
        if (leaf->count == UMX_LEAF_SLOTS) {
            if (!split(index, gap))
                return false;
            continue;
        }
        move_slots(leaf, gap.slot + 1, leaf, gap.slot, leaf->count++ - gap.slot);
        leaf->bases[gap.slot] = base;
        leaf->records[gap.slot] = *record;
        /* The leaf was found by the block's last byte, so the block can start below its floor. */
        if (base < index->floors[gap.leaf])
            index->floors[gap.leaf] = base;
        return true;
    }
}
