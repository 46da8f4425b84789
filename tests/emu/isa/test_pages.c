/* A thread's cache of translations, and the maps of the pages that a dispatch has used. */
#include "emu/isa/machine.h"
#include "emu/isa/tlb.h"
#include "support/suite.h"

#include <string.h>
#include <sys/param.h>

enum { PAGES = 5 * ISA_REGION_PAGES + 7, BYTES = PAGES * ISA_PAGE_BYTES };

static struct isa_tlb tlb;
static unsigned translations;

static bool count_translation(void *context, uint64_t address, bool write, struct isa_page *page)
{
    translations++;
    return machine_memory.translate(context, address, write, page);
}

static uint64_t map_alike(uint16_t alike, bool writable)
{
    static const struct isa_memory memory = {.translate = count_translation,
                                             .epoch = &machine_epoch};
    isa_tlb_reset(&tlb, &memory);
    translations = 0;
    struct isa_page kind = {.writable = writable, .alike_before = alike, .alike_after = alike};
    return (uintptr_t)machine_map(BYTES, kind);
}

static uint64_t host_of(uint64_t address, bool write)
{
    isa_tlb_refresh(&tlb);
    const struct isa_page *page = isa_tlb_find(&tlb, address, write);
    return page ? (uintptr_t)page->host + address % ISA_PAGE_BYTES : 0;
}

START_TEST(an_array_costs_one_translation_for_each_region)
{
    uint64_t start = map_alike(UINT16_MAX, true), region = ISA_REGION_PAGES * ISA_PAGE_BYTES;
    for (uint64_t address = start; address < start + BYTES; address += ISA_PAGE_BYTES)
        ck_assert_uint_eq(host_of(address, true), address);
    ck_assert_uint_eq(translations, (start + BYTES - 1) / region - start / region + 1);
}
END_TEST

START_TEST(alike_pages_end_where_the_driver_says)
{
    static const uint16_t lengths[] = {0, 1, 100, UINT16_MAX};
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        uint64_t start = map_alike(lengths[i], false);
        for (int turn = 0; turn < 500; turn++) {
            uint64_t address = start + machine_random(&seed) % BYTES;
            ck_assert_uint_eq(host_of(address, false), address);
            ck_assert_uint_eq(host_of(address ^ 8, true), 0);
        }
        ck_assert_uint_eq(host_of(start + BYTES - 1, false), start + BYTES - 1);
        ck_assert_uint_eq(host_of(start + BYTES, false), 0);
    }
}
END_TEST

START_TEST(a_new_epoch_forgets_alike_pages)
{
    uint64_t start = map_alike(UINT16_MAX, true);
    for (uint64_t page = 0; page < 2; page++)
        ck_assert_uint_ne(host_of(start + page * ISA_PAGE_BYTES, true), 0);
    machine_kind((void *)start)->writable = false;
    machine_epoch++;
    for (uint64_t page = 4; page--;)
        ck_assert_uint_eq(host_of(start + page * ISA_PAGE_BYTES, true), 0);
}
END_TEST

/** All that has happened to one page. */
struct history {
    uint64_t sectors[2];
    uint32_t first, last;
};

/** Each second region lies in the same bucket of a map as one of the others. */
static uint64_t number_of(size_t page)
{
    size_t region = page / ISA_REGION_PAGES;
    return (region / 2 + (region % 2 << 20)) * ISA_REGION_PAGES + page % ISA_REGION_PAGES;
}

static struct isa_reuse *use_at_random(struct history *histories, uint64_t *seed)
{
    struct isa_reuse *map = isa_reuse_take();
    size_t from = machine_random(seed) % PAGES, length = 1 + machine_random(seed) % (PAGES - from);
    for (int turn = 0; turn < 1000; turn++) {
        size_t page = from + machine_random(seed) % length;
        uint64_t number = number_of(page), sectors = turn % 3 ? machine_random(seed) : UINT64_MAX;
        uint32_t group = 1 + (uint32_t)(machine_random(seed) % 1000);
        struct isa_page_use *use =
            isa_region_page(isa_reuse_region(map, number * ISA_PAGE_BYTES), number);
        use->ever[turn % 2] |= sectors;
        use->on_host = page % 2;
        isa_extend(&use->groups, group, group);
        isa_extend(&use->cycles, 3 * group, 3 * group);

        struct history *history = &histories[page];
        history->sectors[turn % 2] |= sectors;
        history->first = history->first ? MIN(history->first, group) : group;
        history->last = MAX(history->last, group);
    }
    return map;
}

static struct isa_counts counts_of(const struct history *histories)
{
    struct isa_counts counts = {0};
    for (size_t page = 0; page < PAGES; page++) {
        const struct history *history = &histories[page];
        for (int write = 0; write < 2; write++)
            counts.sectors[page % 2 ? ISA_HOST : ISA_DEVICE][write].distinct +=
                (uint64_t)__builtin_popcountll(history->sectors[write]);
        uint64_t held = (uint64_t)__builtin_popcountll(history->sectors[0] | history->sectors[1]);
        counts.held_for_groups += held * (history->last - history->first);
    }
    counts.held_for_cycles = 3 * counts.held_for_groups;
    return counts;
}

START_TEST(merged_maps_count_each_sector_once_and_keep_nothing)
{
    uint64_t seed = 1;
    for (int dispatch = 0; dispatch < 40; dispatch++) {
        static struct history histories[PAGES];
        memset(histories, 0, sizeof histories);
        struct isa_reuse *merged = NULL;
        for (int thread = 0; thread <= dispatch % 5; thread++)
            merged = isa_reuse_merge(merged, use_at_random(histories, &seed));
        struct isa_counts counts = {0}, expected = counts_of(histories);
        isa_reuse_finish(merged, &counts);
        ck_assert_mem_eq(&counts, &expected, sizeof counts);
    }
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("pages",
                    (const TTest *[]){an_array_costs_one_translation_for_each_region,
                                      alike_pages_end_where_the_driver_says,
                                      a_new_epoch_forgets_alike_pages,
                                      merged_maps_count_each_sector_once_and_keep_nothing, NULL});
}
