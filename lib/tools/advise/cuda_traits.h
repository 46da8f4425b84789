/* What only a trace of a CUDA program says of an allocation (docs/guide/cuda.md). */
#ifndef UMX_ADVISE_CUDA_TRAITS_H
#define UMX_ADVISE_CUDA_TRAITS_H

#include <jansson.h>

enum umx_cuda_trait {
    UMX_MAY_ADD_F32 = 1 << 0,
    UMX_MAY_ADD_F64 = 1 << 1,
    UMX_MAY_UPDATE_INT = 1 << 2,
    UMX_ATOMICS_UNREAD = 1 << 3,
    UMX_HINT_READ_MOSTLY = 1 << 4,
    UMX_HINT_PREFER_GPU = 1 << 5,
    UMX_HINT_PREFER_HOST = 1 << 6,
    UMX_HINT_ACCESSED_BY = 1 << 7,
    UMX_HINT_PREFETCH = 1 << 8,

    UMX_MAY_ADD_FP = UMX_MAY_ADD_F32 | UMX_MAY_ADD_F64,
    UMX_HINTS = UMX_HINT_READ_MOSTLY | UMX_HINT_PREFER_GPU | UMX_HINT_PREFER_HOST |
                UMX_HINT_ACCESSED_BY | UMX_HINT_PREFETCH,
};

/** The bits of an entry of `allocations`. It passes over words that it does not know. */
unsigned umx_cuda_traits(const json_t *entry);

#endif
