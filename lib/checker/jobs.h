/* Kernels, from their start to the judging of what they have used. */
#ifndef UMX_CHECKER_JOBS_H
#define UMX_CHECKER_JOBS_H

#include "checker/visits.h"

/** As checker::job_begin() and checker::job_end(), but with the lock held. */
struct checker_job *jobs_begin(const struct checker_dispatch *dispatch);
void jobs_end(struct checker_job *job, bool has_failed);

/** Call it when the emulator has settled, and so all kernels that still run are stuck. One that has
 *  been stuck for long may be waiting for the program, and is left running.
 *  @return whether some kernel is still worth waiting for. */
bool jobs_are_worth_waiting_for(void);

#endif
