/* Finds, opens and lists the driver's files under /sys, which tree.h describes. Thread-safe. */
#ifndef UMX_EMU_KFD_SYSFS_H
#define UMX_EMU_KFD_SYSFS_H

#include <stdbool.h>
#include <stddef.h>

enum { SYSFS_NAME_BYTES = 32, SYSFS_MOST_ENTRIES = 16 };

enum sysfs_kind { SYSFS_MISSING, SYSFS_FILE, SYSFS_DIRECTORY };

struct sysfs_listing {
    size_t count;
    struct sysfs_entry {
        char name[SYSFS_NAME_BYTES];
        enum sysfs_kind kind;
    } entries[SYSFS_MOST_ENTRIES];
};

/** Whether @p path, which may be NULL, is one of the emulator's. The other functions here take only
 *  such paths. */
bool sysfs_owns(const char *path);

enum sysfs_kind sysfs_kind_of(const char *path);

/** As open(): a descriptor from which the file's present text can be read, or -1 with errno. */
int sysfs_open(const char *path, int flags);

/** Lists a directory, without its dot entries. */
void sysfs_list(const char *path, struct sysfs_listing *listing);

#endif
