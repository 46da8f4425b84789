/* Finds where the program called a CUDA function, from inside CUPTI's callback. Thread-safe. */
#ifndef UMX_TRACER_CUDA_CALLERS_H
#define UMX_TRACER_CUDA_CALLERS_H

#include "tracer/cuda/abi.h"

/** The address to which the function of @p cupti returns, or NULL if that cannot be found. */
const void *cuda_caller_of(const struct cupti_call *cupti);

#endif
