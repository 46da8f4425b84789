/* Getting and returning the memory of each kind. It knows nothing of records. */
#ifndef UMX_ALLOC_BACKING_H
#define UMX_ALLOC_BACKING_H

#include "core/alloc/record.h"
#include "core/runtime/runtime.h"

/** Gets memory for request->bytes and finds the block's aligned start in it. The options have
 *  been checked, and their device is a GPU's number, or UMX_HOST for none. */
umx_status umx_backing_get(const struct umx_request *request, const umx_options *options,
                           struct umx_backing *backing, void **block);

/** Returns the memory. After a failure it is still there. */
umx_status umx_backing_put(umx_kind kind, const struct umx_backing *backing);

#endif
