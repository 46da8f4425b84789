#include "emu/kfd/sysfs.h"

#include "emu/host/libc.h"
#include "emu/kfd/tree.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

_Static_assert(SYSFS_MOST_ENTRIES >= 2 * MACHINE_MOST_GPUS, "a process has two entries for a GPU");

/** Where the tree appears in /sys: its top-level entry @c name is in the folder @c parent. */
static const struct {
    const char *parent;
    const char *name;
} mounts[] = {
    {"/sys/class/kfd/", "kfd"},
    {"/sys/devices/virtual/kfd/", "kfd"},
    {"/sys/module/amdgpu/", "initstate"},
};

/** The rest of @p path after the folder @p prefix, or NULL if @p path is outside that folder. */
static const char *below(const char *path, const char *prefix)
{
    size_t length = strlen(prefix);
    bool matches = strncmp(path, prefix, length) == 0 && (!path[length] || path[length] == '/');
    return matches ? path + length : NULL;
}

/** Rewrites @p path as the tree spells it, without doubled or final slashes. */
static bool to_tree_path(const char *path, char result[TREE_PATH_BYTES])
{
    if (!path || strncmp(path, "/sys/", 5) != 0)
        return false;
    char tidy[TREE_PATH_BYTES];
    size_t length = 0;
    for (; *path && length < TREE_PATH_BYTES - 1; path++)
        if (*path != '/' || (path[1] && path[1] != '/'))
            tidy[length++] = *path;
    tidy[length] = '\0';

    for (size_t i = 0; i < sizeof mounts / sizeof *mounts; i++) {
        size_t parent = strlen(mounts[i].parent);
        if (strncmp(tidy, mounts[i].parent, parent) == 0 && below(tidy + parent, mounts[i].name)) {
            memcpy(result, tidy + parent, length - parent + 1);
            return true;
        }
    }
    return false;
}

/** Steps to the next file at or below @p path.
 *  @return the rest of that file's path after @p path, or NULL after the last file. */
static const char *next_below(const char *path, struct tree_file *file)
{
    char wanted[TREE_PATH_BYTES];
    const char *rest = NULL;
    if (to_tree_path(path, wanted))
        while (!rest && tree_next(file))
            rest = below(file->path, wanted);
    return rest;
}

static enum sysfs_kind look_up(const char *path, struct tree_file *found)
{
    *found = (struct tree_file){0};
    const char *rest = next_below(path, found);
    if (!rest)
        return SYSFS_MISSING;
    return *rest ? SYSFS_DIRECTORY : SYSFS_FILE;
}

bool sysfs_owns(const char *path)
{
    char unused[TREE_PATH_BYTES];
    return to_tree_path(path, unused);
}

enum sysfs_kind sysfs_kind_of(const char *path)
{
    struct tree_file file;
    return look_up(path, &file);
}

int sysfs_open(const char *path, int flags)
{
    struct tree_file file;
    enum sysfs_kind kind = look_up(path, &file);
    if (kind != SYSFS_FILE)
        return libc_fail(kind == SYSFS_MISSING ? ENOENT : EISDIR);
    if (flags & O_DIRECTORY)
        return libc_fail(ENOTDIR);
    if ((flags & O_ACCMODE) != O_RDONLY)
        return libc_fail(EACCES);

    int descriptor = memfd_create("umx-emu-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
    if (descriptor >= 0) {
        tree_print(&file, descriptor);
        lseek(descriptor, 0, SEEK_SET);
    }
    return descriptor;
}

static bool is_listed(const struct sysfs_listing *listing, const char *name)
{
    for (size_t i = 0; i < listing->count; i++)
        if (strcmp(listing->entries[i].name, name) == 0)
            return true;
    return false;
}

void sysfs_list(const char *path, struct sysfs_listing *listing)
{
    struct tree_file file = {0};
    listing->count = 0;
    for (const char *rest; (rest = next_below(path, &file));) {
        if (!*rest++)
            continue;
        int length = (int)strcspn(rest, "/");
        struct sysfs_entry entry = {.kind = rest[length] ? SYSFS_DIRECTORY : SYSFS_FILE};
        snprintf(entry.name, sizeof entry.name, "%.*s", length, rest);
        if (!is_listed(listing, entry.name))
            listing->entries[listing->count++] = entry;
    }
}
