/* The C library's own functions, which the emulator's hooks hide from the program. The emulator
 * calls them through this table. */
#ifndef UMX_EMU_HOST_LIBC_H
#define UMX_EMU_HOST_LIBC_H

#include <dirent.h>
#include <stdio.h>

/** Marks a definition that replaces another library's. */
#define EXPORTED __attribute__((visibility("default")))

struct libc {
    int (*openat)(int directory, const char *path, int flags, ...);
    FILE *(*fopen)(const char *path, const char *mode);
    FILE *(*popen)(const char *command, const char *mode);
    int (*access)(const char *path, int mode);
    DIR *(*opendir)(const char *path);
    struct dirent64 *(*readdir64)(DIR *stream);
    void (*rewinddir)(DIR *stream);
    int (*closedir)(DIR *stream);
    int (*ioctl)(int descriptor, unsigned long request, ...);
    int (*munmap)(void *address, size_t bytes);
    void *(*mremap)(void *address, size_t bytes, size_t new_bytes, int flags, ...);
};

/** Works before the emulator's constructor has run. */
const struct libc *libc(void);

/** Stores the address of @p name, or NULL, in the function pointer at @p function. */
void libc_find(void *scope, const char *name, void *function);

/** Sets errno and returns -1. */
int libc_fail(int error);

/** Maps zeroed private memory, or ends the process if it cannot. It avoids malloc, because that
 *  would change the thresholds that decide where the program's blocks go. The mapping never merges
 *  with one of the program's. */
void *libc_map(size_t bytes);

/** Unmaps the emulator's own memory, unseen by any other library that hooks munmap(). Such a hook
 *  may wait for a thread that waits for the memory lock. */
void libc_unmap(void *address, size_t bytes);

#endif
