/* Which parts of memory a dispatch uses, and how often it comes back to them.
 *
 * No cache is simulated. Each page keeps a bit for each of its sectors, and the range of workgroups
 * and of cycles in which it was used. Those add up in any order, so the totals depend neither on
 * the number of threads nor on where the pages lie.
 *
 * Locking: a map belongs to one thread at a time. */
#ifndef UMX_EMU_ISA_REUSE_H
#define UMX_EMU_ISA_REUSE_H

#include "emu/isa/isa.h"

#include <stdalign.h>

enum { ISA_REGION_PAGES = 512, ISA_REGION_WORDS = ISA_REGION_PAGES / 64 };

/** The least and the greatest of some numbers. The least is inverted, so that zeros are empty. */
struct isa_extent {
    uint32_t inverted_least, greatest;
};

/** Each pair is for loads, then stores, with a bit for each sector. */
struct isa_page_use {
    uint64_t ever[2];
    uint64_t recent[2]; /**< Used in the stretch that @c stretch names. */
    uint64_t stretch;
    struct isa_extent groups, cycles;
    bool on_host;
};

/** 2 MiB of addresses. */
struct isa_region {
    uint64_t number;
    struct isa_region *next_in_bucket, *next;
    struct isa_region *twin;         /**< The same addresses in a map that was merged in. */
    bool is_twin;                    /**< Another region leads to this one by @c twin. */
    uint64_t used[ISA_REGION_WORDS]; /**< The other pages hold what an earlier dispatch left. */
    alignas(64) struct isa_page_use pages[ISA_REGION_PAGES];
};

struct isa_reuse;

/** An empty map, or NULL for lack of memory. */
struct isa_reuse *isa_reuse_take(void);

/** The region that holds @p address, which lasts as long as the map; or NULL, without a map or
 *  without memory. */
struct isa_region *isa_reuse_region(struct isa_reuse *map, uint64_t address);

/** The entry of the page with @p number, which must lie in @p region. */
static inline struct isa_page_use *isa_region_page(struct isa_region *region, uint64_t number)
{
    uint64_t index = number % ISA_REGION_PAGES, bit = UINT64_C(1) << index % 64;
    if (!(region->used[index / 64] & bit)) {
        region->used[index / 64] |= bit;
        region->pages[index] = (struct isa_page_use){0};
    }
    return &region->pages[index];
}

/** Adds @p other, which is one thread's, to @p map. Either may be NULL. The result can only be
 * added to, or finished. */
struct isa_reuse *isa_reuse_merge(struct isa_reuse *map, struct isa_reuse *other);

/** Adds the map's footprint and lifetimes to @p counts, and gives it back. It may be NULL. */
void isa_reuse_finish(struct isa_reuse *map, struct isa_counts *counts);

static inline void isa_extend(struct isa_extent *extent, uint32_t least, uint32_t greatest)
{
    extent->inverted_least = ~least > extent->inverted_least ? ~least : extent->inverted_least;
    extent->greatest = greatest > extent->greatest ? greatest : extent->greatest;
}

#endif
