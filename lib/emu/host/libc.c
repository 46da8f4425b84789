#include "emu/host/libc.h"

#include "emu/host/report.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct libc next;

void libc_find(void *scope, const char *name, void *function)
{
    void *address = dlsym(scope, name);
    memcpy(function, &address, sizeof address);
}

static void resolve(void)
{
    libc_find(RTLD_NEXT, "openat", &next.openat);
    libc_find(RTLD_NEXT, "fopen", &next.fopen);
    libc_find(RTLD_NEXT, "popen", &next.popen);
    libc_find(RTLD_NEXT, "access", &next.access);
    libc_find(RTLD_NEXT, "opendir", &next.opendir);
    libc_find(RTLD_NEXT, "readdir64", &next.readdir64);
    libc_find(RTLD_NEXT, "rewinddir", &next.rewinddir);
    libc_find(RTLD_NEXT, "closedir", &next.closedir);
    libc_find(RTLD_NEXT, "ioctl", &next.ioctl);
    libc_find(RTLD_NEXT, "munmap", &next.munmap);
    libc_find(RTLD_NEXT, "mremap", &next.mremap);
}

const struct libc *libc(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, resolve);
    return &next;
}

int libc_fail(int error)
{
    errno = error;
    return -1;
}

void *libc_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        report_stop("cannot map %zu bytes: %s", bytes, strerror(errno));
    return memory;
}

void libc_unmap(void *address, size_t bytes)
{
    syscall(SYS_munmap, address, bytes);
}
