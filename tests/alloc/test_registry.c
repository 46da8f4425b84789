/* The registry against a plain list, on made-up addresses. */
#include "core/alloc/index.h"
#include "core/alloc/registry.h"
#include "support/checks.h"

enum { MOST = 3000 };

struct span {
    uintptr_t base;
    size_t bytes;
};

static struct span list[MOST];
static size_t listed;

static size_t overlapping(uintptr_t start, uintptr_t end, struct span *last)
{
    size_t count = 0;
    for (size_t i = 0; i < listed; i++) {
        if (list[i].base < end && list[i].base + list[i].bytes > start) {
            *last = list[i];
            count++;
        }
    }
    return count;
}

static void note(uintptr_t base, struct umx_record *record, void *span)
{
    *(struct span *)span = (struct span){base, record->bytes};
}

static void count(uintptr_t base, struct umx_record *record, void *total)
{
    *(size_t *)total += base && record;
}

/* Small blocks crowd around a few region boundaries, some 53 regions apart so as to share a shard;
 * now and then one is large. */
static struct span random_span(uint64_t *random)
{
    uintptr_t boundary = (1 + random_below(random, 2) + 53 * random_below(random, 2)) << 26;
    size_t most = random_below(random, 100) ? 200 : 100 * UMX_MIB;
    return (struct span){boundary - 100000 + random_below(random, 200000),
                         1 + random_below(random, most)};
}

static bool compare_at(struct span probe)
{
    struct span expected = {0}, found = {0};
    size_t holders = overlapping(probe.base, probe.base + 1, &expected), visited = 0;
    umx_status status = umx_registry_with(probe.base, note, &found);
    umx_registry_each(probe.base, probe.base + probe.bytes, count, &visited);
    return status == (holders ? UMX_OK : UMX_ERR_NOT_FOUND) && found.base == expected.base &&
           found.bytes == expected.bytes &&
           visited == overlapping(probe.base, probe.base + probe.bytes, &expected);
}

static bool step(uint64_t *random, bool growing)
{
    struct span span = random_span(random), other;
    struct umx_record record = {.bytes = span.bytes};
    if (!compare_at(span))
        return false;
    if (random_below(random, 10) < (growing ? 9 : 1)) {
        if (listed == MOST || overlapping(span.base, span.base + span.bytes, &other))
            return true;
        list[listed++] = span;
        return umx_registry_add(span.base, &record) == UMX_OK;
    }
    if (listed == 0)
        return true;
    size_t victim = random_below(random, listed);
    span = list[victim];
    list[victim] = list[--listed];
    return (span.bytes == 1 || umx_registry_take(span.base + 1, &record) == UMX_ERR_INTERIOR) &&
           umx_registry_take(span.base, &record) == UMX_OK && record.bytes == span.bytes &&
           umx_registry_take(span.base, &record) == UMX_ERR_DOUBLE_FREE;
}

START_TEST(agrees_with_a_list)
{
    uint64_t random = 1;
    size_t most = 0;
    for (int i = 0; i < 24000; i++) {
        if (!step(&random, i % 8000 < 5000))
            ck_abort_msg("the registry and the list differ at step %d", i);
        most = listed > most ? listed : most;
    }
    ck_assert_uint_gt(most, 10 * UMX_LEAF_SLOTS);
}
END_TEST

/* A few addresses are used again and again, with sizes that can reach over their neighbours.
 * Nothing else happens between most steps, so a freed block's slot is still there for the next. */
START_TEST(agrees_with_a_list_when_addresses_are_reused)
{
    uint64_t random = 2;
    for (int i = 0; i < 20000; i++) {
        struct span span = {4096 + 16 * random_below(&random, 4), 1 + random_below(&random, 40)};
        struct umx_record record = {.bytes = span.bytes};
        bool adds = random_below(&random, 2), was_live = false;
        for (size_t j = listed; j-- > 0;) {
            bool overlaps =
                list[j].base < span.base + span.bytes && span.base < list[j].base + list[j].bytes;
            was_live |= list[j].base == span.base;
            if (adds ? overlaps : list[j].base == span.base)
                list[j] = list[--listed];
        }
        if (adds)
            list[listed++] = span;
        bool is_right = adds ? umx_registry_add(span.base, &record) == UMX_OK
                             : (umx_registry_take(span.base, &record) == UMX_OK) == was_live;
        if (!is_right ||
            (i % 5 == 0 && !compare_at((struct span){4096 + random_below(&random, 90), 30})))
            ck_abort_msg("the registry and the list differ at step %d", i);
    }
}
END_TEST

START_TEST(a_new_block_replaces_stale_records)
{
    for (uintptr_t i = 0; i < 500; i++)
        assert_ok(umx_registry_add(4096 + 16 * i, &(struct umx_record){.bytes = 16}));
    assert_ok(umx_registry_add(4096 + 16 * 100 + 8, &(struct umx_record){.bytes = 16 * 300}));
    size_t total = 0;
    umx_registry_each(0, UINTPTR_MAX, count, &total);
    ck_assert_uint_eq(total, 500 - 301 + 1);
    for (uintptr_t i = 101; i < 400; i++) {
        struct span found;
        assert_ok(umx_registry_with(4096 + 16 * i, note, &found));
        ck_assert_uint_eq(found.bytes, 16 * 300);
    }
}
END_TEST

static size_t bytes_a_block(const struct umx_index *index, size_t blocks)
{
    return (index->count * sizeof(struct umx_slots) + index->capacity * 24) / blocks;
}

START_TEST(bookkeeping_stays_under_128_bytes)
{
    enum { BLOCKS = 50000, STRIDE = 7919 };
    static struct umx_index rising, falling, scattered;
    const struct umx_record record = {.bytes = 1};
    struct umx_cursor at;
    for (uintptr_t i = 0; i < BLOCKS; i++)
        if (!umx_index_insert(&rising, 1 + i, &record, &at) ||
            !umx_index_insert(&falling, BLOCKS - i, &record, &at) ||
            !umx_index_insert(&scattered, 1 + i * STRIDE % BLOCKS, &record, &at))
            ck_abort_msg("out of memory");
    ck_assert_uint_le(bytes_a_block(&rising, BLOCKS), 128);
    ck_assert_uint_le(bytes_a_block(&falling, BLOCKS), 128);
    ck_assert_uint_le(bytes_a_block(&scattered, BLOCKS), 128);

    for (uintptr_t i = 0; i < BLOCKS * 9 / 10; i++) {
        umx_index_seek(&rising, 1 + i * STRIDE % BLOCKS, &at);
        umx_index_remove(&rising, at);
        if (bytes_a_block(&rising, BLOCKS - 1 - i) > 128)
            ck_abort_msg("too sparse after %zu removals", (size_t)i);
    }
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("registry", (const TTest *[]){agrees_with_a_list,
                                                  agrees_with_a_list_when_addresses_are_reused,
                                                  a_new_block_replaces_stale_records,
                                                  bookkeeping_stays_under_128_bytes, NULL});
}
