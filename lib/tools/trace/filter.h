/* Choosing findings: those to suppress, and those that fail a run. */
#ifndef UMX_TRACE_FILTER_H
#define UMX_TRACE_FILTER_H

#include <umx.h>

#include <jansson.h>

enum { FILTER_LIMIT_BYTES = 1 << 20 };

/** Appends a rule to the array @p rules. A rule is an id, a severity, a certainty, `any` or `*`. A
 *  colon and a pattern can follow. The pattern must then match a part of the kernel's name, or of a
 *  frame of a call site.
 *  @retval UMX_ERR_INVALID The rule does not start with one of those words. */
umx_status filter_add(json_t *rules, const char *rule);

/** Adds a comma-separated list of rules. A pattern takes up the rest of the list. */
umx_status filter_add_list(json_t *rules, const char *list);

/** Adds the rules of a file, one on each line. A line that starts with # is a comment. */
umx_status filter_add_file(json_t *rules, const char *path);

bool filter_matches(const json_t *rules, const json_t *finding);

/** Moves the document's findings that match to its `suppressed`. */
void filter_suppress(const json_t *rules, json_t *document);

#endif
