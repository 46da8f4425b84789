/* The calling thread's latest failure, which umx_last_error() reports. */
#ifndef UMX_BASE_ERROR_H
#define UMX_BASE_ERROR_H

#include <umx.h>

#include <string.h>

enum { UMX_MESSAGE_BYTES = 640 };

/** Records a message and a runtime's error code. The arguments may include umx_last_error(). */
void umx_set_error(int runtime_code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Records a printf-style message and yields @p status. A macro, so that static analysis sees
 *  which status comes back. */
#define umx_fail(status, ...) (umx_set_error(0, __VA_ARGS__), (status))

/** Checks a caller's struct, which starts with its size, against the least that it can be. When a
 *  struct grows, that stays its size in release 0.1, and only the caller's size is read or written.
 */
static inline umx_status umx_check_struct(const void *given, size_t bytes, const char *initialiser)
{
    if (!given || *(const size_t *)given < bytes)
        return umx_fail(UMX_ERR_INVALID, "the struct is NULL or not set up with %s", initialiser);
    return UMX_OK;
}

/** Copies ours, of @p bytes, into a caller's struct as far as both reach, and keeps its size. */
static inline void umx_fill_struct(void *given, const void *ours, size_t bytes)
{
    size_t size = *(size_t *)given;
    memcpy(given, ours, size < bytes ? size : bytes);
    *(size_t *)given = size;
}

#endif
