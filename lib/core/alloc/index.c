/* No leaf is empty, unless it is the only one. */
#include "core/alloc/index.h"

#include "base/util.h"

#include <stdlib.h>
#include <sys/mman.h>

#define HUGE_PAGE_BYTES (2 * UMX_MIB)

/* Leaves merge only if the result has some free slots. Otherwise one block that is allocated and
 * freed in a loop would split and merge a leaf each time. */
enum { MERGE_AT = UMX_LEAF_SLOTS - 8 };

/* How many of the sorted keys are at or below an address, given a guess of at most `count`. */
static inline size_t count_up_to(const uintptr_t *keys, size_t count, uintptr_t address,
                                 size_t guess)
{
    size_t low = guess, high = guess; /* The answer is to lie between them, inclusive. */
    for (size_t step = 1; low > 0 && keys[low - 1] > address; step *= 2) {
        high = low - 1;
        low = low > step ? low - step : 0;
    }
    for (size_t step = 1; high < count && keys[high] <= address; step *= 2) {
        low = high + 1;
        high = count - high > step ? high + step : count;
    }
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (keys[middle] <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Which of `count` equal parts of a range holds an address; `count` if it is past the end. */
static inline size_t part_of(uintptr_t start, uintptr_t end, size_t count, uintptr_t address)
{
    if (address < start || address >= end)
        return address < start ? 0 : count;
    return (address - start) * count / (end - start); /* An overflow only makes it smaller. */
}

/* The slot after the last record at or below an address, in the leaf that covers the address. */
static inline struct umx_cursor gap_after(const struct umx_index *index, uintptr_t address)
{
    const uintptr_t *floors = index->floors;
    size_t last = index->count - 1, number = last;
    if (address < floors[last])
        number = count_up_to(floors + 1, last, address,
                             1 + part_of(floors[1], floors[last], last - 1, address));

    const struct umx_leaf *leaf = &index->leaves[number];
    size_t guess = leaf->count;
    if (number < last) {
        guess = part_of(floors[number], floors[number + 1], leaf->count, address);
        /* Fetch the likely record now, so that its cache miss overlaps those of the search. */
        __builtin_prefetch(&leaf->slots->records[guess]);
        __builtin_prefetch(&leaf->slots->records[guess + 1]);
        guess++;
    }
    return (struct umx_cursor){number,
                               count_up_to(leaf->slots->bases, leaf->count, address, guess)};
}

bool umx_index_previous(const struct umx_index *index, struct umx_cursor *at)
{
    if (at->slot == 0 && at->leaf == 0)
        return false;
    if (at->slot == 0)
        at->slot = index->leaves[--at->leaf].count;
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
    memmove(&to->slots->bases[to_slot], &from->slots->bases[from_slot], count * sizeof(uintptr_t));
    memmove(&to->slots->records[to_slot], &from->slots->records[from_slot],
            count * sizeof(struct umx_record));
}

/* Moves the leaves from one number on, so that they start at another. */
static void shift_leaves(struct umx_index *index, size_t to, size_t from)
{
    size_t count = index->count - from;
    memmove(&index->floors[to], &index->floors[from], count * sizeof *index->floors);
    memmove(&index->leaves[to], &index->leaves[from], count * sizeof *index->leaves);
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
    struct umx_leaf *leaves = reallocarray(index->leaves, capacity, sizeof *leaves);
    if (!leaves)
        return false;
    index->leaves = leaves;
    index->capacity = capacity;
    return true;
}

static void keep_spare(struct umx_index *index, struct umx_slots *slots)
{
    slots->next_spare = index->spare;
    index->spare = slots;
}

/* Leaves are allocated in batches that grow. Single leaves from malloc would lie between the
 * program's blocks. The blocks would then be spread less evenly, which slows the search, and each
 * lookup would have one more TLB miss. */
static void add_spares(struct umx_index *index)
{
    size_t bytes = (1 + index->count / 4) * sizeof(struct umx_slots);
    size_t huge = umx_round_down(bytes, HUGE_PAGE_BYTES);
    struct umx_slots *batch = huge ? aligned_alloc(HUGE_PAGE_BYTES, huge) : malloc(bytes);
    if (batch && huge)
        madvise(batch, huge, MADV_HUGEPAGE);
    for (size_t count = (huge ? huge : bytes) / sizeof *batch; batch && count > 0;)
        keep_spare(index, &batch[--count]);
} /* NOLINT(clang-analyzer-unix.Malloc): a batch holds at least one leaf. */

static struct umx_slots *take_spare(struct umx_index *index)
{
    if (!index->spare)
        add_spares(index);
    struct umx_slots *slots = index->spare;
    if (slots)
        index->spare = slots->next_spare;
    return slots;
}

static bool add_leaf(struct umx_index *index, size_t number, uintptr_t floor)
{
    struct umx_slots *slots = make_room_for_leaf(index) ? take_spare(index) : NULL;
    if (!slots)
        return false;
    shift_leaves(index, number + 1, number);
    index->floors[number] = floor;
    index->leaves[number] = (struct umx_leaf){0, slots};
    return true;
}

/* Addresses often come in rising order, so a leaf that fills at its end keeps most of itself. */
static bool split(struct umx_index *index, struct umx_cursor gap)
{
    size_t kept = gap.slot == UMX_LEAF_SLOTS ? MERGE_AT : UMX_LEAF_SLOTS / 2;
    if (!add_leaf(index, gap.leaf + 1, index->leaves[gap.leaf].slots->bases[kept]))
        return false;
    struct umx_leaf *left = &index->leaves[gap.leaf], *right = left + 1;
    right->count = UMX_LEAF_SLOTS - kept;
    move_slots(right, 0, left, kept, right->count);
    left->count = kept;
    return true;
}

static inline void merge_with_next_if_sparse(struct umx_index *index, size_t number)
{
    if (number + 1 >= index->count)
        return;
    struct umx_leaf *left = &index->leaves[number], *right = left + 1;
    if (left->count + right->count > MERGE_AT && left->count > 0 && right->count > 0)
        return;
    move_slots(left, left->count, right, 0, right->count);
    left->count += right->count;
    keep_spare(index, right->slots);
    shift_leaves(index, number + 1, number + 2);
}

void umx_index_remove(struct umx_index *index, struct umx_cursor at)
{
    struct umx_leaf *leaf = &index->leaves[at.leaf];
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

bool umx_index_insert(struct umx_index *index, uintptr_t base, const struct umx_record *record,
                      struct umx_cursor *at)
{
    if (index->count == 0 && !add_leaf(index, 0, 0))
        return false;
    for (;;) {
        struct umx_cursor gap = gap_after(index, base + record->bytes - 1);
        if (evict_before(index, gap, base))
            continue;
        struct umx_leaf *leaf = &index->leaves[gap.leaf];
        if (leaf->count == UMX_LEAF_SLOTS) {
            if (!split(index, gap))
                return false;
            continue;
        }
        move_slots(leaf, gap.slot + 1, leaf, gap.slot, leaf->count++ - gap.slot);
        leaf->slots->bases[gap.slot] = base;
        leaf->slots->records[gap.slot] = *record;
        /* The leaf was found by the block's last byte, so the block can start below its floor. */
        if (base < index->floors[gap.leaf])
            index->floors[gap.leaf] = base;
        *at = gap;
        return true;
    }
}
