/* The calls through which the program unmaps memory or asks where its pages are. */
#include "emu/memory/memory.h"
#include "emu/hooks/limits.h"
#include "emu/host/libc.h"
#include "emu/kfd/storage.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lock.h"
#include "emu/memory/scan.h"
#include "emu/memory/spans.h"

#include <errno.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From libnuma. */
EXPORTED long move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status,
                         int flags);
EXPORTED int numa_move_pages(int pid, unsigned long count, void **pages, const int *nodes,
                             int *status, int flags);

/** Ends the SVM state of a mapping that is about to go, and counts the CPU's last touches.
 *  @param keeps_data  The pages live on, as in mremap(), so other threads may still use them.
 *  @return whether it had any such state. */
static bool retire(const void *address, size_t bytes, bool keeps_data)
{
    uint64_t start = (uint64_t)address;
    struct interval at = {start, interval_block(start + bytes - 1, KFD_PAGE_BYTES).end};
    if (!spans_in_use() || start % KFD_PAGE_BYTES)
        return false;
    memory_lock();
    bool known = spans_first(at) != NULL;
    if (known && keeps_data)
        scan_resident();
    else if (known)
        scan_before_unmap(at);
    spans_drop(at);
    memory_unlock();
    return known;
}

EXPORTED int munmap(void *address, size_t bytes)
{
    retire(address, bytes, false);
    return libc()->munmap(address, bytes);
}

/** ROCm 5 frees managed memory by mapping over it. Allocators come here while they start, when
 *  dlsym() is not safe, so this goes straight to the kernel. */
EXPORTED void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor,
                    off_t offset)
{
    uint64_t start = (uint64_t)offset;
    bool is_shared_file = flags & MAP_SHARED && !(flags & MAP_ANONYMOUS);
    int error = is_shared_file ? storage_redirect(&descriptor, &start, bytes) : 0;
    if (error) {
        errno = error;
        return MAP_FAILED;
    }
    if (flags & MAP_FIXED)
        retire(address, bytes, false);
    void *memory = (void *)syscall(SYS_mmap, address, bytes, (long)protection, (long)flags,
                                   (long)descriptor, start);
    if (memory == MAP_FAILED)
        limits_explain_mapping(bytes, __builtin_return_address(0));
    return memory;
}

EXPORTED void *mmap64(void *address, size_t bytes, int protection, int flags, int descriptor,
                      off64_t offset) __attribute__((alias("mmap")));

EXPORTED void *mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *target = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    /* The marks on spans have cut the mapping into several, which the kernel would refuse. */
    if (retire(address, bytes, true))
        madvise(address, bytes, MADV_NORMAL);
    return libc()->mremap(address, bytes, new_bytes, flags, target);
}

/** For a host that has no move_pages, or forbids it: all of its memory is node 0. */
static int status_without_numa(uint64_t address)
{
    unsigned char present;
    if (mincore((void *)interval_block(address, KFD_PAGE_BYTES).start, 1, &present) != 0)
        return -EFAULT;
    return present & 1 ? 0 : -ENOENT;
}

/** Corrects the host's answer for a page that is meant to be in device memory. */
static int emulated_status(uint64_t address, int host_status)
{
    const struct buffer *buffer = buffers_find(address);
    const struct span *span = spans_find(address);
    /* A device mapping has no struct page: follow_page() fails on it once the CPU has an entry. */
    if (buffer && buffer->flags & KFD_BUFFER_VRAM)
        return host_status >= 0 ? -EFAULT : host_status;
    return span && span->holder ? -ENOENT : host_status;
}

long move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status,
                int flags)
{
    long result = syscall(SYS_move_pages, pid, count, pages, nodes, status, flags);
    if (nodes || (pid && pid != getpid()))
        return result;
    /* A seccomp filter chooses its own error. */
    if (result != 0 && errno != ENOSYS && errno != EPERM && errno != EACCES)
        return result;

    memory_lock();
    memory_refresh();
    for (unsigned long i = 0; i < count; i++) {
        uint64_t address = (uint64_t)pages[i];
        status[i] = emulated_status(address, result ? status_without_numa(address) : status[i]);
    }
    memory_unlock();
    return 0;
}

int numa_move_pages(int pid, unsigned long count, void **pages, const int *nodes, int *status,
                    int flags)
{
    return (int)move_pages(pid, count, pages, nodes, status, flags);
}
