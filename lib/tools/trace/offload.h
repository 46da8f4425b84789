/* A process's entry in a trace's `openmp` (docs/reference/trace.md). */
#ifndef UMX_TRACE_OFFLOAD_H
#define UMX_TRACE_OFFLOAD_H

#include "tools/trace/model/model.h"

/** Adds the entry to @p document, if the process has mapped anything or run a target region. */
void offload_describe(json_t *document, const struct process *process);

#endif
