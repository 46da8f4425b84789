/* Making the journal, in a private folder, and reading it. For one thread. */
#ifndef UMX_JOURNAL_READER_H
#define UMX_JOURNAL_READER_H

#include "journal/records.h"

#include <umx.h>

#include <limits.h>

struct journal {
    char path[PATH_MAX];
    struct ring *ring;
};

/** Makes an empty journal below $TMPDIR or /tmp. Writers then wait for the calling thread. */
umx_status journal_create(struct journal *journal);

/** The payload is aligned for any record's, and a zero byte follows it. */
typedef void journal_sink(const struct record *record, const void *payload, void *context);

/** Passes on the records that are waiting. @return whether there were any. */
bool journal_drain(struct journal *journal, journal_sink *sink, void *context);

/** Removes the folder with all that is in it, and allocates nothing. Writers that are left stop
 *  once the ring is full. */
void journal_remove(struct journal *journal);

#endif
