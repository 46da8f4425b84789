/* What a test can see of the stand-in for libcudart. */
#ifndef UMX_TESTS_MOCK_CUDART_H
#define UMX_TESTS_MOCK_CUDART_H

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>

/** The calls that allocate, release, advise or prefetch, with the arguments that matter. */
extern char mock_calls[1024];

/** Unless 0, what the next such call returns. */
extern cudaError_t mock_failure;
#pragma GCC visibility pop

#endif
