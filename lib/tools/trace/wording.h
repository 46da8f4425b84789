/* What a finding says: a summary, the evidence and the fix for each cause. */
#ifndef UMX_TRACE_WORDING_H
#define UMX_TRACE_WORDING_H

#include "tools/trace/model/hazards.h"

/** Sets `summary`, `evidence` and `fix`. The hazard's sites have been resolved.
 *  @param clang  The major version of the clang that built the hazard's kernel, or 0. */
void wording_fill(json_t *finding, const struct hazard *hazard, const struct process *process,
                  int clang);

#endif
