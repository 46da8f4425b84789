/* Walking all live blocks. */
#ifndef UMX_ALLOC_LIST_H
#define UMX_ALLOC_LIST_H

#include <umx.h>

struct umx_runtime;

/** umx_list() with a given runtime, or none. */
umx_status umx_list_with(const struct umx_runtime *runtime,
                         bool (*visit)(const umx_info *info, void *context), void *context);

#endif
