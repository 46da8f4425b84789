/* A job is one run of a kernel. This file follows it from its start until its uses are judged. */
#ifndef UMX_CHECKER_JOBS_H
#define UMX_CHECKER_JOBS_H

#include "checker/visits.h"

/** These implement checker::job_begin() and checker::job_end(). The lock must be held. */
struct checker_job *jobs_begin(const struct checker_dispatch *dispatch);
void jobs_end(struct checker_job *job, bool has_failed);

/** Call it when the emulator has settled, which means that all running kernels are stuck. A kernel
 *  that has been stuck for long may be waiting for the program, so the checker stops waiting for
 *  it.
 *  @return whether some kernel is still worth waiting for. */
bool jobs_are_worth_waiting_for(void);

#endif
