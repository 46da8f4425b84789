/* Finds the atomics in CUDA kernels, by running nvdisasm on the saved cubins. Only one thread may
 * use this. */
#ifndef UMX_TRACE_CUDA_CODE_H
#define UMX_TRACE_CUDA_CODE_H

#include "tools/trace/code.h"

/** Atomics in shared memory set none of these bits. */
enum {
    CUDA_HOLDS_F32 = 1 << 0, /**< Atomics on float, or on a narrower FP type. */
    CUDA_HOLDS_F64 = 1 << 1,
    CUDA_HOLDS_INT = 1 << 2, /**< Integer atomics other than add, exchange and compare-and-swap. */
    CUDA_HOLDS_UNKNOWN = 1 << 3, /**< The kernel's code could not be read. */
};

/** Gives the CUDA_HOLDS_ bits for a kernel and the functions that it calls directly. */
unsigned cuda_code_holds(struct code *code, const struct kernel *kernel);

#endif
