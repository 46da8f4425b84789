#include "core/platform/sysfs.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool umx_sysfs_read(struct umx_sysfs_file *file, const char *root, const char *format, ...)
{
    char below[256], path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(below, sizeof below, format, arguments);
    va_end(arguments);
    snprintf(path, sizeof path, "%s%s", root, below);

    file->text[0] = '\0';
    int descriptor = open(path, O_RDONLY | O_CLOEXEC); /* fopen() can fail for lack of memory. */
    if (descriptor < 0)
        return false;
    ssize_t length = read(descriptor, file->text, sizeof file->text - 1);
    file->text[length > 0 ? length : 0] = '\0';
    close(descriptor);
    return length > 0;
}

uint64_t umx_sysfs_property(const struct umx_sysfs_file *file, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = file->text; (at = strstr(at, name)); at += length)
        if ((at == file->text || at[-1] == '\n') && at[length] == ' ')
            return strtoull(at + length, NULL, 10);
    return 0;
}
