/* A sorted array of records that cover disjoint address intervals.
 *
 * Each record begins with a struct interval. A call that adds or removes records invalidates
 * pointers to all of them. The caller does the locking. */
#ifndef UMX_EMU_HOST_INTERVALS_H
#define UMX_EMU_HOST_INTERVALS_H

#include <stddef.h>
#include <stdint.h>

/** From @c start up to, but without, @c end. */
struct interval {
    uint64_t start;
    uint64_t end;
};

#define EVERYWHERE ((struct interval){0, UINT64_MAX})

/** Empty when only @c record_bytes is set. */
struct intervals {
    size_t record_bytes;
    size_t count;
    size_t capacity;
    unsigned char *records;
};

uint64_t interval_bytes(struct interval at);

/** What two intervals share. Its start is not below its end if that is nothing. */
struct interval interval_common(struct interval a, struct interval b);

/** The aligned block of @p bytes, a power of two, that holds @p address. */
struct interval interval_block(uint64_t address, uint64_t bytes);

/** The record that holds @p address, or NULL. */
void *intervals_find(const struct intervals *set, uint64_t address);

/** The lowest record that overlaps @p at, or NULL. */
void *intervals_first(const struct intervals *set, struct interval at);

/** The record after @p record if it starts before the end of @p at, or NULL. */
void *intervals_next(const struct intervals *set, const void *record, struct interval at);

/** The free interval around @p address, which no record may hold. */
struct interval intervals_gap(const struct intervals *set, uint64_t address);

/** Adds a copy of @p record, which must overlap no other, and returns the copy. */
void *intervals_insert(struct intervals *set, const void *record);

/** Cuts in two each record that crosses an end of @p at. */
void intervals_isolate(struct intervals *set, struct interval at);

/** Removes what lies in @p at, and keeps the outer parts of records that cross its ends. */
void intervals_erase(struct intervals *set, struct interval at);

#endif
