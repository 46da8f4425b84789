/* Ranges of addresses, and sets of them. These functions need no lock of their own. */
#ifndef UMX_CHECKER_EXTENTS_H
#define UMX_CHECKER_EXTENTS_H

#include "base/util.h"

#include <umx.h>

#include <sys/param.h>

/** The addresses from @c start up to, but not including, @c end. It is empty if @c start is not
 *  below @c end. */
struct extent {
    uint64_t start, end;
};

static inline struct extent extent_of(uint64_t start, uint64_t bytes)
{
    return (struct extent){start, bytes > UINT64_MAX - start ? UINT64_MAX : start + bytes};
}

static inline struct extent extent_common(struct extent a, struct extent b)
{
    return (struct extent){MAX(a.start, b.start), MIN(a.end, b.end)};
}

static inline uint64_t extent_bytes(struct extent at)
{
    return at.start < at.end ? at.end - at.start : 0;
}

static inline bool extents_meet(struct extent a, struct extent b)
{
    return extent_bytes(extent_common(a, b));
}

/** The page that holds @p address. */
static inline struct extent extent_page(uint64_t address)
{
    return extent_of(umx_round_down(address, UMX_PAGE_BYTES), UMX_PAGE_BYTES);
}

/** The whole pages that @p at touches. */
static inline struct extent extent_pages(struct extent at)
{
    return at.start < at.end
               ? (struct extent){extent_page(at.start).start, extent_page(at.end - 1).end}
               : (struct extent){0};
}

/** Loops over the start addresses of the pages that @p at touches. */
#define EXTENT_PAGES(page, at)                                                  \
    for (uint64_t page = extent_pages(at).start; (page) < extent_pages(at).end; \
         (page) += UMX_PAGE_BYTES)

enum { MOST_EXTENTS = 4096 };

/** Extents in order of address. No two overlap or touch. Zero it to start. */
struct extent_set {
    unsigned count;
    struct extent items[MOST_EXTENTS];
};

/** Adds @p at, and merges it with its neighbours. @return false if the set is full. */
bool extents_add(struct extent_set *set, struct extent at);

/** Removes @p at. If that would split an extent and the set is full, the extent's upper part is
 *  removed too.
 *  @return a range that covers everything that was removed. */
struct extent extents_remove(struct extent_set *set, struct extent at);

/** Gives the lowest extent that overlaps @p at, or NULL. */
const struct extent *extents_first(const struct extent_set *set, struct extent at);

#endif
