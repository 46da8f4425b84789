#include "emu/isa/reuse.h"

#include "emu/isa/sparse.h"

#include <pthread.h>
#include <string.h>

enum { BUCKETS = 4096, REGIONS_AT_ONCE = 64 };

struct isa_reuse {
    struct isa_reuse *next; /**< Among the idle maps, or among those that were merged. */
    struct isa_region *regions;
    struct isa_region *spare; /**< From earlier dispatches. */
    struct isa_region *fresh; /**< Those that have never been touched. */
    unsigned fresh_count;
    struct isa_region *buckets[BUCKETS];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct isa_reuse *idle;

static void forget_maps(void)
{
    pthread_mutex_init(&lock, NULL);
    idle = NULL;
}

__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, forget_maps);
}

struct isa_reuse *isa_reuse_take(void)
{
    pthread_mutex_lock(&lock);
    struct isa_reuse *map = idle;
    if (map) {
        idle = map->next;
        map->next = NULL;
    }
    pthread_mutex_unlock(&lock);
    return map ? map : isa_map_sparse(sizeof *map);
}

static struct isa_region *take_region(struct isa_reuse *map)
{
    struct isa_region *region = map->spare;
    if (region) {
        map->spare = region->next;
        return region;
    }
    if (!map->fresh_count) {
        map->fresh = isa_map_sparse(REGIONS_AT_ONCE * sizeof *region);
        if (!map->fresh)
            return NULL;
        map->fresh_count = REGIONS_AT_ONCE;
    }
    return &map->fresh[--map->fresh_count];
}

static struct isa_region *find_region(const struct isa_reuse *map, uint64_t number)
{
    struct isa_region *region = map->buckets[number % BUCKETS];
    while (region && region->number != number)
        region = region->next_in_bucket;
    return region;
}

static void put_in_bucket(struct isa_reuse *map, struct isa_region *region)
{
    region->next_in_bucket = map->buckets[region->number % BUCKETS];
    map->buckets[region->number % BUCKETS] = region;
}

struct isa_region *isa_reuse_region(struct isa_reuse *map, uint64_t address)
{
    if (!map)
        return NULL;
    uint64_t number = address / ISA_PAGE_BYTES / ISA_REGION_PAGES;
    struct isa_region *region = find_region(map, number);
    if (region || !(region = take_region(map)))
        return region;
    memset(region, 0, offsetof(struct isa_region, pages));
    region->number = number;
    region->next = map->regions;
    map->regions = region;
    put_in_bucket(map, region);
    return region;
}

/* No page is copied. The regions stay with their own map, and are only linked to their twins. */
struct isa_reuse *isa_reuse_merge(struct isa_reuse *map, struct isa_reuse *other)
{
    if (!map || !other)
        return map ? map : other;
    for (struct isa_region *region = other->regions; region; region = region->next) {
        other->buckets[region->number % BUCKETS] = NULL;
        struct isa_region *first = find_region(map, region->number);
        if (first) {
            region->is_twin = true;
            region->twin = first->twin;
            first->twin = region;
        } else {
            put_in_bucket(map, region);
        }
    }
    other->next = map->next;
    map->next = other;
    return map;
}

static void add_to_page(struct isa_page_use *sum, const struct isa_page_use *use)
{
    sum->ever[0] |= use->ever[0];
    sum->ever[1] |= use->ever[1];
    sum->on_host |= use->on_host;
    isa_extend(&sum->groups, ~use->groups.inverted_least, use->groups.greatest);
    isa_extend(&sum->cycles, ~use->cycles.inverted_least, use->cycles.greatest);
}

static uint64_t length_of(struct isa_extent extent)
{
    return extent.greatest - ~extent.inverted_least;
}

/* Most pages are used wholly or not at all, and the baseline x86-64 counts bits slowly. */
static uint64_t count_sectors(uint64_t sectors)
{
    return sectors + 1 <= 1 ? sectors & 64 : (uint64_t)__builtin_popcountll(sectors);
}

/** The counts that come from the map. */
struct tally {
    uint64_t distinct[ISA_PLACES][2];
    uint64_t held_for_groups, held_for_cycles;
};

static void tally_page(struct tally *tally, const struct isa_page_use *use)
{
    uint64_t held = count_sectors(use->ever[0] | use->ever[1]);
    for (int write = 0; write < 2; write++)
        tally->distinct[use->on_host ? ISA_HOST : ISA_DEVICE][write] +=
            count_sectors(use->ever[write]);
    tally->held_for_groups += held * length_of(use->groups);
    tally->held_for_cycles += held * length_of(use->cycles);
}

/** Tallies 64 pages of @p first and its twins. A page that several have used is summed up in the
 *  first of those. */
static void tally_word(struct tally *tally, struct isa_region *first, size_t word)
{
    struct isa_page_use *sums[64];
    uint64_t seen = 0;
    for (struct isa_region *region = first; region; region = region->twin) {
        for (uint64_t left = region->used[word]; left; left &= left - 1) {
            size_t bit = (size_t)__builtin_ctzll(left);
            __builtin_prefetch(&region->pages[word * 64 + bit]);
            if (seen >> bit & 1)
                add_to_page(sums[bit], &region->pages[word * 64 + bit]);
            else
                sums[bit] = &region->pages[word * 64 + bit];
        }
        seen |= region->used[word];
    }
    for (; seen; seen &= seen - 1)
        tally_page(tally, sums[__builtin_ctzll(seen)]);
}

/** Empties @p map, whose regions may be in the buckets of @p merged, and makes it idle. */
static void give_back(struct isa_reuse *map, struct isa_reuse *merged)
{
    while (map->regions) {
        struct isa_region *region = map->regions;
        merged->buckets[region->number % BUCKETS] = NULL;
        map->regions = region->next;
        region->next = map->spare;
        map->spare = region;
    }
    pthread_mutex_lock(&lock);
    map->next = idle;
    idle = map;
    pthread_mutex_unlock(&lock);
}

void isa_reuse_finish(struct isa_reuse *map, struct isa_counts *counts)
{
    if (!map)
        return;
    struct tally tally = {0};
    for (const struct isa_reuse *part = map; part; part = part->next)
        for (struct isa_region *region = part->regions; region; region = region->next)
            for (size_t word = 0; word < ISA_REGION_WORDS && !region->is_twin; word++)
                tally_word(&tally, region, word);
    for (int place = 0; place < ISA_PLACES; place++)
        for (int write = 0; write < 2; write++)
            counts->sectors[place][write].distinct += tally.distinct[place][write];
    counts->held_for_groups += tally.held_for_groups;
    counts->held_for_cycles += tally.held_for_cycles;

    for (struct isa_reuse *part = map->next, *next; part; part = next) {
        next = part->next;
        give_back(part, map);
    }
    give_back(map, map);
}
