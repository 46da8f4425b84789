/* The limits on a probe's work. The parsers of its options enforce them. */
#ifndef UMX_OPTIONS_LIMITS_H
#define UMX_OPTIONS_LIMITS_H

#include "base/util.h"

enum { MAX_SAMPLES = 99 };

/** Once HIP has started, a smaller malloc can come from the heap, where pages never migrate. */
#define SYSTEM_BLOCK_BYTES (4 * UMX_MIB)

#endif
