/* Reading sysfs and procfs below one root, so that a captured machine can stand in for this one.
 * The root is a folder's path, or "" for this machine. */
#ifndef UMX_PLATFORM_SYSFS_H
#define UMX_PLATFORM_SYSFS_H

#include <stdbool.h>
#include <stdint.h>

/** A sysfs file holds at most a page. */
struct umx_sysfs_file {
    char text[4096 + 1];
};

/** Reads the file at the printf-style absolute path. On failure the text is empty. */
bool umx_sysfs_read(struct umx_sysfs_file *file, const char *root, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** The number on the line "name number" of a KFD properties file, or 0 if there is none. */
uint64_t umx_sysfs_property(const struct umx_sysfs_file *file, const char *name);

#endif
