#include "tools/launch/locate.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

umx_status locate_self(struct location *self)
{
    self->exists = realpath("/proc/self/exe", self->path);
    return self->exists ? UMX_OK
                        : umx_fail(UMX_ERR_RUNTIME,
                                   "cannot find the folder of the umx program; is /proc mounted?");
}

struct location locate(const char *format, ...)
{
    struct location found;
    if (locate_self(&found))
        return (struct location){"", false};
    char *name = strrchr(found.path, '/') + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof found.path - (size_t)(name - found.path), format, arguments);
    va_end(arguments);
    found.exists = access(found.path, F_OK) == 0;
    return found;
}
