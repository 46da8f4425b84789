/* The modelled time of a trace from the emulator, by kernel and by transfer. */
#ifndef UMX_TRACE_TIMES_H
#define UMX_TRACE_TIMES_H

#include "tools/trace/model/model.h"

#include <stdio.h>

/** Adds `modelled_seconds` and `unpriced` to an entry, if the emulator has timed any of its
 *  work. */
void times_describe(json_t *entry, const struct spent *spent);

/** Appends the process's entries to the document's transfers[]. */
void times_list_transfers(json_t *transfers, const struct process *process);

/** Prints the document's times as a table, longest first, if it has any. */
void times_print(const json_t *document, FILE *stream);

#endif
