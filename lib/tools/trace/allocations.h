/* The entries of a trace's allocations[]. */
#ifndef UMX_TRACE_ALLOCATIONS_H
#define UMX_TRACE_ALLOCATIONS_H

#include "tools/trace/code.h"

/** Appends the allocations of one process to @p list. Each gets its position in the list as its
 *  `id`. */
void allocations_list(json_t *list, const struct process *process, struct code *code);

#endif
