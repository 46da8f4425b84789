#include "tracer/stack.h"

#include "tracer/hook.h"
#include "tracer/unwinding.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { SLOTS = 1 << 17, MOST_WHOLE_STACKS = SLOTS / 2, MOST_STACKS = SLOTS * 3 / 4 };

#define NO_PLACE ((struct source_place){0})

struct module {
    uintptr_t inside; /**< The address to look for. */
    uintptr_t bias, start, end;
    const char *path;
};

static _Atomic uint64_t seen[SLOTS];
static atomic_uint seen_count;
static uint64_t salt; /**< Two programs can have different code at the same addresses. */
static char program[PATH_MAX];
static struct module unwinder, c_library, loader;

/** Buffers for building a stack's record. The calling thread's own stack may be too small for
 *  them. */
static struct {
    pthread_mutex_t lock;
    char payload[2 * PATH_MAX], folder[PATH_MAX];
} desk = {.lock = PTHREAD_MUTEX_INITIALIZER};

static int match_module(struct dl_phdr_info *library, size_t size, void *context)
{
    struct module *module = context;
    (void)size;
    for (const ElfW(Phdr) *part = library->dlpi_phdr;
         part < library->dlpi_phdr + library->dlpi_phnum; part++) {
        uintptr_t start = library->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && module->inside - start < part->p_memsz) {
            *module =
                (struct module){module->inside, library->dlpi_addr, start, start + part->p_memsz,
                                *library->dlpi_name ? library->dlpi_name : program};
            return 1;
        }
    }
    return 0;
}

/* Unlike dladdr(), this does not wait for a dlopen() in another thread. */
static struct module module_at(uintptr_t address)
{
    struct module module = {.inside = address, .path = ""};
    dl_iterate_phdr(match_module, &module);
    return module;
}

static void unlock_in_child(void)
{
    pthread_mutex_init(&desk.lock, NULL);
}

void stack_start(void)
{
    pthread_atfork(NULL, NULL, unlock_in_child);
    unwinder = module_at(unwinding_library());
    if (loader_find(RTLD_DEFAULT, "__tsan_init", NULL)) {
        c_library = module_at((uintptr_t)gnu_get_libc_version);
        loader = module_at(_r_debug.r_brk);
    }
    dlerror();
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        program[0] = '\0';
    salt = record_hash(program);
}

static bool is_in(const struct module *module, const void *address)
{
    return (uintptr_t)address - module->start < module->end - module->start;
}

bool stack_is_delicate(const void *caller)
{
    return is_in(&unwinder, caller) || is_in(&c_library, caller) || is_in(&loader, caller);
}

static uint64_t hash_of(const void *const *frames, int count, struct source_place source)
{
    uint64_t hash = salt ^ (uintptr_t)source.text << 16 ^ source.line;
    for (int i = 0; i < count; i++) {
        hash = (hash ^ (uintptr_t)frames[i]) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 29;
    }
    return hash | 1;
}

/** Adds a frame to the @p used bytes of the payload. A library that was loaded by a relative path
 *  is named from the working folder. @return false if there is no room. */
static bool add_frame(size_t *used, const struct module *module)
{
    uint64_t offset = module->inside - module->bias;
    bool relative = *module->path && *module->path != '/' && getcwd(desk.folder, PATH_MAX);
    size_t path_bytes = strlen(module->path) + (relative ? strlen(desk.folder) : 0) + 2;
    if (*used + sizeof offset + path_bytes > sizeof desk.payload)
        return false;
    char *path = mempcpy(desk.payload + *used, &offset, sizeof offset);
    if (relative)
        path = stpcpy(stpcpy(path, desk.folder), "/");
    *used = (size_t)(stpcpy(path, module->path) + 1 - desk.payload);
    return true;
}

/** Starts the payload with a directive's place, if @p source has one. @return the bytes used. */
static size_t add_source(struct source_place source)
{
    if (!source.line || source.bytes >= PATH_MAX)
        return 0;
    char *path = mempcpy(desk.payload, &source.line, sizeof source.line);
    char *end = mempcpy(path, source.text, source.bytes);
    *end = '\0';
    return (size_t)(end + 1 - desk.payload);
}

/* The modules are found before the lock is taken, since finding them takes the loader's lock. */
static void describe(uint64_t site, const void *const *frames, int count,
                     struct source_place source)
{
    struct module modules[MOST_FRAMES];
    for (int i = 0; i < count; i++)
        modules[i] = module_at((uintptr_t)frames[i] - 1);
    pthread_mutex_lock(&desk.lock);
    size_t used = add_source(source);
    for (int i = 0; i < count && add_frame(&used, &modules[i]); i++)
        continue;
    journal_write(&(struct record){.type = RECORD_STACK, .site = site}, desk.payload, used);
    pthread_mutex_unlock(&desk.lock);
}

/** @return the stack's hash, or 0 if it is new and @p limit stacks are known. */
static uint64_t intern(const void *const *frames, int count, struct source_place source,
                       unsigned limit)
{
    uint64_t hash = hash_of(frames, count, source);
    for (size_t slot = (hash >> 1) % SLOTS;; slot = (slot + 1) % SLOTS) {
        uint64_t found = seen[slot];
        if (!found && seen_count >= limit)
            return 0;
        if (!found && atomic_compare_exchange_strong(&seen[slot], &found, hash)) {
            seen_count++;
            describe(hash, frames, count, source);
            return hash;
        }
        if (found == hash)
            return hash;
    }
}

uint64_t stack_note_alone(const void *caller)
{
    return intern(&caller, 1, NO_PLACE, MOST_STACKS);
}

uint64_t stack_note(const void *caller)
{
    return stack_note_directive(caller, NO_PLACE);
}

uint64_t stack_note_directive(const void *caller, struct source_place source)
{
    struct frames scratch;
    const struct frames *frames = unwinding_from(caller, &scratch);
    uint64_t site =
        frames->count ? intern(frames->returns, frames->count, source, MOST_WHOLE_STACKS) : 0;
    return site ? site : stack_note_alone(caller);
}

/* Each frame is looked up at the byte before its address, which lies in the call instruction. So
 * the faulting instruction's address gets 1 added. */
uint64_t stack_note_fault(const void *instruction, bool with_callers)
{
    struct frames scratch, frames = {0};
    if (with_callers)
        frames = *unwinding_from(instruction, &scratch);
    frames.returns[0] = (const char *)instruction + 1;
    return intern(frames.returns, frames.count ? frames.count : 1, NO_PLACE, MOST_STACKS);
}
