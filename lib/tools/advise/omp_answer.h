/* The `openmp` of a umx-advice document (docs/reference/advise.md). */
#ifndef UMX_ADVISE_OMP_ANSWER_H
#define UMX_ADVISE_OMP_ANSWER_H

#include "tools/advise/omp_job.h"

/** Adds it to a document that has its `summary`, unless the job has no OpenMP process.
 *  @param trace  Its `machine` and `program` say how to run the program.
 *  @return false if no way of running it is valid. */
bool umx_omp_answer(json_t *document, const struct umx_omp_job *job, const json_t *trace);

#endif
