/* The rules are those of ihipMemcpy() and ihipMemset() in HIP's hip_memory.cpp. A test holds them
 * against the installed runtime. */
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

static bool plain_call_waits(unsigned release, const struct record_copy *copy,
                             struct copy_ends ends)
{
    bool within_device = ends.to == END_DEVICE && ends.from == END_DEVICE;
    return release < FIRST_RELEASE_WITH_LAZY_COPIES || !within_device ||
           (copy->is_fill && !ends.starts_at_block);
}

enum blocking blocking_of(const struct order *order, const struct record_copy *copy,
                          struct copy_ends ends)
{
    if (!copy->is_asynchronous)
        return plain_call_waits(order->release, copy, ends) ? BLOCKS_TO_THE_END : BLOCKS_NOT;
    if (ends.from == END_PAGEABLE && ends.to == END_DEVICE && copy->bytes <= STAGED_BYTES &&
        order->release >= FIRST_RELEASE_WITH_STAGING)
        return BLOCKS_FOR_SOURCE;
    bool has_pageable_end = ends.from == END_PAGEABLE || ends.to == END_PAGEABLE;
    bool is_by_cpu =
        ends.to == END_HOST &&
        (copy->is_fill ? order->release < FIRST_RELEASE_WITH_STAGING : ends.from == END_HOST);
    return has_pageable_end || is_by_cpu ? BLOCKS_TO_THE_END : BLOCKS_NOT;
}
