/* How every part of umx reports a failure: it records a message here, and returns a umx_status.
 * Only a command or a probe's main function turns that into an exit (tools/options/options.h). */
#ifndef UMX_BASE_ERROR_H
#define UMX_BASE_ERROR_H

#include <umx.h>

#include <string.h>

#ifndef UMX_MESSAGE_BYTES
#define UMX_MESSAGE_BYTES 1024
#endif

/** Records a message and a runtime's error code. The arguments may include umx_last_error(). */
void umx_set_error(int runtime_code, const char *format, ...) __attribute__((format(printf, 2, 3)));

/** Records a printf-style message and yields @p status. A macro, so that static analysis sees
 *  which status comes back. */
#define umx_fail(status, ...) (umx_set_error(0, __VA_ARGS__), (status))

/** Returns from the calling function if @p call fails. */
#define UMX_TRY(call)                \
    do {                             \
        umx_status status_ = (call); \
        if (status_ != UMX_OK)       \
            return status_;          \
    } while (0)

#endif
