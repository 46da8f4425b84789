/* The cubins that the driver has loaded. Thread-safe, and it takes no lock. */
#ifndef UMX_TRACER_CUDA_MODULES_H
#define UMX_TRACER_CUDA_MODULES_H

#include "tracer/cuda/abi.h"

#include <stdbool.h>

/** Call it before the others, in one thread. @return false if there is no memory. */
bool cuda_modules_start(void);

/** Saves a copy of a cubin. Its instructions are read later, if the trace needs them. Damaged input
 *  is safe. */
void cuda_modules_load(const struct cupti_module *module);

void cuda_modules_note_unload(void);

/** Counts the cubins that have been unloaded. After an unload, a handle can mean another kernel. */
uint64_t cuda_modules_unloads(void);

/** The hash of the latest cubin that has the kernel with this id, or 0. */
uint64_t cuda_modules_code_of(uint64_t kernel);

#endif
