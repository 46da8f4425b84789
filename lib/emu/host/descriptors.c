#include "emu/host/descriptors.h"

#include "emu/host/libc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PATH_BYTES = 80 };

/** Reads a folder in which the entries that matter are numbers. */
struct folder {
    int descriptor;
    long used, filled;
    _Alignas(struct dirent64) char entries[2048];
};

static bool open_folder(struct folder *folder, const char *path)
{
    folder->descriptor = libc()->openat(AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    folder->used = folder->filled = 0;
    return folder->descriptor >= 0;
}

/** The next name that starts with a digit, or NULL. */
static const char *next_number(struct folder *folder)
{
    for (;;) {
        if (folder->used >= folder->filled) {
            folder->used = 0;
            folder->filled = syscall(SYS_getdents64, folder->descriptor, folder->entries,
                                     sizeof folder->entries);
            if (folder->filled <= 0)
                return NULL;
        }
        const struct dirent64 *entry = (const void *)(folder->entries + folder->used);
        folder->used += entry->d_reclen;
        if (entry->d_name[0] >= '0' && entry->d_name[0] <= '9')
            return entry->d_name;
    }
}

int descriptors_reopen(int descriptor, int flags)
{
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/proc/thread-self/fd/%d", descriptor);
    return libc()->openat(AT_FDCWD, path, O_RDWR | flags);
}

/** Checks the link's text before it opens anything, so that no other kind of file is opened. */
static int open_if_memfd(int folder, const char *entry, const char *name, uint32_t inode)
{
    char expected[PATH_BYTES], link[PATH_BYTES];
    int length = snprintf(expected, sizeof expected, "/memfd:%s (deleted)", name);
    ssize_t found = readlinkat(folder, entry, link, sizeof link);
    if (found < 0)
        return -1;
    if (found != length || memcmp(link, expected, (size_t)length) != 0)
        return libc_fail(ENOENT);
    struct stat status;
    int descriptor = libc()->openat(folder, entry, O_RDWR | O_CLOEXEC);
    if (descriptor < 0 || (fstat(descriptor, &status) == 0 && (uint32_t)status.st_ino == inode))
        return descriptor;
    close(descriptor);
    return libc_fail(ENOENT);
}

int descriptors_open_memfd(pid_t process, const char *name, uint32_t inode)
{
    char path[PATH_BYTES];
    struct folder folder;
    snprintf(path, sizeof path, "/proc/%d/fd", process);
    if (!open_folder(&folder, path))
        return -1;
    int descriptor = libc_fail(ENOENT);
    for (const char *entry; descriptor < 0 && errno != EACCES && (entry = next_number(&folder));)
        descriptor = open_if_memfd(folder.descriptor, entry, name, inode);
    int error = errno;
    close(folder.descriptor);
    return descriptor < 0 ? libc_fail(error) : descriptor;
}

int descriptors_open_any_memfd(const char *name, uint32_t inode)
{
    struct folder folder;
    if (!open_folder(&folder, "/proc"))
        return -1;
    int descriptor = -1;
    for (const char *entry; descriptor < 0 && (entry = next_number(&folder));)
        descriptor = descriptors_open_memfd((pid_t)strtol(entry, NULL, 10), name, inode);
    close(folder.descriptor);
    return descriptor < 0 ? libc_fail(ENOENT) : descriptor;
}
