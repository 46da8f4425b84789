#include "tracer/openmp/libraries.h"

#include "tracer/hook.h"
#include "tracer/openmp/abi.h"
#include "tracer/small_blocks.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_LIBRARIES = 1024, MOST_KINDS = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct offload_library *libraries[MOST_LIBRARIES];
static size_t count;
static atomic_bool requires_unified;

/* Tells LLVM 20's entries from older ones. In an old entry, @c version and @c kind would hold the
 * low half of the name's address. */
static bool has_new_form(const char *at)
{
    struct offload_entry start;
    memcpy(&start, at, offsetof(struct offload_entry, address));
    return !start.zero && start.version == 1 && start.kind < MOST_KINDS && start.flags <= UINT8_MAX;
}

/** Reads the entry at @p at. @return where the next one starts. */
static const char *read_entry(const char *at, struct offload_entry *entry)
{
    struct offload_old_entry old;
    if (has_new_form(at)) {
        memcpy(entry, at, sizeof *entry);
        return at + sizeof *entry;
    }
    memcpy(&old, at, sizeof old);
    *entry = (struct offload_entry){.flags = old.flags,
                                    .address = old.address,
                                    .name = old.name,
                                    .bytes = old.bytes,
                                    .data = old.data};
    return at + sizeof old;
}

static const char *name_in(const struct offload_library *library, const void *address)
{
    struct offload_entry entry;
    for (const char *at = library->entries; at < library->entries_end;) {
        at = read_entry(at, &entry);
        if (entry.address == address || (uintptr_t)address - (uintptr_t)entry.address < entry.bytes)
            return entry.name;
    }
    return NULL;
}

const char *libraries_symbol(const void *address)
{
    const char *name = NULL;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; address && !name && i < count; i++)
        name = name_in(libraries[i], address);
    pthread_mutex_unlock(&lock);
    return name;
}

bool libraries_require_unified_memory(void)
{
    return requires_unified;
}

static void add(const struct offload_library *library)
{
    struct offload_entry entry;
    for (const char *at = library->entries; at < library->entries_end;) {
        at = read_entry(at, &entry);
        if (entry.flags & OFFLOAD_ENTRY_REQUIRES && entry.data & OFFLOAD_REQUIRES_UNIFIED)
            requires_unified = true;
    }
    pthread_mutex_lock(&lock);
    if (count < MOST_LIBRARIES)
        libraries[count++] = library;
    pthread_mutex_unlock(&lock);
}

static void drop(const struct offload_library *library)
{
    pthread_mutex_lock(&lock);
    for (size_t i = count; i-- > 0;)
        if (libraries[i] == library)
            libraries[i] = libraries[--count];
    pthread_mutex_unlock(&lock);
}

typedef void take_library(const struct offload_library *library);
EXPORTED take_library __tgt_register_lib, __tgt_unregister_lib;
EXPORTED void __tgt_register_requires(int64_t flags);

void __tgt_register_lib(const struct offload_library *library)
{
    LISTED_HOOK(__tgt_register_lib);
    hook_attach();
    if (hook_is_active())
        small_blocks_start();
    add(library);
    if (hook_next(&hook))
        ((take_library *)hook.next)(library);
}

void __tgt_unregister_lib(const struct offload_library *library)
{
    LISTED_HOOK(__tgt_unregister_lib);
    drop(library);
    if (hook_next(&hook))
        ((take_library *)hook.next)(library);
}

/* Up to LLVM 18, requirements come this way. */
void __tgt_register_requires(int64_t flags)
{
    LISTED_HOOK(__tgt_register_requires);
    if (flags & OFFLOAD_REQUIRES_UNIFIED)
        requires_unified = true;
    if (hook_next(&hook))
        ((void (*)(int64_t))hook.next)(flags);
}
