/* Which of HIP's copies and fills make the host wait. That depends on the memory and the release
 * more than on the call's name. docs/checks.md has the table. */
#ifndef UMX_ORDER_BLOCKING_H
#define UMX_ORDER_BLOCKING_H

#include "order/order.h"

enum end_memory {
    END_PAGEABLE, /**< Or memory that is not known. */
    END_HOST,     /**< Pinned, registered or managed. */
    END_DEVICE,
};

struct copy_ends {
    enum end_memory to, from; /**< A fill's source is on the device. */
    bool starts_at_block;     /**< The destination is the start of its block. */
};

enum blocking {
    BLOCKS_NOT,
    BLOCKS_FOR_SOURCE, /**< The call has read its source when it returns, and no more. */
    BLOCKS_TO_THE_END,
};

enum end_memory blocking_memory(umx_kind kind);

enum blocking blocking_of(const struct order *order, const struct record_copy *copy,
                          struct copy_ends ends);

#endif
