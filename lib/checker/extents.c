#include "checker/extents.h"

#include <string.h>

/** The index of the first extent that ends at or above @p address, or the count if there is
 *  none. */
static unsigned search(const struct extent_set *set, uint64_t address)
{
    unsigned low = 0;
    for (unsigned high = set->count; low < high;) {
        unsigned middle = (low + high) / 2;
        if (set->items[middle].end >= address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/** Puts @p count extents in place of those from @p first up to @p after. */
static void replace(struct extent_set *set, unsigned first, unsigned after,
                    const struct extent *with, unsigned count)
{
    if (first + count != after)
        memmove(&set->items[first + count], &set->items[after],
                (set->count - after) * sizeof *set->items);
    memcpy(&set->items[first], with, count * sizeof *with);
    set->count = set->count + count - (after - first);
}

bool extents_add(struct extent_set *set, struct extent at)
{
    if (!extent_bytes(at))
        return true;
    unsigned first = search(set, at.start), after = first;
    for (; after < set->count && set->items[after].start <= at.end; after++)
        at = (struct extent){MIN(at.start, set->items[after].start),
                             MAX(at.end, set->items[after].end)};
    if (first == after && set->count == MOST_EXTENTS)
        return false;
    replace(set, first, after, &at, 1);
    return true;
}

struct extent extents_remove(struct extent_set *set, struct extent at)
{
    const struct extent *lowest = extents_first(set, at);
    if (!lowest)
        return at;
    unsigned first = (unsigned)(lowest - set->items), after = first, count = 0;
    while (after < set->count && set->items[after].start < at.end)
        after++;
    struct extent kept[2], upper = {at.end, set->items[after - 1].end};
    if (lowest->start < at.start)
        kept[count++] = (struct extent){lowest->start, at.start};
    if (extent_bytes(upper) && set->count + count - (after - first) == MOST_EXTENTS)
        at.end = upper.end;
    else if (extent_bytes(upper))
        kept[count++] = upper;
    replace(set, first, after, kept, count);
    return at;
}

const struct extent *extents_first(const struct extent_set *set, struct extent at)
{
    if (!extent_bytes(at))
        return NULL;
    unsigned first = search(set, at.start + 1);
    return first < set->count && set->items[first].start < at.end ? &set->items[first] : NULL;
}
