#include "tracer/others.h"

#include "base/util.h"
#include "tracer/abi.h"
#include "tracer/cuda/injection.h"
#include "tracer/hook.h"
#include "tracer/openmp/tool.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>

struct sign {
    const char *prefix;
    enum record_gap gap;
};

/** libomptarget has made a queue. */
static atomic_bool has_offload_queue;

static void note(enum record_gap gap)
{
    if (gap == GAP_CUDA && cuda_is_injected())
        return;
    hook_open_journal();
    journal_write(&(struct record){.type = RECORD_GAP, .gap = gap}, NULL, 0);
}

void others_note_libraries(void)
{
    static const struct sign libraries[] = {
        {"libcudart.", GAP_CUDA},
        {"libcuda.", GAP_CUDA},
        {"libgomp-plugin-", GAP_OPENMP},
    };
    for (size_t i = 0; i < UMX_COUNT(libraries); i++)
        if (loader_library(libraries[i].prefix))
            note(libraries[i].gap);
    if (has_offload_queue && !tool_is_connected())
        note(GAP_OPENMP);
}

void others_note_lookup(const void *handle, const char *name)
{
    static const struct sign functions[] = {
        {"cuInit", GAP_CUDA}, {"cuGetProcAddress", GAP_CUDA}, {"cudaMalloc", GAP_CUDA}};
    if (handle == RTLD_DEFAULT || handle == RTLD_NEXT)
        return;
    for (size_t i = 0; i < UMX_COUNT(functions); i++)
        if (loader_starts_with(name, functions[i].prefix))
            note(functions[i].gap);
}

static void note_queue(const void *caller)
{
    const char *library = basename(loader_library_at(caller));
    if (loader_starts_with(library, "libomptarget"))
        has_offload_queue = true;
    else if (loader_starts_with(library, "libgomp"))
        note(GAP_OPENMP);
    else if (!loader_starts_with(library, "libamdhip64") && !loader_starts_with(library, "libhsa"))
        note(GAP_HSA);
}

typedef void error_handler(int status, void *queue, void *data);
static error_handler *_Atomic first_handler;

/* This can be the only sign of a kernel that has trapped, if the program never waits for it. */
static void note_error(int status, void *queue, void *data)
{
    if (status >= HSA_ERROR)
        journal_write(&(struct record){.type = RECORD_HALTED}, NULL, 0);
    first_handler(status, queue, data);
}

/* Gives the error handler to use for a queue. Only the first handler is wrapped, which is enough
 * because HIP uses one for all its queues. */
static error_handler *watched(error_handler *handler)
{
    error_handler *first = NULL;
    if (!handler || !hook_is_active())
        return handler;
    atomic_compare_exchange_strong(&first_handler, &first, handler);
    return handler == first_handler ? note_error : handler;
}

typedef int create_queue(uint64_t agent, uint32_t size, uint32_t type, error_handler *on_error,
                         void *data, uint32_t private_bytes, uint32_t group_bytes, void **queue);
EXPORTED create_queue hsa_queue_create;

/* No kernel runs on an AMD GPU without a queue, whichever runtime launches it. */
int hsa_queue_create(uint64_t agent, uint32_t size, uint32_t type, error_handler *on_error,
                     void *data, uint32_t private_bytes, uint32_t group_bytes, void **queue)
{
    LISTED_HOOK(hsa_queue_create);
    create_queue *next = (create_queue *)hook_next(&hook);
    if (!hook_is_inside())
        note_queue(CALLER);
    return next
               ? next(agent, size, type, watched(on_error), data, private_bytes, group_bytes, queue)
               : HSA_ERROR;
}
