/* Records the order of OpenMP's tasks as if they were streams and events. Thread-safe.
 *
 * The checker needs each kernel to run before the program goes on. So with the checks on, each
 * target task runs as soon as it can, which OpenMP allows. A directive with nowait still counts as
 * unfinished until a depend clause, a taskwait or a barrier waits for it.
 *
 * Without the checks, all directives count as work of one stream. */
#ifndef UMX_TRACER_OPENMP_TASKS_H
#define UMX_TRACER_OPENMP_TASKS_H

#include "journal/records.h"
#include "tracer/openmp/abi.h"

/** Call it before the runtime reads its settings. */
void tasks_prepare(void);

/** Registers the OMPT callbacks for tasks. It does nothing if the checks are off. */
void tasks_connect(ompt_lookup *lookup, ompt_setter *set);

bool tasks_run_at_once(void);

/** The stream for the work of the calling thread's task. */
struct record_stream tasks_stream(void);

#endif
