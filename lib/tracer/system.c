/* Hooks of malloc and mmap, so that system memory has a call site too if a GPU touches it. Blocks
 * smaller than a page are left to small_blocks.h. */
#include "base/util.h"
#include "tracer/hook.h"
#include "tracer/small_blocks.h"
#include "tracer/stack.h"
#include "tracer/watch.h"

#include <umx.h>

#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* glibc gives smaller blocks no mapping of their own, and so they never migrate. */
enum { LEAST_MAPPED_BYTES = 128 << 10 };

/** The size of the largest block that starts at a page boundary. A free uses it as an upper limit,
 *  since it cannot safely ask for the size of such a block. */
static atomic_size_t largest_aligned;

static struct hook map_hook = {.name = "mmap"}, unmap_hook = {.name = "munmap"};

enum allocator {
    MALLOC,
    FREE,
    CALLOC,
    REALLOC,
    ALIGNED_ALLOC,
    MEMALIGN,
    POSIX_MEMALIGN,
    ALLOCATORS
};

static struct hook allocators[ALLOCATORS] = {
    [MALLOC] = {.name = "malloc"},
    [FREE] = {.name = "free"},
    [CALLOC] = {.name = "calloc"},
    [REALLOC] = {.name = "realloc"},
    [ALIGNED_ALLOC] = {.name = "aligned_alloc"},
    [MEMALIGN] = {.name = "memalign"},
    [POSIX_MEMALIGN] = {.name = "posix_memalign"},
};

/** Gives the real allocator. It is NULL only during the look-up: before glibc 2.34, dlsym()
 *  allocates, but copes with a failure.
 *
 *  All the allocators are looked up at the first call of any. The first realloc() or free() can
 *  come from inside dlerror(), and a dlsym() at that point would free the message that dlerror() is
 *  working on. */
static any_function *next(struct hook *hook)
{
    static _Thread_local bool looking __attribute__((tls_model("initial-exec")));
    if (hook->next || looking)
        return hook->next;
    looking = true;
    for (enum allocator allocator = 0; allocator < ALLOCATORS; allocator++)
        hook_next(&allocators[allocator]);
    looking = false;
    return hook->next;
}

static bool enter(const void *caller)
{
    return hook_is_active() && !stack_is_delicate(caller) && hook_enter();
}

/** @param room  As in a record_allocate. It is 0 for a mapping that cannot be written. */
static void *note_block(struct hook *hook, const void *caller, void *pointer, size_t bytes,
                        size_t room)
{
    if (bytes < UMX_PAGE_BYTES || !pointer || !enter(caller))
        return pointer;
    int error = errno;
    struct record record = {.type = RECORD_ALLOCATE,
                            .allocate = {.address = (uintptr_t)pointer,
                                         .bytes = bytes,
                                         .gpu_address = (uintptr_t)pointer,
                                         .room = room,
                                         .kind = UMX_KIND_SYSTEM,
                                         .grain = UMX_GRAIN_FINE,
                                         .is_unowned = true}};
    record.call = hook_id(hook);
    record.site = stack_note(caller);
    hook_write(&record, NULL, 0);
    errno = error;
    hook_leave();
    return pointer;
}

static void note_size(const void *pointer, size_t bytes)
{
    if (!pointer || (uintptr_t)pointer % UMX_PAGE_BYTES)
        return;
    size_t known = largest_aligned;
    while (known < bytes && !atomic_compare_exchange_weak(&largest_aligned, &known, bytes))
        continue;
}

static void *allocated(struct hook *hook, const void *caller, void *pointer, size_t bytes)
{
    note_size(pointer, bytes);
    if (bytes < UMX_PAGE_BYTES)
        small_blocks_add(pointer, bytes, hook, caller);
    bool wants_room = &umx_checker && pointer && bytes >= UMX_PAGE_BYTES && hook_is_active();
    return note_block(hook, caller, pointer, bytes, wants_room ? malloc_usable_size(pointer) : 0);
}

/** @param bytes An upper limit for the size of the memory that is released. */
static void release(struct hook *hook, const void *caller, struct record_release what, size_t bytes,
                    bool with_site)
{
    if (!enter(caller))
        return;
    int error = errno;
    if (bytes >= LEAST_MAPPED_BYTES)
        watch_catch_up(what.address, bytes);
    struct record record = {.type = RECORD_RELEASE, .release = what};
    record.call = hook_id(hook);
    record.site = with_site || &umx_checker ? stack_note(caller) : 0;
    hook_write(&record, NULL, 0);
    errno = error;
    hook_leave();
}

/* A pointer at the start of a page may be HIP's, and then even asking for its size can crash. */
static void starts_freeing(struct hook *hook, const void *caller, void *pointer)
{
    if (!pointer || !hook_is_active())
        return;
    bool suspect = (uintptr_t)pointer % UMX_PAGE_BYTES == 0;
    size_t bytes = suspect ? MAX(largest_aligned, LEAST_MAPPED_BYTES) : malloc_usable_size(pointer);
    struct record_release what = {.address = (uintptr_t)pointer, .way = RELEASE_FREE};
    if (small_blocks_remove(pointer) || bytes >= UMX_PAGE_BYTES)
        release(hook, caller, what, bytes, suspect);
}

EXPORTED void *malloc(size_t bytes)
{
    struct hook *hook = &allocators[MALLOC];
    void *(*real)(size_t) = (void *(*)(size_t))next(hook);
    return allocated(hook, CALLER, real ? real(bytes) : NULL, bytes);
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
    struct hook *hook = &allocators[CALLOC];
    void *(*real)(size_t, size_t) = (void *(*)(size_t, size_t))next(hook);
    return allocated(hook, CALLER, real ? real(count, bytes) : NULL, count * bytes);
}

EXPORTED void *realloc(void *old, size_t bytes)
{
    struct hook *hook = &allocators[REALLOC];
    void *(*real)(void *, size_t) = (void *(*)(void *, size_t))next(hook);
    starts_freeing(hook, CALLER, old);
    void *pointer = real ? real(old, bytes) : NULL;
    if (!pointer && old && bytes && hook_is_active())
        allocated(hook, CALLER, old, malloc_usable_size(old));
    return allocated(hook, CALLER, pointer, bytes);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes)
{
    struct hook *hook = &allocators[ALIGNED_ALLOC];
    void *(*real)(size_t, size_t) = (void *(*)(size_t, size_t))next(hook);
    return allocated(hook, CALLER, real(alignment, bytes), bytes);
}

EXPORTED void *memalign(size_t alignment, size_t bytes)
{
    struct hook *hook = &allocators[MEMALIGN];
    void *(*real)(size_t, size_t) = (void *(*)(size_t, size_t))next(hook);
    return allocated(hook, CALLER, real(alignment, bytes), bytes);
}

EXPORTED int posix_memalign(void **to, size_t alignment, size_t bytes)
{
    struct hook *hook = &allocators[POSIX_MEMALIGN];
    int error = ((int (*)(void **, size_t, size_t))next(hook))(to, alignment, bytes);
    allocated(hook, CALLER, error ? NULL : *to, bytes);
    return error;
}

EXPORTED void free(void *pointer)
{
    struct hook *hook = &allocators[FREE];
    void (*real)(void *) = (void (*)(void *))next(hook);
    starts_freeing(hook, CALLER, pointer);
    if (real)
        real(pointer);
}

/* These are looked up early, because allocators call mmap while they start, when dlsym() is not
 * safe. */
__attribute__((constructor)) static void find_mapping_calls(void)
{
    hook_next(&map_hook);
    hook_next(&unmap_hook);
}

EXPORTED void *mmap(void *at, size_t bytes, int protection, int flags, int file, off_t offset)
{
    typedef void *map(void *, size_t, int, int, int, off_t);
    void *pointer = map_hook.next
                        ? ((map *)map_hook.next)(at, bytes, protection, flags, file, offset)
                        : (void *)syscall(SYS_mmap, at, bytes, (long)protection, (long)flags,
                                          (long)file, offset);
    note_block(&map_hook, CALLER, pointer == MAP_FAILED || !protection ? NULL : pointer, bytes,
               protection == (PROT_READ | PROT_WRITE) ? umx_round_up(bytes, UMX_PAGE_BYTES) : 0);
    return pointer;
}

EXPORTED void *mmap64(void *at, size_t bytes, int protection, int flags, int file, off64_t offset)
    __attribute__((alias("mmap")));

EXPORTED int munmap(void *at, size_t bytes)
{
    struct record_release what = {
        .address = (uintptr_t)at, .unmapped_bytes = bytes, .way = RELEASE_UNMAP};
    release(&unmap_hook, CALLER, what, bytes, false);
    return unmap_hook.next ? ((int (*)(void *, size_t))unmap_hook.next)(at, bytes)
                           : (int)syscall(SYS_munmap, at, bytes);
}
