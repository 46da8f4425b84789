#include "tools/launch/locate.h"

#include "tools/options/options.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct location locate(const char *format, ...)
{
    struct location found = {"", false};
    if (!realpath("/proc/self/exe", found.path))
        exit_with(EXIT_CANNOT_TELL, "cannot find my own folder; is /proc mounted?");
    char *name = strrchr(found.path, '/') + 1;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof found.path - (size_t)(name - found.path), format, arguments);
    va_end(arguments);
    found.exists = access(found.path, F_OK) == 0;
    return found;
}
