#ifndef UMX_TRACER_CUDA_INJECTION_H
#define UMX_TRACER_CUDA_INJECTION_H

#include <stdbool.h>

/** Whether the CUDA driver has started the tracer. If so, the CUDA front end reports its own
 *  gaps. */
bool cuda_is_injected(void);

#endif
