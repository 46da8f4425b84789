/* The allocators whose blocks libumx-swap.so can replace. */
#ifndef UMX_SWAP_ALLOCATORS_H
#define UMX_SWAP_ALLOCATORS_H

/** Those of the C library, for which system.c has hooks. */
#define SWAP_SYSTEM_ALLOCATORS \
    "malloc", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign"

/** Those of HIP: the function, whether it gives device memory, its parameters and its arguments.
 *  allocations.c makes a hook of each row. */
/* clang-format off */
#define SWAP_HIP_ALLOCATORS(X) \
    X(hipMalloc, true, (void **to, size_t bytes), (to, bytes)) \
    X(hipExtMallocWithFlags, true, (void **to, size_t bytes, unsigned flags), \
      (to, bytes, flags)) \
    X(hipMallocAsync, true, (void **to, size_t bytes, void *stream), (to, bytes, stream)) \
    X(hipMallocFromPoolAsync, true, (void **to, size_t bytes, void *pool, void *stream), \
      (to, bytes, pool, stream)) \
    X(hipMallocManaged, false, (void **to, size_t bytes, unsigned flags), (to, bytes, flags)) \
    X(hipHostMalloc, false, (void **to, size_t bytes, unsigned flags), (to, bytes, flags)) \
    X(hipHostAlloc, false, (void **to, size_t bytes, unsigned flags), (to, bytes, flags)) \
    X(hipMallocHost, false, (void **to, size_t bytes), (to, bytes)) \
    X(hipMemAllocHost, false, (void **to, size_t bytes), (to, bytes))
/* clang-format on */

#endif
