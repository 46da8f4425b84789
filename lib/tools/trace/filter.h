/* Choosing findings: those to suppress, and those that fail a run. */
#ifndef UMX_TRACE_FILTER_H
#define UMX_TRACE_FILTER_H

#include <umx.h>

#include <jansson.h>

enum { FILTER_LIMIT_BYTES = 1 << 20 };

/** Appends a rule to the array @p rules. It is an id, a severity, a certainty, `any` or `*`, and
 *  perhaps a colon and a pattern for a part of the kernel's name or of a frame of a call site.
 *  @retval UMX_ERR_INVALID  The word is none of those. */
umx_status filter_add(json_t *rules, const char *rule);

/** The same for a list with commas between its words. A rule with a pattern ends the list. */
umx_status filter_add_list(json_t *rules, const char *list);

/** The same for a file of one rule a line, in which # starts a line of comment. */
umx_status filter_add_file(json_t *rules, const char *path);

bool filter_matches(const json_t *rules, const json_t *finding);

/** Moves the document's findings that match to its `suppressed`. */
void filter_suppress(const json_t *rules, json_t *document);

#endif
