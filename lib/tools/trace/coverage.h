/* How much of a run its trace saw. That decides what it means if the trace found nothing. These
 * functions read only the JSON document, which can come from an earlier release. */
#ifndef UMX_TRACE_COVERAGE_H
#define UMX_TRACE_COVERAGE_H

#include <jansson.h>
#include <stdbool.h>

enum coverage { COVERAGE_NONE, COVERAGE_PART, COVERAGE_WHOLE };

#define COVERAGE_NO_GPU "HIP found no GPU, so nothing ran on one. --emulate provides one."
#define UNOBSERVED_NO_EXIT "Leaks, and the last driver events: the process did not reach exit()."

/** Adds a sentence that says why the trace is incomplete, unless it is there already. */
void coverage_add_reason(json_t *document, const char *sentence);

/** Completes the document's `coverage` from its other keys. Call it once, when the rest of the
 *  document is finished. */
void coverage_settle(json_t *document);

/** Calls coverage_settle() for a document that was read from a file, if it has no `coverage`. */
void coverage_complete(json_t *document);

/** Whether there were calls whose names contain @p part, and every one of them failed. */
bool coverage_all_failed(const json_t *document, const char *part);

/* The next two functions need a document that has its `coverage`. */

enum coverage coverage_of(const json_t *document);

/** The array of sentences, which is empty for a whole trace. */
const json_t *coverage_reasons(const json_t *document);

/** Gives the summary's headline for a trace that has no findings. */
const char *coverage_silence(enum coverage coverage);

#endif
