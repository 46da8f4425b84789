#include "tools/trace/model/trees.h"

#include "base/util.h"

#include <umx.h>

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void model_out_of_memory(void)
{
    enum { CANNOT_TELL = 3 };
    fputs("umx: out of memory while recording, so there is no trace\n", stderr);
    quick_exit(CANNOT_TELL);
}

static void *or_end(void *memory)
{
    if (!memory)
        model_out_of_memory();
    return memory;
}

void *model_new(size_t bytes)
{
    return or_end(calloc(1, bytes));
}

static int compare_keys(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct key));
}

void *map_find(const struct map *map, struct key key)
{
    void *const *node = tfind(&key, &map->tree, compare_keys);
    return node ? *node : NULL;
}

void *map_get(struct map *map, struct key key, size_t bytes)
{
    struct map_entry *entry = map_find(map, key);
    if (entry)
        return entry;
    entry = model_new(bytes);
    entry->key = key;
    or_end(tsearch(entry, &map->tree, compare_keys));
    *(map->last ? &map->last->next : &map->first) = entry;
    return map->last = entry;
}

void map_free(struct map *map)
{
    tdestroy(map->tree, free);
    *map = (struct map){0};
}

struct range range_of(uint64_t start, uint64_t bytes)
{
    const uint64_t top = UINT64_MAX / 2;
    return (struct range){MIN(start, top), MIN(MIN(start, top) + MIN(bytes, top), top)};
}

struct range range_common(struct range a, struct range b)
{
    return (struct range){MAX(a.start, b.start), MIN(a.end, b.end)};
}

uint64_t range_bytes(struct range range)
{
    return range.end > range.start ? range.end - range.start : 0;
}

struct range range_pages(struct range range)
{
    return (struct range){umx_round_down(range.start, UMX_PAGE_BYTES),
                          umx_round_up(range.end, UMX_PAGE_BYTES)};
}

struct range range_inner_pages(struct range range)
{
    return (struct range){umx_round_up(range.start, UMX_PAGE_BYTES),
                          umx_round_down(range.end, UMX_PAGE_BYTES)};
}

static int compare_ranges(const void *first, const void *second)
{
    const struct range *a = first, *b = second;
    return (a->start >= b->end) - (a->end <= b->start);
}

void *ranges_first(void *const *tree, struct range range)
{
    struct range *lowest = NULL;
    for (void *const *node; range_bytes(range) && (node = tfind(&range, tree, compare_ranges));) {
        lowest = *node;
        range.end = lowest->start;
    }
    return lowest;
}

void ranges_add(void **tree, struct range *range)
{
    or_end(tsearch(range, tree, compare_ranges));
}

void ranges_remove(void **tree, const struct range *range)
{
    tdelete(range, tree, compare_ranges);
}
