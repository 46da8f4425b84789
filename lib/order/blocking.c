/* HIP's rules are those of ihipMemcpy() and ihipMemset() in its hip_memory.cpp. A test compares
 * them with the installed runtime. CUDA's rules are from "API synchronization behavior" in its
 * reference manual. */
#include "order/blocking.h"

enum {
    FIRST_RELEASE_WITH_LAZY_COPIES = 600,
    FIRST_RELEASE_WITH_STAGING = 700,
    STAGED_BYTES = 1 << 20,
};

enum end_memory blocking_memory(umx_kind kind)
{
    static const enum end_memory memories[UMX_KIND_COUNT] = {
        [UMX_KIND_SYSTEM] = END_PAGEABLE,
        [UMX_KIND_REGISTERED] = END_HOST,
        [UMX_KIND_PINNED] = END_HOST,
        [UMX_KIND_PINNED_COARSE] = END_HOST,
        [UMX_KIND_MANAGED] = END_HOST,
        [UMX_KIND_DEVICE] = END_DEVICE,
        [UMX_KIND_DEVICE_COARSE] = END_DEVICE,
        [UMX_KIND_DEVICE_FINE] = END_DEVICE,
        [UMX_KIND_DEVICE_UNCACHED] = END_DEVICE,
        [UMX_KIND_MANAGED_COARSE] = END_HOST,
    };
    return memories[kind];
}

static bool is_within_devices(struct copy_ends ends)
{
    return ends.to.memory == END_DEVICE && ends.from.memory == END_DEVICE;
}

static bool is_between_gpus(struct copy_ends ends)
{
    return is_within_devices(ends) && record_gpus_differ(ends.to.gpu, ends.from.gpu);
}

/** The GPU on which HIP runs a copy. It is unknown if HIP uses whichever stream it is given. */
static struct record_gpu home_of(const struct record_copy *copy, struct copy_ends ends)
{
    if (copy->is_fill || copy->has_rows || is_between_gpus(ends))
        return (struct record_gpu){.is_known = false};
    return ends.to.memory == END_DEVICE || ends.from.memory == END_PAGEABLE ? ends.to.gpu
                                                                            : ends.from.gpu;
}

/* A synchronous copy from pageable memory first waits for its stream. A synchronous peer copy is
 * ordered with all work on its two GPUs, and we treat that as a wait for every GPU. */
static void submit_to_cuda(struct order *order, const struct record *record, struct copy_ends ends,
                           struct order_work *work)
{
    struct record wait = *record;
    wait.type = RECORD_WAITED;
    wait.wait =
        (struct record_wait){.target = record->copy.names_gpus ? WAIT_FOR_GPU : WAIT_FOR_STREAM};
    wait.gpu.is_known &= !record->copy.names_gpus;
    if (!record->copy.is_asynchronous &&
        (record->copy.names_gpus || ends.from.memory == END_PAGEABLE))
        order_apply(order, &wait);
    order_submit(order, record, work);
}

/* Where CUDA's manual says that a call might wait, assume that it does. That avoids false races. */
static enum blocking blocking_in_cuda(const struct record_copy *copy, struct copy_ends ends)
{
    if (copy->is_fill)
        return copy->is_asynchronous || ends.to.memory == END_DEVICE ? BLOCKS_NOT
                                                                     : BLOCKS_TO_THE_END;
    if (is_within_devices(ends))
        return copy->names_gpus ? BLOCKS_TO_THE_END : BLOCKS_NOT;
    if (ends.from.memory == END_PAGEABLE && ends.to.memory == END_DEVICE)
        return BLOCKS_FOR_SOURCE;
    bool is_between_pinned_and_device =
        ends.to.memory != END_PAGEABLE &&
        (ends.to.memory == END_DEVICE || ends.from.memory == END_DEVICE);
    return copy->is_asynchronous && is_between_pinned_and_device ? BLOCKS_NOT : BLOCKS_TO_THE_END;
}

void blocking_submit(struct order *order, const struct record *record, struct copy_ends ends,
                     struct order_work *work)
{
    struct record_gpu home = home_of(&record->copy, ends);
    if (order->is_cuda) {
        submit_to_cuda(order, record, ends, work);
        return;
    }
    if (record_gpus_differ(home, record->gpu))
        order_submit_on(order, record, home, work);
    else
        order_submit(order, record, work);
    if (record->copy.names_gpus && is_between_gpus(ends))
        order_hold_up(order, ends.to.gpu, work);
}

static bool plain_call_waits(unsigned release, const struct record_copy *copy,
                             struct copy_ends ends)
{
    if (release < FIRST_RELEASE_WITH_LAZY_COPIES || !is_within_devices(ends))
        return true;
    return copy->is_fill ? !ends.to.starts_at_block : is_between_gpus(ends) && !copy->names_gpus;
}

enum blocking blocking_of(const struct order *order, const struct record_copy *copy,
                          struct copy_ends ends)
{
    if (copy->waits_for_nothing)
        return BLOCKS_NOT;
    if (order->is_cuda)
        return blocking_in_cuda(copy, ends);
    if (!copy->is_asynchronous)
        return plain_call_waits(order->release, copy, ends) ? BLOCKS_TO_THE_END : BLOCKS_NOT;
    if (ends.from.memory == END_PAGEABLE && ends.to.memory == END_DEVICE &&
        copy->bytes <= STAGED_BYTES && order->release >= FIRST_RELEASE_WITH_STAGING)
        return BLOCKS_FOR_SOURCE;
    bool has_pageable_end = ends.from.memory == END_PAGEABLE || ends.to.memory == END_PAGEABLE;
    bool is_by_cpu =
        ends.to.memory == END_HOST && (copy->is_fill ? order->release < FIRST_RELEASE_WITH_STAGING
                                                     : ends.from.memory == END_HOST);
    return has_pageable_end || is_by_cpu ? BLOCKS_TO_THE_END : BLOCKS_NOT;
}
