/* The live blocks as JSON. */
#ifndef UMX_ALLOC_DUMP_H
#define UMX_ALLOC_DUMP_H

#include <umx.h>

struct umx_runtime;

/** As umx_dump_json(), for @p runtime, which may be NULL. It makes no call to the runtime, so it is
 *  safe at exit. */
umx_status umx_dump_with(const struct umx_runtime *runtime, FILE *stream);

#endif
