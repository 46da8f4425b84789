/* Decides which hazards become findings, and how certain each is. */
#ifndef UMX_TRACE_FINDINGS_H
#define UMX_TRACE_FINDINGS_H

#include "tools/trace/code.h"

/** Gives a new array of the process's findings, with errors first. Call sites_resolve() and
 *  allocations_list() before it. */
json_t *findings_of(const struct process *process, struct code *code);

#endif
