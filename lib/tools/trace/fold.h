/* Joins many leaks into one finding. A program that frees nothing has one problem, not a
 * hundred. */
#ifndef UMX_TRACE_FOLD_H
#define UMX_TRACE_FOLD_H

#include <jansson.h>

enum { MOST_SEPARATE_LEAKS = 5 };

/** If a process has more than MOST_SEPARATE_LEAKS leaks, replaces them with one finding that has
 *  the originals in `folded`. Call it after the suppressions, which need the stack of each leak. */
void fold_leaks(json_t *document);

#endif
