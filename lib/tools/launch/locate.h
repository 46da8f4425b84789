/* Finding the files that are installed with umx. */
#ifndef UMX_LAUNCH_LOCATE_H
#define UMX_LAUNCH_LOCATE_H

#include "base/error.h"

#include <limits.h>
#include <stdbool.h>

struct location {
    char path[PATH_MAX];
    bool exists;
};

/** Finds the path of this program's executable. */
umx_status locate_self(struct location *self);

/** Finds a file whose printf-style path is relative to the folder of this program. */
struct location locate(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
