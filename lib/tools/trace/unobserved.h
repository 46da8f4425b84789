/* Writes the sentences that say what a trace could not see. A general limit of the tracer goes in
 * `unobserved`. Anything that kept a part of this run from being checked at all is a reason in
 * `coverage`. */
#ifndef UMX_TRACE_UNOBSERVED_H
#define UMX_TRACE_UNOBSERVED_H

#include "tools/trace/document.h"

/** Call it for each process of the document. */
void unobserved_in_process(json_t *document, const struct run *run, const struct process *process);

/** Call it once, after the last process. */
void unobserved_in_run(json_t *document, const struct run *run, const struct model *model,
                       const struct code *code);

/** Adds a sentence to `unobserved`, unless it is there already. */
void unobserved(json_t *document, const char *sentence);

/** Names each check that --check leaves out. */
void unobserved_checks(json_t *document, const struct run *run);

/** Adds the sentence for each record_gap that has a bit in @p bits. */
void unobserved_gaps(json_t *document, unsigned bits);

#endif
