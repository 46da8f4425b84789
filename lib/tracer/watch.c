#include "tracer/watch.h"

#include "core/observe/events.h"
#include "emu/emulator.h"
#include "tracer/abi.h"
#include "tracer/gpus.h"
#include "tracer/hook.h"
#include "tracer/questions.h"
#include "tracer/spare_stack.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { CHUNK_BYTES = 64 << 10, CHUNKS = 1 << 20, WORD_BITS = 64 };

/** A bit for each chunk of addresses from which pages have ever gone to a GPU. Chunks that lie
 *  64 GiB apart share one. */
static _Atomic uint64_t reached[CHUNKS / WORD_BITS];
static _Atomic int64_t migrated_bytes;
static atomic_bool started;
static int hip_release, hip_minor_release;

static enum paging_cause cause_of(const struct umx_event *event)
{
    if (event->cause == UMX_BY_PREFETCH)
        return PAGED_BY_PREFETCH;
    if (event->cause == UMX_BY_GPU_FAULT && event->type == UMX_EVENT_TO_HOST && gpus_are_several())
        return PAGED_BY_PEER;
    return event->cause == UMX_BY_EVICTION ? PAGED_BY_EVICTION : PAGED_BY_FAULT;
}

static uint64_t chunks_in(uint64_t address, uint64_t bytes)
{
    bytes = MIN(bytes, (uint64_t)CHUNKS * CHUNK_BYTES);
    return (address % CHUNK_BYTES + bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
}

static void mark_reached(uint64_t address, uint64_t bytes)
{
    for (uint64_t chunk = address / CHUNK_BYTES, left = chunks_in(address, bytes); left--; chunk++)
        reached[chunk % CHUNKS / WORD_BITS] |= UINT64_C(1) << chunk % WORD_BITS;
}

static bool may_have_been_reached(uint64_t address, uint64_t bytes)
{
    for (uint64_t chunk = address / CHUNK_BYTES, left = chunks_in(address, bytes); left--; chunk++)
        if (reached[chunk % CHUNKS / WORD_BITS] >> chunk % WORD_BITS & 1)
            return true;
    return false;
}

static void on_event(const struct umx_event *event, void *unused)
{
    static const enum paging_kind kinds[UMX_EVENT_TYPES] = {[UMX_EVENT_FAULT] = PAGING_FAULT,
                                                            [UMX_EVENT_TO_DEVICE] = PAGING_TO_GPU,
                                                            [UMX_EVENT_TO_HOST] = PAGING_TO_HOST};
    (void)unused;
    struct record_paging paging = {event->start, event->end - event->start, kinds[event->type],
                                   cause_of(event)};
    if (paging.kind == PAGING_TO_GPU)
        mark_reached(event->start, paging.bytes);
    if (paging.kind != PAGING_FAULT)
        migrated_bytes += (paging.kind == PAGING_TO_GPU ? 1 : -1) * (int64_t)paging.bytes;
    hook_write(&(struct record){.type = RECORD_PAGING, .gpu_id = event->gpu_id, .paging = paging},
               NULL, 0);
}

/* The driver's counters are much slower to read than its events, so they are read only if the
 * memory may have pages on a GPU. This uses the spare stack: any thread's free() can get here, and
 * reading the driver's files takes over 16 KiB of stack. */
void watch_catch_up(uint64_t address, uint64_t bytes)
{
    if (!started)
        return;
    spare_stack_run(umx_events_drain);
    if (migrated_bytes > 0 && may_have_been_reached(address, bytes))
        spare_stack_run(umx_events_verify);
}

void watch_finish(void)
{
    if (!started)
        return;
    umx_events_verify();
    hook_write(&(struct record){.type = RECORD_DROPS, .drops.quality = umx_events_since(0)}, NULL,
               0);
}

static enum host_memory memory_named(const char *name)
{
    if (strncmp(name, "/dev/", 5) == 0)
        return HOST_NOTHING_READABLE;
    if (strncmp(name, "[heap]", 6) == 0)
        return HOST_HEAP;
    if (strncmp(name, "[stack]", 7) == 0)
        return HOST_STACK;
    return *name == '/' ? HOST_FILE : HOST_OTHER_MAPPING;
}

static enum host_memory what_is_at(uint64_t address)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char *line = NULL, readable;
    size_t capacity = 0;
    enum host_memory memory = HOST_NOTHING_READABLE;
    while (maps && getline(&line, &capacity, maps) > 0) {
        uint64_t start, end;
        int name = 0;
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %c%*s %*s %*s %*s %n", &start, &end, &readable,
                   &name) == 3 &&
            start <= address && address < end && readable == 'r')
            memory = memory_named(line + name);
    }
    free(line);
    if (maps)
        fclose(maps);
    return memory;
}

/* This always returns an error, which tells ROCr to go on as if there were no handler. */
static int on_system_event(const struct hsa_event *event, void *unused)
{
    (void)unused;
    if (event->type == HSA_EVENT_MEMORY_FAULT && hook_enter()) {
        struct record fault = {.type = RECORD_FAULT,
                               .gpu = gpus_of_agent(event->agent),
                               .fault = {event->address, what_is_at(event->address)}};
        hook_write(&fault, NULL, 0);
        watch_finish();
        hook_leave();
    }
    return HSA_ERROR;
}

typedef int event_handler(const struct hsa_event *event, void *data);
typedef int add_handler(event_handler *handler, void *data);
EXPORTED add_handler hsa_amd_register_system_event_handler;

/** Registers the tracer's handler, unless it is registered. It then registers @p handler, unless
 *  that is NULL. The tracer's handler has to run first, because HIP 7's handler lets the program go
 *  on, perhaps straight to its exit. */
static int add_after_ours(event_handler *handler, void *data)
{
    static atomic_bool added;
    LISTED_HOOK(hsa_amd_register_system_event_handler);
    add_handler *add = (add_handler *)hook_next(&hook);
    if (!add)
        return HSA_ERROR;
    if (hook_attach_if_hip() && !added)
        added = add(on_system_event, NULL) == 0;
    return handler ? add(handler, data) : HSA_ERROR;
}

int hsa_amd_register_system_event_handler(event_handler *handler, void *data)
{
    return add_after_ours(handler, data);
}

static any_function *find(const char *name)
{
    return hook_next(&(struct hook){.name = name});
}

/** @param gpu The first GPU, or NULL. */
static void tell_of_runtime(enum record_api api, struct record_runtime runtime,
                            const struct umx_gpu *gpu)
{
    int (*get_info)(int, void *) = (int (*)(int, void *))find("hsa_system_get_info");
    const struct umx_emulator *emulator = loader_find(RTLD_DEFAULT, UMX_EMULATOR_SYMBOL, NULL);
    bool xnack;
    dlerror();
    runtime.xnack = UMX_XNACK_UNKNOWN;
    runtime.heap_address = (uintptr_t)sbrk(0);
    if (emulator)
        snprintf(runtime.emulated, sizeof runtime.emulated, "%s", emulator->platform());
    if (gpu) {
        memcpy(runtime.processor, gpu->processor, sizeof runtime.processor);
        runtime.coherent_link = gpu->coherent_link;
        runtime.memory_bytes = gpu->memory_bytes;
    }
    if (get_info && runtime.processor[0] && get_info(HSA_INFO_PAGEABLE_ACCESS, &xnack) == 0)
        runtime.xnack = xnack ? UMX_XNACK_ON : UMX_XNACK_OFF;
    hook_write(&(struct record){.type = RECORD_RUNTIME, .api = api, .runtime = runtime}, NULL, 0);
}

static void describe_runtime(void *unused)
{
    int (*get_version)(int *) = (int (*)(int *))find("hipRuntimeGetVersion");
    int version = 0;
    (void)unused;
    if (get_version)
        get_version(&version);
    hip_release = version / HIP_VERSION_PER_MAJOR;
    hip_minor_release = version % HIP_VERSION_PER_MAJOR / HIP_VERSION_PER_MINOR;
    struct record_runtime runtime = {.major = (uint8_t)hip_release,
                                     .minor = (uint8_t)hip_minor_release};
    tell_of_runtime(API_HIP, runtime, gpus_ask_about(0));
    gpus_describe();
}

int watch_hip_minor_release(void)
{
    return hip_minor_release;
}

int watch_hip_release(void)
{
    return hip_release;
}

static void after_fork_in_parent(void)
{
    umx_events_after_fork(false);
}

static void after_fork_in_child(void)
{
    umx_events_after_fork(true);
    spare_stack_after_fork();
    started = false;
}

static void watch_driver(void)
{
    add_after_ours(NULL, NULL);
    umx_events_start(on_event);
    pthread_atfork(umx_events_before_fork, after_fork_in_parent, after_fork_in_child);
    started = true;
    watch_finish();
}

static pthread_once_t watching = PTHREAD_ONCE_INIT;

void watch_start(void)
{
    questions_ask(describe_runtime, NULL);
    pthread_once(&watching, watch_driver);
}

void watch_start_openmp(bool has_devices, bool requires_unified)
{
    tell_of_runtime(API_OPENMP, (struct record_runtime){.requires_unified = requires_unified},
                    has_devices ? gpus_describe_agents() : NULL);
    if (has_devices)
        pthread_once(&watching, watch_driver);
}
