/* The GPUs of a trace, in its document and on the screen. */
#ifndef UMX_TRACE_GPUS_H
#define UMX_TRACE_GPUS_H

#include "tools/trace/model/model.h"

#include <stdio.h>

/** Sets @p key to an array of the GPUs' numbers. It does nothing if @p gpus is empty. */
void gpus_set(json_t *object, const char *key, gpu_bits gpus);

/** Reads such an array, which can be NULL. */
gpu_bits gpus_read(const json_t *numbers);

/** Adds a process's entries to the document's `gpus`. */
void gpus_list(json_t *list, const struct process *process);

/** Gives a kernel's entry its `gpus`, if the process sees several. */
void gpus_describe_kernel(json_t *entry, const struct process *process,
                          const struct kernel *kernel);

/** Whether the process did anything with an entry of `gpus`. */
bool gpus_was_used(const json_t *gpu);

/** Prints which GPUs were used, if the node has several. */
void gpus_print(const json_t *document, FILE *stream);

#endif
