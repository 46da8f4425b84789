/* The rules for a runtime's copies and fills: in which stream they run, and whether the call makes
 * the host wait. That depends more on the memory and the ROCm release than on the call's name.
 * docs/reference/checks.md has the table. */
#ifndef UMX_ORDER_BLOCKING_H
#define UMX_ORDER_BLOCKING_H

#include "order/order.h"

enum end_memory {
    END_PAGEABLE, /**< Pageable memory, or memory that is not known. */
    END_HOST,     /**< Pinned, registered or managed. */
    END_DEVICE,
};

struct copy_end {
    enum end_memory memory; /**< The source of a fill counts as END_DEVICE. */
    struct record_gpu gpu;  /**< The GPU for which the block was allocated. */
    bool starts_at_block;
};

struct copy_ends {
    struct copy_end to, from;
};

enum blocking {
    BLOCKS_NOT,
    /** When the call returns, it has read its source, but the data may not have arrived. */
    BLOCKS_FOR_SOURCE,
    BLOCKS_TO_THE_END,
};

enum end_memory blocking_memory(umx_kind kind);

/** Like order_submit(), but for a copy or a fill. It picks the stream that the runtime would. */
void blocking_submit(struct order *order, const struct record *record, struct copy_ends ends,
                     struct order_work *work);

/** Tells how far a copy or a fill has got when its call returns. */
enum blocking blocking_of(const struct order *order, const struct record_copy *copy,
                          struct copy_ends ends);

#endif
