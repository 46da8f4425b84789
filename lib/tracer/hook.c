#include "tracer/hook.h"

#include "base/job.h"
#include "base/util.h"
#include "tracer/labels.h"
#include "tracer/others.h"
#include "tracer/stack.h"
#include "tracer/watch.h"

#include <umx.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local bool inside __attribute__((tls_model("initial-exec")));
static atomic_bool active;

extern struct hook *const first_listed[] __asm__("__start_listed_hooks");
extern struct hook *const end_of_listed[] __asm__("__stop_listed_hooks");

struct hook *hook_named(const char *name)
{
    for (struct hook *const *hook = first_listed; hook != end_of_listed; hook++)
        if (loader_starts_with(name, (*hook)->name) && loader_starts_with((*hook)->name, name))
            return *hook;
    return NULL;
}

static const char *library_of(const char *symbol)
{
    static const struct {
        const char *prefix, *library;
    } owners[] = {{"hsa_", "libhsa-runtime64"},
                  {"__tgt_", "libomptarget"},
                  {"omp_", "libomptarget"},
                  {"llvm_omp_", "libomptarget"}};
    for (size_t i = 0; i < UMX_COUNT(owners); i++)
        if (loader_starts_with(symbol, owners[i].prefix))
            return owners[i].library;
    return "libamdhip64";
}

static void *find_in_runtime(const char *symbol)
{
    const char *path = loader_library(library_of(symbol));
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return library ? loader_find(library, symbol, NULL) : NULL;
}

any_function *hook_next(struct hook *hook)
{
    any_function *next = hook->next;
    if (next)
        return next;
    void *found = loader_find(RTLD_NEXT, hook->name, NULL);
    if (!found) {
        found = find_in_runtime(hook->name);
        dlerror();
    }
    memcpy(&next, &found, sizeof next);
    hook->next = next;
    return next;
}

uint64_t hook_id(struct hook *hook)
{
    if (!hook->id) {
        struct record record = {
            .type = RECORD_CALL, .api = hook->api, .call = record_hash(hook->name)};
        journal_write(&record, hook->name, strlen(hook->name));
        hook->id = record.call;
    }
    return hook->id;
}

void hook_write(struct record *record, const void *payload, size_t bytes)
{
    record->thread = journal_thread();
    if (&umx_checker)
        umx_checker.record(record, payload, bytes);
    journal_write(record, payload, bytes);
}

bool hook_enter(void)
{
    if (inside || !journal_is_open())
        return false;
    return inside = true;
}

void hook_leave(void)
{
    inside = false;
}

bool hook_is_inside(void)
{
    return inside;
}

bool hook_is_active(void)
{
    return atomic_load_explicit(&active, memory_order_relaxed);
}

void *hook_map(size_t bytes)
{
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

bool hook_is_unmapped(const void *pointer)
{
    int error = errno;
    unsigned char resident;
    void *page = (void *)umx_round_down((uintptr_t)pointer, UMX_PAGE_BYTES);
    bool unmapped = pointer && mincore(page, 1, &resident) != 0 && errno == ENOMEM;
    errno = error;
    return unmapped;
}

static void introduce(bool is_forked)
{
    struct record_process process = {.rank = umx_job_read().rank, .is_forked = is_forked};
    journal_write(&(struct record){.type = RECORD_PROCESS, .process = process}, NULL, 0);
}

static void introduce_child(void)
{
    introduce(true);
}

static void open_journal(void)
{
    journal_attach(JOURNAL_FOR_TRACER);
    introduce(false);
    pthread_atfork(NULL, NULL, introduce_child);
}

void hook_open_journal(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_journal);
}

static void attach(void)
{
    static const struct checker_tracer for_checker = {journal_write, stack_note, stack_note_fault,
                                                      labels_range};
    hook_open_journal();
    if (!journal_is_open())
        return;
    stack_start();
    if (&umx_checker)
        umx_checker.meet_tracer(&for_checker);
    active = true;
}

void hook_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
}

bool hook_attach_if_hip(void)
{
    if (!hook_is_active() && (loader_library("libamdhip64") || loader_library("libomptarget")))
        hook_attach();
    return hook_is_active();
}

/* Creates the JOURNAL_LOADED_FILE. It lets umx tell a program that made no HIP call from one into
 * which the tracer was never loaded. */
static void leave_mark(void)
{
    char path[PATH_MAX];
    const char *journal = getenv(JOURNAL_FOR_TRACER);
    if (!journal)
        return;
    snprintf(path, sizeof path, JOURNAL_LOADED_FILE, journal);
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0)
        close(file);
}

/* The tracer attaches at once, because programs often call malloc before their first HIP call. */
__attribute__((constructor)) static void start(void)
{
    int error = errno;
    leave_mark();
    others_note_libraries();
    if (hook_next(&(struct hook){.name = "hipMalloc"}) || loader_library("libomptarget"))
        hook_attach();
    errno = error;
}

__attribute__((destructor)) static void finish(void)
{
    others_note_libraries();
    if (!hook_enter())
        return;
    watch_finish();
    hook_write(&(struct record){.type = RECORD_EXIT}, NULL, 0);
    hook_leave();
}
