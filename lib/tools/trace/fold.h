/* A program that frees nothing has one thing to mend, and not a hundred. */
#ifndef UMX_TRACE_FOLD_H
#define UMX_TRACE_FOLD_H

#include <jansson.h>

enum { MOST_SEPARATE_LEAKS = 5 };

/** Where a process has more leaks than that, makes one finding of them, with the originals in
 *  `folded`. Call it after the suppressions, which tell leaks apart by their stacks. */
void fold_leaks(json_t *document);

#endif
