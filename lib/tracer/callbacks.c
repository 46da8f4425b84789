/* Hooks of the HIP calls that make a stream run a host function. The tracer gives HIP a wrapper,
 * which records the start and the end of the program's function. */
#include "base/util.h"
#include "tracer/call.h"
#include "tracer/graphs.h"

#include <stdatomic.h>

typedef void stream_callback(void *stream, int status, void *data);
typedef void host_function(void *data);

/** A host function that HIP has not run yet. An entry is free while its operation is 0. */
static struct pending {
    _Atomic uint64_t operation;
    any_function *function;
    void *data;
} pendings[4096];

static struct pending *claim(uint64_t operation)
{
    for (size_t i = 0; i < UMX_COUNT(pendings); i++) {
        struct pending *pending = &pendings[(operation + i) % UMX_COUNT(pendings)];
        uint64_t none = 0;
        if (atomic_compare_exchange_strong(&pending->operation, &none, operation))
            return pending;
    }
    return NULL;
}

static void note(const struct pending *pending, enum record_type type)
{
    hook_write(&(struct record){.type = type, .operation = pending->operation}, NULL, 0);
}

static void finish(struct pending *pending)
{
    note(pending, RECORD_CALLBACK_ENDED);
    pending->operation = 0;
}

static void run_callback(void *stream, int status, void *context)
{
    struct pending *pending = context;
    note(pending, RECORD_CALLBACK_BEGAN);
    ((stream_callback *)pending->function)(stream, status, pending->data);
    finish(pending);
}

static void run_host_function(void *context)
{
    struct pending *pending = context;
    note(pending, RECORD_CALLBACK_BEGAN);
    ((host_function *)pending->function)(pending->data);
    finish(pending);
}

/** Replaces the program's function with the wrapper @p own. It does not do so during a capture,
 *  since a graph can run the function many times.
 *  @return the wrapper's data, or NULL if the function was not replaced. */
static struct pending *wrap(struct call *call, void *stream, any_function **function, void **data,
                            any_function *own)
{
    call_submit_to(call, stream);
    if (call->record.stream.is_captured) {
        graphs_note_hidden_order();
        return NULL;
    }
    struct pending *pending = *function ? claim(call->record.operation) : NULL;
    call_write_without_site(call, pending ? RECORD_CALLBACK : RECORD_SIGNALLED);
    if (!pending)
        return NULL;
    pending->function = *function;
    pending->data = *data;
    *function = own;
    *data = pending;
    return pending;
}

#define CALLS_BACK(function, own, parameters, arguments)                                     \
    LIGHT_HIP_HOOK(function, parameters, arguments,                                          \
                   call.context = wrap(&call, stream, &given, &data, (any_function *)(own)), \
                   call.status && call.context ? finish(call.context) : NOTHING)

/* clang-format off */
CALLS_BACK(hipStreamAddCallback, run_callback,
           (void *stream, any_function *given, void *data, unsigned flags),
           (stream, given, data, flags))
CALLS_BACK(hipStreamAddCallback_spt, run_callback,
           (void *stream, any_function *given, void *data, unsigned flags),
           (stream, given, data, flags))
CALLS_BACK(hipLaunchHostFunc, run_host_function, (void *stream, any_function *given, void *data),
           (stream, given, data))
CALLS_BACK(hipLaunchHostFunc_spt, run_host_function,
           (void *stream, any_function *given, void *data), (stream, given, data))
/* clang-format on */
