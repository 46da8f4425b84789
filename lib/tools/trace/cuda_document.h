/* Adds the keys that only a CUDA trace has, and says what such a trace could not see. */
#ifndef UMX_TRACE_CUDA_DOCUMENT_H
#define UMX_TRACE_CUDA_DOCUMENT_H

#include "tools/trace/document.h"

static inline bool process_is_cuda(const struct process *process)
{
    return process->apis >> API_CUDA & 1;
}

/** Call it after the process's allocations are listed. It replaces unobserved_in_process(). */
void cuda_document_add(json_t *document, const struct run *run, const struct process *process,
                       struct code *code);

#endif
