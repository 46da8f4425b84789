/* From the names that a user gives to every binary they stand for, each opened once. */
#ifndef UMX_DOCTOR_WALK_H
#define UMX_DOCTOR_WALK_H

#include "tools/doctor/loader.h"

#include <umx_binary.h>

enum umx_origin { UMX_NAMED, UMX_NEEDED, UMX_IN_FOLDER };

struct umx_file {
    const char *path;
    enum umx_origin origin;
    const char *needed_by;    /**< NULL unless it is UMX_NEEDED. */
    const umx_binary *binary; /**< NULL if it cannot be read; umx_last_error() then says why. */
};

struct umx_visitor {
    umx_status (*file)(const struct umx_file *file, void *context);
    /** Hears of libraries that are missing or close a cycle, though not for what is in a folder,
     *  whose libraries depend on what loads it. If NULL, libraries are not followed. */
    umx_status (*odd_need)(const struct umx_need *need, void *context);
    void *context;
};

/** Visits files, and the binaries at any depth in folders. It fails if a named file cannot be read,
 *  or if a visit does. In a folder, links are followed to files only. */
umx_status umx_walk(char *const *paths, size_t count, const struct umx_visitor *visitor);

#endif
