/* The findings that apply on an NVIDIA GPU, in CUDA's terms. */
#ifndef UMX_TRACE_CUDA_WORDS_H
#define UMX_TRACE_CUDA_WORDS_H

#include "tools/trace/causes.h"

/** False for a cause that only an AMD GPU has, such as a lost atomic. */
bool cuda_has_cause(enum cause cause);

/** Like cause_describe(). If the program uses the driver API, the fix names the driver's
 *  functions. */
void cuda_describe(json_t *finding, const struct cause_rule *rule, const struct hazard *hazard,
                   const struct process *process, const struct code *code);

#endif
