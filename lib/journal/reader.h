/* Creates the journal in a private folder, and reads it. Only one thread may use these
 * functions. */
#ifndef UMX_JOURNAL_READER_H
#define UMX_JOURNAL_READER_H

#include "journal/records.h"

#include <umx.h>

#include <limits.h>

struct journal {
    char path[PATH_MAX];
    struct ring *ring;
};

/** Makes an empty journal below $TMPDIR or /tmp. The calling thread becomes its reader: writers
 *  wait for that thread whenever the ring is full. */
umx_status journal_create(struct journal *journal);

/** Takes one record. The payload is aligned for any payload type, and a zero byte follows it. */
typedef void journal_sink(const struct record *record, const void *payload, void *context);

/** Passes each unread record to @p sink. @return whether there were any. */
bool journal_drain(struct journal *journal, journal_sink *sink, void *context);

/** Removes the journal's folder with all its files. It allocates no memory. Processes that are
 *  still writing stop once the ring is full. */
void journal_remove(struct journal *journal);

#endif
