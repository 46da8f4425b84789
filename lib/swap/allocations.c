/* Hooks of the HIP calls that make, release and steer memory. A replaced block follows the strategy
 * alone, so the program's own advice, prefetches and registration of it succeed and do nothing. */
#include "swap/allocators.h"
#include "swap/blocks.h"
#include "swap/hip.h"
#include "swap/kinds.h"
#include "tracer/abi.h"

static bool replaced(void **to, size_t bytes, bool was_device)
{
    void *start = to ? kinds_replace(bytes, BLOCK_ALIGNMENT, was_device) : NULL;
    if (start)
        *to = start;
    return start;
}

static bool released_after(void *stream, void *pointer)
{
    if (blocks_holding(pointer).start)
        NEXT(hipStreamSynchronize)(stream);
    return kinds_release(pointer);
}

static bool is_its_own_alias(void **to, void *pointer)
{
    bool is_ours = to && blocks_holding(pointer).start;
    if (is_ours)
        *to = pointer;
    return is_ours;
}

#define DONE_IF(function, parameters, arguments, done) \
    HIP_HOOK(function, parameters, arguments, if (done) return 0)
#define ALLOCATES(function, on_device, parameters, arguments) \
    DONE_IF(function, parameters, arguments, replaced(to, bytes, on_device))
#define RELEASES(function) DONE_IF(function, (void *pointer), (pointer), kinds_release(pointer))
#define STEERS(function, parameters, arguments) \
    DONE_IF(function, parameters, arguments, blocks_holding(pointer).start)

/* clang-format off */
SWAP_HIP_ALLOCATORS(ALLOCATES)

RELEASES(hipFree)
RELEASES(hipHostFree)
RELEASES(hipFreeHost)
DONE_IF(hipFreeAsync, (void *pointer, void *stream), (pointer, stream),
        released_after(stream, pointer))

STEERS(hipHostRegister, (void *pointer, size_t bytes, unsigned flags), (pointer, bytes, flags))
STEERS(hipHostUnregister, (void *pointer), (pointer))
STEERS(hipMemAdvise, (const void *pointer, size_t bytes, int advice, int64_t device),
       (pointer, bytes, advice, device))
STEERS(hipMemPrefetchAsync, (const void *pointer, size_t bytes, int device, void *stream),
       (pointer, bytes, device, stream))
STEERS(hipMemAdvise_v2, (const void *pointer, size_t bytes, int advice, struct hip_location location),
       (pointer, bytes, advice, location))
STEERS(hipMemPrefetchAsync_v2,
       (const void *pointer, size_t bytes, struct hip_location location, unsigned flags,
        void *stream),
       (pointer, bytes, location, flags, stream))
DONE_IF(hipHostGetDevicePointer, (void **to, void *pointer, unsigned flags), (to, pointer, flags),
        is_its_own_alias(to, pointer))
/* clang-format on */
