#include "emu/host/intervals.h"

#include "emu/host/libc.h"

#include <string.h>

enum { FIRST_CAPACITY = 256 };

uint64_t interval_bytes(struct interval at)
{
    return at.end - at.start;
}

struct interval interval_common(struct interval a, struct interval b)
{
    return (struct interval){a.start > b.start ? a.start : b.start, a.end < b.end ? a.end : b.end};
}

struct interval interval_block(uint64_t address, uint64_t bytes)
{
    uint64_t start = address & ~(bytes - 1);
    return (struct interval){start, start + bytes};
}

static struct interval *record_at(const struct intervals *set, size_t index)
{
    return (struct interval *)(set->records + index * set->record_bytes);
}

/** The index of the first record that ends above @p address, or the count. */
static size_t search(const struct intervals *set, uint64_t address)
{
    size_t low = 0;
    for (size_t high = set->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (record_at(set, middle)->end > address)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static void *record_before(const struct intervals *set, size_t index, uint64_t end)
{
    return index < set->count && record_at(set, index)->start < end ? record_at(set, index) : NULL;
}

void *intervals_first(const struct intervals *set, struct interval at)
{
    return at.start < at.end ? record_before(set, search(set, at.start), at.end) : NULL;
}

void *intervals_find(const struct intervals *set, uint64_t address)
{
    return intervals_first(set, (struct interval){address, address + 1});
}

void *intervals_next(const struct intervals *set, const void *record, struct interval at)
{
    size_t index = (size_t)((const unsigned char *)record - set->records) / set->record_bytes;
    return record_before(set, index + 1, at.end);
}

struct interval intervals_gap(const struct intervals *set, uint64_t address)
{
    size_t above = search(set, address);
    return (struct interval){above ? record_at(set, above - 1)->end : 0,
                             above < set->count ? record_at(set, above)->start : UINT64_MAX};
}

static void grow(struct intervals *set)
{
    size_t capacity = set->capacity ? 2 * set->capacity : FIRST_CAPACITY;
    unsigned char *records = libc_map(capacity * set->record_bytes);
    if (set->records) {
        memcpy(records, set->records, set->count * set->record_bytes);
        libc_unmap(set->records, set->capacity * set->record_bytes);
    }
    set->records = records;
    set->capacity = capacity;
}

/** Shifts the records from @p index up by one, so that the one at @p index is there twice. */
static struct interval *open_slot(struct intervals *set, size_t index)
{
    if (set->count == set->capacity)
        grow(set);
    memmove(record_at(set, index + 1), record_at(set, index),
            (set->count - index) * set->record_bytes);
    set->count++;
    return record_at(set, index);
}

void *intervals_insert(struct intervals *set, const void *record)
{
    const struct interval *at = record;
    return memcpy(open_slot(set, search(set, at->start)), record, set->record_bytes);
}

static void cut(struct intervals *set, uint64_t address)
{
    size_t index = search(set, address);
    if (record_before(set, index, address)) {
        open_slot(set, index)->end = address;
        record_at(set, index + 1)->start = address;
    }
}

void intervals_isolate(struct intervals *set, struct interval at)
{
    cut(set, at.start);
    cut(set, at.end);
}

void intervals_erase(struct intervals *set, struct interval at)
{
    if (!intervals_first(set, at))
        return;
    intervals_isolate(set, at);
    size_t first = search(set, at.start);
    size_t after = search(set, at.end);
    memmove(record_at(set, first), record_at(set, after), (set->count - after) * set->record_bytes);
    set->count -= after - first;
}
