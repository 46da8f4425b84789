/* The journal's file is one ring of records. Every traced process maps it and writes to it, and
 * `umx` reads it.
 *
 * Writers take turns under a robust mutex, and a record is visible only once @c head has passed it.
 * So all records have one order, and a process that dies at any point leaves no half-written
 * record. */
#ifndef UMX_JOURNAL_RING_H
#define UMX_JOURNAL_RING_H

#include "journal/records.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/param.h>

enum { RING_BYTES = 4 << 20 };

struct ring {
    pthread_mutex_t writing;
    _Atomic uint64_t head;
    _Alignas(64) _Atomic uint64_t tail;
    /** The reader holds this lock all the time, so that writers can tell when it has gone. */
    pthread_mutex_t reading;
    _Alignas(64) unsigned char bytes[RING_BYTES];
};

static inline void ring_put(struct ring *ring, uint64_t at, const void *from, size_t bytes)
{
    size_t first = MIN(bytes, RING_BYTES - at % RING_BYTES);
    memcpy(ring->bytes + at % RING_BYTES, from, first);
    memcpy(ring->bytes, (const char *)from + first, bytes - first);
}

static inline void ring_get(const struct ring *ring, uint64_t at, void *to, size_t bytes)
{
    size_t first = MIN(bytes, RING_BYTES - at % RING_BYTES);
    memcpy(to, ring->bytes + at % RING_BYTES, first);
    memcpy((char *)to + first, ring->bytes, bytes - first);
}

#endif
