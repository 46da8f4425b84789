/* The live blocks as JSON. */
#ifndef UMX_ALLOC_DUMP_H
#define UMX_ALLOC_DUMP_H

#include <umx.h>

struct umx_runtime;

/** umx_dump_json() with a given runtime, or none. It calls none, so it is safe at exit. */
umx_status umx_dump_with(const struct umx_runtime *runtime, FILE *stream);

#endif
