/* Records in address order: a sorted array of sorted leaves. It does no locking.
 *
 * A lookup searches each level outwards from where the address would be if the blocks were evenly
 * spread. Allocators make that nearly true, and at worst it costs twice a binary search. An
 * insertion moves part of one leaf. Sparse neighbours merge, which bounds the memory. */
#ifndef UMX_ALLOC_INDEX_H
#define UMX_ALLOC_INDEX_H

#include "core/alloc/record.h"

enum { UMX_LEAF_SLOTS = 64 };

struct umx_slots {
    union {
        uintptr_t bases[UMX_LEAF_SLOTS];
        struct umx_slots *next_spare;
    };
    struct umx_record records[UMX_LEAF_SLOTS];
};

struct umx_leaf {
    size_t count;
    struct umx_slots *slots;
};

/** Zero it to start. */
struct umx_index {
    size_t count, capacity;
    uintptr_t *floors; /**< No base in a leaf is below its floor. The first floor is 0. */
    struct umx_leaf *leaves;
    struct umx_slots *spare; /**< For later leaves. The memory is never given back. */
};

/** A place in the index, valid until the index changes. */
struct umx_cursor {
    size_t leaf, slot;
};

/** Finds the last record that starts at or below @p address. @return false if there is none. */
bool umx_index_seek(const struct umx_index *index, uintptr_t address, struct umx_cursor *at);

/** Steps to the record before. @return false at the first. */
bool umx_index_previous(const struct umx_index *index, struct umx_cursor *at);

static inline uintptr_t umx_index_base(const struct umx_index *index, struct umx_cursor at)
{
    return index->leaves[at.leaf].slots->bases[at.slot];
}

static inline struct umx_record *umx_index_record(const struct umx_index *index,
                                                  struct umx_cursor at)
{
    return &index->leaves[at.leaf].slots->records[at.slot];
}

/** Adds a record, after disposing of any that it overlaps, and stores its place in @p at.
 *  @return false when out of memory. */
bool umx_index_insert(struct umx_index *index, uintptr_t base, const struct umx_record *record,
                      struct umx_cursor *at);

/** Takes a record out, and leaves what it owns to the caller. */
void umx_index_remove(struct umx_index *index, struct umx_cursor at);

#endif
