/* The checker's own allocator. It avoids malloc for two reasons. Using malloc would change where
 * the program's blocks go, and a signal handler cannot call it. */
#ifndef UMX_CHECKER_STORE_H
#define UMX_CHECKER_STORE_H

#include <stddef.h>

/** Gives zeroed memory, or aborts the process if there is none. A large piece takes real memory
 *  only for the pages that are used. */
void *store_new(size_t bytes);

/** @param memory From store_new(), or NULL.
 *  @param bytes The size that was given to store_new(). */
void store_free(void *memory, size_t bytes);

#endif
