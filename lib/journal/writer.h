/* Writing to the journal from inside a traced process. The tracer and the emulator each have a copy
 * of this code. It is thread-safe, uses no heap, and leaves errno alone. */
#ifndef UMX_JOURNAL_WRITER_H
#define UMX_JOURNAL_WRITER_H

#include "journal/records.h"

#include <stddef.h>

/** Maps the journal whose path is in this environment variable, if it is set. Call it once. */
void journal_attach(const char *variable);

/** Whether there is a journal, and it has a reader. */
bool journal_is_open(void);

/** The path of the journal's file, or "". */
const char *journal_path(void);

/** The time on the records' clock: CLOCK_MONOTONIC, in nanoseconds. */
uint64_t journal_now(void);

/** The calling thread, as its records name it. */
int32_t journal_thread(void);

/** Fills in the record's process, thread and time, and appends it to the journal. A payload is cut
 *  to RECORD_MOST_PAYLOAD bytes. If the ring is full, this waits for the reader, unless the reader
 *  has gone. */
void journal_write(struct record *record, const void *payload, size_t bytes);

#endif
