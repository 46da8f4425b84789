/* The model's two containers: a map and a tree of ranges. Both use the C library's tsearch(). */
#ifndef UMX_TRACE_MODEL_TREES_H
#define UMX_TRACE_MODEL_TREES_H

#include <stddef.h>
#include <stdint.h>

/** Prints a message, and ends the model's process with quick_exit() and status 3. So a part of a
 *  trace is never mistaken for the whole. The traced program is another process, and runs on. */
_Noreturn void model_out_of_memory(void);

/** Gives zeroed memory. It calls model_out_of_memory() if there is none. */
void *model_new(size_t bytes);

/** Every struct that is stored in a map must start with this. */
struct map_entry {
    struct key {
        uint64_t a, b, c;
    } key;
    void *next; /**< The entry that was added next. */
};

/** Zero it to start. */
struct map {
    void *tree;
    void *first;
    struct map_entry *last;
};

void *map_find(const struct map *map, struct key key);

/** Finds an entry, or adds a zeroed one of @p bytes. */
void *map_get(struct map *map, struct key key, size_t bytes);

void map_free(struct map *map);

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define MAP_FOREACH(type, item, map) \
    for (type * (item) = (map)->first; (item); (item) = (item)->entry.next)
/* NOLINTEND(bugprone-macro-parentheses) */

/** Every struct that is stored in a tree of ranges must start with this. Ranges in a tree are never
 *  empty, and never overlap. */
struct range {
    uint64_t start, end;
};

struct range range_of(uint64_t start, uint64_t bytes);
struct range range_common(struct range a, struct range b);
uint64_t range_bytes(struct range range);

/** range_pages() rounds a range outwards to whole pages, and range_inner_pages() rounds it
 *  inwards. */
struct range range_pages(struct range range);
struct range range_inner_pages(struct range range);

/** The lowest range in the tree that overlaps @p range, or NULL. */
void *ranges_first(void *const *tree, struct range range);
void ranges_add(void **tree, struct range *range);
void ranges_remove(void **tree, const struct range *range);

#endif
