/* In which stream a runtime's copies and fills run, and which of them make the host wait. That
 * depends on the memory and the release more than on the call's name. docs/reference/checks.md has
 * the table.
 */
#ifndef UMX_ORDER_BLOCKING_H
#define UMX_ORDER_BLOCKING_H

#include "order/order.h"

enum end_memory {
    END_PAGEABLE, /**< Or memory that is not known. */
    END_HOST,     /**< Pinned, registered or managed. */
    END_DEVICE,
};

struct copy_end {
    enum end_memory memory; /**< A fill's source is on the device. */
    struct record_gpu gpu;  /**< For which its block was allocated. */
    bool starts_at_block;
};

struct copy_ends {
    struct copy_end to, from;
};

enum blocking {
    BLOCKS_NOT,
    BLOCKS_FOR_SOURCE, /**< The call has read its source when it returns, and no more. */
    BLOCKS_TO_THE_END,
};

enum end_memory blocking_memory(umx_kind kind);

/** As order_submit(), for a copy or a fill. */
void blocking_submit(struct order *order, const struct record *record, struct copy_ends ends,
                     struct order_work *work);

enum blocking blocking_of(const struct order *order, const struct record_copy *copy,
                          struct copy_ends ends);

#endif
