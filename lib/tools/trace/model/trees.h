/* The two containers of the model, over the C library's balanced tree. */
#ifndef UMX_TRACE_MODEL_TREES_H
#define UMX_TRACE_MODEL_TREES_H

#include <stddef.h>
#include <stdint.h>

/** The model has a process to itself. This ends it by quick_exit(), with a message and status 3,
 *  so that a part of a trace is never taken for the whole. */
_Noreturn void model_out_of_memory(void);

/** Zeroed memory, or model_out_of_memory(). */
void *model_new(size_t bytes);

/** The first member of whatever a map holds. */
struct map_entry {
    struct key {
        uint64_t a, b, c;
    } key;
    void *next; /**< In the order of arrival. */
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

/** The first member of whatever a tree of ranges holds. They are never empty and never overlap. */
struct range {
    uint64_t start, end;
};

struct range range_of(uint64_t start, uint64_t bytes);
struct range range_common(struct range a, struct range b);
uint64_t range_bytes(struct range range);

/** The whole pages that a range touches, and those that lie inside it. */
struct range range_pages(struct range range);
struct range range_inner_pages(struct range range);

/** The lowest range in the tree that overlaps @p range, or NULL. */
void *ranges_first(void *const *tree, struct range range);
void ranges_add(void **tree, struct range *range);
void ranges_remove(void **tree, const struct range *range);

#endif
