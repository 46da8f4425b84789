#include "swap/kinds.h"

#include "base/util.h"
#include "core/runtime/hip_abi.h"
#include "swap/blocks.h"
#include "swap/hip.h"
#include "swap/launches.h"

#include <stdlib.h>

static int from_device(void **start, size_t bytes)
{
    return NEXT(hipMalloc)(start, bytes);
}

static int from_managed(void **start, size_t bytes)
{
    return NEXT(hipMallocManaged)(start, bytes, HIP_ATTACH_GLOBAL);
}

static int from_pinned(void **start, size_t bytes)
{
    return NEXT(hipHostMalloc)(start, bytes, 0);
}

static int from_pinned_coarse(void **start, size_t bytes)
{
    return NEXT(hipHostMalloc)(start, bytes, HIP_HOST_NON_COHERENT);
}

/* Advice and registration apply to whole pages, so a block must not share a page with another. */
static int from_system(void **start, size_t bytes)
{
    *start = NEXT(aligned_alloc)(UMX_PAGE_BYTES, umx_round_up(bytes, UMX_PAGE_BYTES));
    return *start ? 0 : HIP_OUT_OF_MEMORY;
}

static void to_device(void *start)
{
    NEXT(hipFree)(start);
}

static void to_pinned(void *start)
{
    NEXT(hipHostFree)(start);
}

/* A program may count on hipFree() to wait for its kernels. */
static void to_system(void *start)
{
    NEXT(hipDeviceSynchronize)();
    NEXT(free)(start);
}

static bool succeeded(int error, enum swap_failure failure)
{
    if (error)
        swap_fail(failure, error);
    return !error;
}

static bool make_coarse(struct block block)
{
    return succeeded(NEXT(hipMemAdvise)(block.start, block.bytes, HIP_ADVISE_SET_COARSE, block.gpu),
                     SWAP_NOT_ADVISED);
}

static bool make_registered(struct block block)
{
    void *alias = NULL;
    if (!succeeded(NEXT(hipHostRegister)(block.start, block.bytes, 0), SWAP_NOT_REGISTERED))
        return false;
    NEXT(hipHostGetDevicePointer)(&alias, block.start, 0);
    if (alias == block.start)
        return true;
    NEXT(hipHostUnregister)(block.start);
    swap_fail(SWAP_TWO_POINTERS, 0);
    return false;
}

static const struct maker {
    int (*allocate)(void **start, size_t bytes);
    void (*release)(void *start);
    bool (*prepare)(struct block block);
} makers[UMX_KIND_COUNT] = {
    [UMX_KIND_SYSTEM] = {from_system, to_system, NULL},
    [UMX_KIND_SYSTEM_COARSE] = {from_system, to_system, make_coarse},
    [UMX_KIND_REGISTERED] = {from_system, to_system, make_registered},
    [UMX_KIND_PINNED] = {from_pinned, to_pinned, NULL},
    [UMX_KIND_PINNED_COARSE] = {from_pinned_coarse, to_pinned, NULL},
    [UMX_KIND_DEVICE] = {from_device, to_device, NULL},
    [UMX_KIND_MANAGED] = {from_managed, to_device, NULL},
    [UMX_KIND_MANAGED_COARSE] = {from_managed, to_device, make_coarse},
};

static bool keep(struct block block)
{
    if (!blocks_add(block)) {
        swap_fail(SWAP_TOO_MANY, 0);
        return false;
    }
    swap_plan->outcome.blocks++;
    launches_note_cpu_turn();
    return true;
}

/* @param block  All but its start. */
static void *make(struct block block, size_t alignment)
{
    const struct maker *maker = &makers[block.kind];
    void *start = NULL;
    if (!succeeded(maker->allocate(&start, block.bytes), SWAP_NOT_ALLOCATED))
        return NULL;
    block.start = start;
    bool aligned = (uintptr_t)start % alignment == 0;
    if (!aligned)
        swap_fail(SWAP_NOT_ALIGNED, 0);
    if (aligned && (!maker->prepare || maker->prepare(block)) && keep(block))
        return start;
    maker->release(start);
    return NULL;
}

static void *make_on_its_gpu(const struct swap_site *site, size_t bytes, size_t alignment,
                             bool was_device)
{
    int current = 0;
    NEXT(hipGetDevice)(&current);
    struct block block = {.bytes = bytes,
                          .kind = site->kind,
                          .gpu = current == site->current ? site->gpu : current,
                          .prefetches = site->prefetches,
                          .drops_copies = site->drops_copies,
                          .was_device = was_device};
    if (block.gpu == current)
        return make(block, alignment);
    void *start = succeeded(NEXT(hipSetDevice)(block.gpu), SWAP_NOT_ALLOCATED)
                      ? make(block, alignment)
                      : NULL;
    NEXT(hipSetDevice)(current);
    return start;
}

void *kinds_replace(size_t bytes, size_t alignment, bool was_device)
{
    if (bytes == 0 || !swap_enter())
        return NULL;
    void *start = NULL;
    const struct swap_site *site = swap_chosen_site();
    if (site && site->kind != UMX_KIND_COUNT)
        start = make_on_its_gpu(site, bytes, alignment ? alignment : 1, was_device);
    swap_leave();
    return start;
}

bool kinds_release(void *start)
{
    if (!swap_enter())
        return false;
    struct block block = blocks_take(start);
    if (block.start && block.kind == UMX_KIND_REGISTERED) {
        NEXT(hipDeviceSynchronize)();
        NEXT(hipHostUnregister)(start);
    }
    if (block.start)
        makers[block.kind].release(start);
    swap_leave();
    return block.start;
}

bool kinds_is_pageable(umx_kind kind)
{
    return kind == UMX_KIND_SYSTEM || kind == UMX_KIND_SYSTEM_COARSE;
}
