/* Hooks of the HIP calls that start kernels. They record the words of the arguments that could be
 * addresses. */
#include "tracer/abi.h"
#include "tracer/call.h"
#include "tracer/kernels.h"
#include "tracer/streams.h"

#include <string.h>

enum { MOST_ADDRESSES = 256, LOWEST_ADDRESS = 1 << 16, ADDRESS_BITS = 47 };

struct addresses {
    size_t count;
    struct record_argument found[MOST_ADDRESSES];
};

static void scan(struct addresses *addresses, const struct argument *argument, const char *value)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= argument->bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, value + at, sizeof word);
        if (word >= LOWEST_ADDRESS && !(word >> ADDRESS_BITS) && addresses->count < MOST_ADDRESSES)
            addresses->found[addresses->count++] =
                (struct record_argument){word, argument->index, argument->is_pointer, false};
    }
}

static void *extra_value(void **extra, uintptr_t key)
{
    for (; extra && *extra && (uintptr_t)*extra != HIP_EXTRA_END; extra += 2)
        if ((uintptr_t)*extra == key)
            return extra[1];
    return NULL;
}

/** Each entry of @p values points to one argument. If there are no @p values, the arguments are
 *  packed in a buffer in @p extra. This is not inlined, so that its large list has left the stack
 *  before HIP runs. */
__attribute__((noinline)) static void launch(struct call *call, const struct kernel *kernel,
                                             void **values, void **extra)
{
    const char *packed = extra_value(extra, HIP_EXTRA_BUFFER);
    const size_t *packed_bytes = extra_value(extra, HIP_EXTRA_SIZE);
    struct addresses addresses;
    addresses.count = 0;
    for (size_t i = 0; kernel && i < kernel->count; i++) {
        const struct argument *argument = &kernel->arguments[i];
        if (values && values[argument->index])
            scan(&addresses, argument, values[argument->index]);
        else if (packed && packed_bytes &&
                 (size_t)argument->offset + argument->bytes <= *packed_bytes)
            scan(&addresses, argument, packed + argument->offset);
    }
    struct record *record = &call->record;
    record->launch.kernel = kernel ? kernel->id : 0;
    record->launch.is_opaque =
        !kernel || kernel->is_partial || (kernel->count && !values && !packed);
    call_write_with(call, RECORD_LAUNCH, addresses.found,
                    addresses.count * sizeof *addresses.found);
}

static void launch_stub(struct call *call, const void *stub, void **values)
{
    bool has_no_code = false;
    const struct kernel *kernel = kernel_of_stub(stub, &has_no_code);
    call->record.launch.has_no_code = has_no_code;
    launch(call, kernel, values, NULL);
}

/* The GPU is reset, because the previous item may have been for another GPU. */
static void start_item(struct call *call, bool is_first, void *stream)
{
    call->record.continues_call = !is_first;
    call->record.gpu = streams_current_gpu();
    call_submit_to(call, stream);
}

/* A launch on several GPUs waits for their streams before and after, unless it is told not to. */
static void wait_for_item(const struct call *call, void *stream)
{
    struct record record = {.type = RECORD_WAITED,
                            .operation = call->record.operation,
                            .call = call->record.call,
                            .gpu = streams_current_gpu(),
                            .outcome = call->record.outcome,
                            .wait.target = WAIT_FOR_STREAM};
    streams_describe(&record, stream, false);
    hook_write(&record, NULL, 0);
}

static void wait_for_stubs(const struct call *call, const struct hip_stub_launch *list, int count,
                           bool is_left_out)
{
    for (int i = 0; list && !is_left_out && i < count; i++)
        wait_for_item(call, list[i].stream);
}

static void wait_for_handles(const struct call *call, const struct hip_handle_launch *list,
                             unsigned count, bool is_left_out)
{
    for (unsigned i = 0; list && !is_left_out && i < count; i++)
        wait_for_item(call, list[i].stream);
}

static void launch_stubs(struct call *call, const struct hip_stub_launch *list, int count)
{
    for (int i = 0; list && i < count; i++) {
        start_item(call, i == 0, list[i].stream);
        launch_stub(call, list[i].stub, list[i].values);
    }
}

static void launch_handles(struct call *call, const struct hip_handle_launch *list, unsigned count)
{
    for (unsigned i = 0; list && i < count; i++) {
        start_item(call, i == 0, list[i].stream);
        launch(call, kernel_of_handle(list[i].handle), list[i].values, NULL);
    }
}

/* For hipLaunchByPtr(). Its stream was given to hipConfigureCall(), and its arguments to
 * hipSetupArgument(). The tracer keeps neither. */
static void launch_configured(struct call *call, const void *stub)
{
    call->submits = true;
    call->record.stream.kind = STREAM_UNKNOWN;
    call->record.gpu.is_known = false;
    launch_stub(call, stub, NULL);
}

static void launch_graph(struct call *call, const void *graph)
{
    hook_write(&(struct record){.type = RECORD_GAP, .gap = GAP_GRAPHS}, NULL, 0);
    call->record.launch.graph = (uintptr_t)graph;
    launch(call, NULL, NULL, NULL);
}

static void note_events(struct call *call, void *start, void *stop)
{
    call->record.launch.start_event = (uintptr_t)start;
    call->record.launch.stop_event = (uintptr_t)stop;
}

static void note_failure(struct call *call)
{
    if (call->status && call->record.type == RECORD_LAUNCH)
        call_write_without_site(call, RECORD_NOT_LAUNCHED);
}

/* clang-format off */
#define LAUNCHES(function, parameters, arguments, record)                                          \
    HIP_HOOK(function, parameters, arguments, record, note_failure(&call))
#define LAUNCHES_IN(stream, function, parameters, arguments, record)                               \
    LAUNCHES(function, parameters, arguments, (call_submit_to(&call, stream), record))
#define BY_STUB(function, more_parameters, more_arguments, start, stop)                            \
    LAUNCHES_IN(stream, function,                                                                  \
                (const void *stub, struct hip_dim3 grid, struct hip_dim3 block, void **values,     \
                 size_t lds, LIST more_parameters),                                                \
                (stub, grid, block, values, lds, LIST more_arguments),                             \
                (note_events(&call, start, stop), launch_stub(&call, stub, values)))
#define ON_SEVERAL(function, parameters, launch_all, wait_for_all)                                 \
    HIP_HOOK(function, parameters, (list, count, flags),                                           \
             (wait_for_all(&call, list, count, flags & HIP_LAUNCH_NO_WAIT_BEFORE),                 \
              launch_all(&call, list, count)),                                                     \
             (note_failure(&call),                                                                 \
              wait_for_all(&call, list, count, flags & HIP_LAUNCH_NO_WAIT_AFTER)))
#define BY_STUBS(function)                                                                         \
    ON_SEVERAL(function, (struct hip_stub_launch *list, int count, unsigned flags), launch_stubs,  \
               wait_for_stubs)
#define BY_HANDLE(function, more_parameters, more_arguments, extra, start, stop)                   \
    LAUNCHES_IN(stream, function,                                                                  \
                (void *handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,      \
                 unsigned y, unsigned z, size_t lds, void *stream, LIST more_parameters),          \
                (handle, grid_x, grid_y, grid_z, x, y, z, lds, stream, LIST more_arguments),       \
                (note_events(&call, start, stop),                                                  \
                 launch(&call, kernel_of_handle(handle), values, extra)))
#define WITH_EVENTS(function)                                                                      \
    BY_HANDLE(function, (void **values, void **extra, void *start, void *stop),                    \
              (values, extra, start, stop), extra, start, stop)
#define WITH_EVENTS_AND_FLAGS(function)                                                            \
    BY_HANDLE(function, (void **values, void **extra, void *start, void *stop, unsigned flags),    \
              (values, extra, start, stop, flags), extra, start, stop)

BY_STUB(hipLaunchKernel, (void *stream), (stream), NULL, NULL)
BY_STUB(hipLaunchKernel_spt, (void *stream), (stream), NULL, NULL)
BY_STUB(hipLaunchCooperativeKernel, (void *stream), (stream), NULL, NULL)
BY_STUB(hipLaunchCooperativeKernel_spt, (void *stream), (stream), NULL, NULL)
BY_STUB(hipExtLaunchKernel, (void *stream, void *start, void *stop, int flags),
        (stream, start, stop, flags), start, stop)
BY_STUBS(hipLaunchCooperativeKernelMultiDevice)
BY_STUBS(hipExtLaunchMultiKernelMultiDevice)
LAUNCHES_IN(settings ? settings->stream : NULL, hipLaunchKernelExC,
            (const struct hip_stub_settings *settings, const void *stub, void **values),
            (settings, stub, values), launch_stub(&call, stub, values))
LAUNCHES(hipLaunchByPtr, (const void *stub), (stub), launch_configured(&call, stub))

BY_HANDLE(hipModuleLaunchKernel, (void **values, void **extra), (values, extra), extra, NULL, NULL)
BY_HANDLE(hipModuleLaunchCooperativeKernel, (void **values), (values), NULL, NULL, NULL)
WITH_EVENTS(hipHccModuleLaunchKernel)
WITH_EVENTS(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)
WITH_EVENTS_AND_FLAGS(hipExtModuleLaunchKernel)
WITH_EVENTS_AND_FLAGS(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
LAUNCHES_IN(settings ? settings->stream : NULL, hipDrvLaunchKernelEx,
            (const struct hip_handle_settings *settings, void *handle, void **values, void **extra),
            (settings, handle, values, extra),
            launch(&call, kernel_of_handle(handle), values, extra))
ON_SEVERAL(hipModuleLaunchCooperativeKernelMultiDevice,
           (struct hip_handle_launch *list, unsigned count, unsigned flags), launch_handles,
           wait_for_handles)

LAUNCHES_IN(stream, hipGraphLaunch, (void *graph, void *stream), (graph, stream),
            launch_graph(&call, graph))
LAUNCHES_IN(stream, hipGraphLaunch_spt, (void *graph, void *stream), (graph, stream),
            launch_graph(&call, graph))
/* clang-format on */
