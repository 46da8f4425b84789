/* The checker's memory. It stays out of malloc, whose thresholds decide where the program's blocks
 * go, and which a signal handler cannot call. */
#ifndef UMX_CHECKER_STORE_H
#define UMX_CHECKER_STORE_H

#include <stddef.h>

/** Zeroed memory, or the end of the process. Of a large piece, only the pages in use count. */
void *store_new(size_t bytes);

/** @param bytes  As it was asked for. @p memory can be NULL. */
void store_free(void *memory, size_t bytes);

#endif
