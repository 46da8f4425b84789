/* The entries of a trace's allocations[]. */
#ifndef UMX_TRACE_ALLOCATIONS_H
#define UMX_TRACE_ALLOCATIONS_H

#include "tools/trace/code.h"

/** Appends those of one process to @p list, and numbers them by their place in it. */
void allocations_list(json_t *list, const struct process *process, struct code *code);

#endif
