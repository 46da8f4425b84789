/* Hooks of malloc and its relatives, for the sites at which kernels get system memory.
 * allocators.h names them to `umx try`. */
#include "swap/blocks.h"
#include "swap/hook.h"
#include "swap/kinds.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define CALLER __builtin_return_address(0)

/* The unwinder allocates while it holds its lock, so it cannot be asked for a stack then. */
static void *replace(size_t bytes, size_t alignment, const void *caller)
{
    if (!swap_plan || !swap_plan->least_system_bytes || bytes < swap_plan->least_system_bytes ||
        !loader_library("libamdhip64") ||
        loader_starts_with(basename(loader_library_at(caller)), "libgcc_s"))
        return NULL;
    int error = errno;
    void *start = kinds_replace(bytes, alignment, false);
    errno = error;
    return start;
}

EXPORTED void *malloc(size_t bytes)
{
    void *start = replace(bytes, 0, CALLER);
    return start ? start : NEXT(malloc)(bytes);
}

EXPORTED void *calloc(size_t count, size_t item_bytes)
{
    size_t bytes;
    void *start =
        __builtin_mul_overflow(count, item_bytes, &bytes) ? NULL : replace(bytes, 0, CALLER);
    return start ? memset(start, 0, bytes) : NEXT(calloc)(count, item_bytes);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    void *start = replace(bytes, alignment, CALLER);
    return start ? start : NEXT(aligned_alloc)(alignment, bytes);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    void *start = replace(bytes, alignment, CALLER);
    return start ? start : NEXT(memalign)(alignment, bytes);
}

EXPORTED int posix_memalign(void **to, size_t alignment, size_t bytes)
{
    void *start = replace(bytes, alignment, CALLER);
    if (!start)
        return NEXT(posix_memalign)(to, alignment, bytes);
    *to = start;
    return 0;
}

EXPORTED void free(void *pointer)
{
    if (!kinds_release(pointer))
        NEXT(free)(pointer);
}

EXPORTED size_t malloc_usable_size(void *pointer)
{
    struct block block = blocks_holding(pointer);
    return block.start && !kinds_is_pageable(block.kind) ? block.bytes
                                                         : NEXT(malloc_usable_size)(pointer);
}

EXPORTED void *realloc(void *old, size_t bytes)
{
    struct block block = blocks_holding(old);
    void *start = replace(bytes, 0, CALLER);
    if (!start && !block.start)
        return NEXT(realloc)(old, bytes);
    if (!start && bytes > 0 && !(start = NEXT(malloc)(bytes)))
        return NULL;
    size_t kept = block.start ? block.bytes : NEXT(malloc_usable_size)(old);
    if (start && old)
        memcpy(start, old, kept < bytes ? kept : bytes);
    free(old);
    return start;
}
