/* Finds and opens every binary in the files and folders that a user names. Each is opened once. */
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
    /** Called for each library that is missing or is part of a cycle. It is not called for a file
     *  that was found in a folder, since that file's libraries depend on the program that loads it.
     *  If this is NULL, needed libraries are not read at all. */
    umx_status (*odd_need)(const struct umx_need *need, void *context);
    void *context;
};

/** Visits each file in @p paths, and the binaries at any depth in each folder. Inside a folder,
 *  links to files are followed, and links to folders are not. It fails if one of @p paths cannot be
 *  read, or if a visit fails. */
umx_status umx_walk(char *const *paths, size_t count, const struct umx_visitor *visitor);

#endif
