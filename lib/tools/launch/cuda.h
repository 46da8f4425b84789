/* The parts of a CUDA toolkit that a trace uses. All are optional. */
#ifndef UMX_LAUNCH_CUDA_H
#define UMX_LAUNCH_CUDA_H

#include "base/text.h"

/** Sets the variables that make the CUDA driver start the preloaded @p library, and that tell the
 *  library where CUPTI is. A variable that the user has set is not changed. */
void cuda_inject(const char *library);

/** Returns the path of a program in the CUDA toolkit. If there is none, it returns @p name, so that
 *  PATH is searched. */
struct umx_text cuda_program(const char *name);

#endif
