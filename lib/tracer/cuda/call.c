#include "tracer/cuda/call.h"

#include "base/util.h"
#include "tracer/cuda/callers.h"
#include "tracer/cuda/driver.h"
#include "tracer/labels.h"
#include "tracer/stack.h"
#include "tracer/streams.h"

#include <stdatomic.h>

/** The program's own call, of the runtime or of the driver. */
static _Thread_local struct {
    struct hook *name; /**< NULL between calls. */
    uint64_t operation, site, began;
    bool has_record; /**< A record with its site has been written, so the call has been counted. */
} outer __attribute__((tls_model("initial-exec")));

/* What is kept from the start of a driver's call to its return. */
enum { IGNORED, FOR_RUNTIME, FOR_PROGRAM };

/* The high bit keeps the numbers apart from those of HIP's calls in the same process. */
static _Atomic uint64_t operations = UINT64_C(1) << 62, submissions;
static atomic_int captures;

static struct record_outcome outcome_of(int status)
{
    static const struct {
        int first, last;
        enum outcome_kind kind;
    } known[] = {
        {0, 0, OUTCOME_DONE},
        {CUDA_STATUS_INVALID_VALUE, CUDA_STATUS_INVALID_VALUE, OUTCOME_BAD_ARGUMENT},
        {CUDA_STATUS_NOT_REGISTERED, CUDA_STATUS_NOT_REGISTERED, OUTCOME_BAD_ARGUMENT},
        {CUDA_STATUS_NO_BINARY, CUDA_STATUS_NO_BINARY, OUTCOME_NO_CODE},
        {CUDA_STATUS_UNSUPPORTED_PTX, CUDA_STATUS_UNSUPPORTED_PTX, OUTCOME_NO_CODE},
        {CUDA_STATUS_ILLEGAL_ADDRESS, CUDA_STATUS_ILLEGAL_ADDRESS, OUTCOME_KERNEL_FAILED},
        {CUDA_STATUS_TIMEOUT, CUDA_STATUS_TIMEOUT, OUTCOME_KERNEL_FAILED},
        {CUDA_STATUS_ASSERT, CUDA_STATUS_ASSERT, OUTCOME_KERNEL_FAILED},
        {CUDA_STATUS_FIRST_TRAP, CUDA_STATUS_LAST_TRAP, OUTCOME_KERNEL_FAILED},
        {CUDA_STATUS_NOT_SUPPORTED, CUDA_STATUS_NOT_SUPPORTED, OUTCOME_UNSUPPORTED},
    };
    for (size_t i = 0; i < UMX_COUNT(known); i++)
        if (known[i].first <= status && status <= known[i].last)
            return (struct record_outcome){known[i].kind, status};
    return (struct record_outcome){OUTCOME_OTHER_ERROR, status};
}

static void read_parameters(struct cuda_call *call)
{
    const unsigned char *roles = call->function->parameters;
    size_t offset = 0;
    for (size_t i = 0; i < MOST_PARAMETERS && roles[i]; i++) {
        size_t bytes = roles[i] < FIRST_NARROW ? sizeof(uint64_t) : sizeof(uint32_t);
        offset = umx_round_up(offset, bytes);
        memcpy(&call->given[roles[i]], (const char *)call->cupti->parameters + offset, bytes);
        offset += bytes;
    }
}

static struct record header_of(const struct cupti_call *cupti)
{
    return (struct record){
        .operation = outer.operation,
        .call = hook_id(outer.name),
        .range = labels_range(),
        .gpu = cuda_driver_gpu_of(cupti->context),
        .outcome = outcome_of(cupti->has_returned ? *cupti->status : 0),
    };
}

static void begin_outer(struct hook *name)
{
    outer.name = name;
    outer.operation = ++operations;
    outer.site = 0;
    outer.has_record = false;
}

static void act(cuda_action *action, struct cuda_call *call)
{
    call->record = header_of(call->cupti);
    call->record.continues_call = outer.has_record;
    read_parameters(call);
    action(call);
}

/* The thread counts as inside a hook for the whole call. So the driver's own use of malloc, and the
 * tracer's calls of the driver, are not recorded. */
static void enter_driver(struct hook *name, struct cuda_call *call)
{
    *call->cupti->kept = IGNORED;
    if (!hook_enter())
        return;
    cuda_driver_describe();
    *call->cupti->kept = outer.name ? FOR_RUNTIME : FOR_PROGRAM;
    if (!outer.name)
        begin_outer(name);
    if (call->function->before)
        act(call->function->before, call);
    outer.began = journal_now();
}

static void leave_driver(struct cuda_call *call)
{
    if (*call->cupti->kept == IGNORED)
        return;
    act(call->function->after, call);
    outer.has_record |= call->record.site != 0;
    if (*call->cupti->kept == FOR_PROGRAM)
        outer.name = NULL;
    hook_leave();
}

void cuda_call_of_driver(const struct cuda_function *function, struct hook *name, bool per_thread,
                         const struct cupti_call *cupti)
{
    struct cuda_call call = {.function = function, .cupti = cupti, .per_thread = per_thread};
    if (cupti->has_returned)
        leave_driver(&call);
    else
        enter_driver(name, &call);
}

/* The runtime refuses some launches without calling the driver. They are recorded here, so that the
 * run does not look like one with no kernel. */
static void write_unseen_launch(const struct cupti_call *cupti)
{
    struct record record = header_of(cupti);
    struct record_outcome outcome = record.outcome;
    cuda_driver_describe();
    record.site = outer.site;
    record.type = RECORD_LAUNCH;
    record.stream.kind = STREAM_UNKNOWN;
    record.outcome = outcome_of(0);
    record.launch.is_opaque = outcome.kind == OUTCOME_DONE;
    record.launch.has_no_code = outcome.kind == OUTCOME_NO_CODE;
    hook_write(&record, NULL, 0);
    record.type = RECORD_NOT_LAUNCHED;
    record.outcome = outcome;
    if (record_failed(&record))
        hook_write(&record, NULL, 0);
}

void cuda_call_of_runtime(struct hook *name, bool launches, const struct cupti_call *cupti)
{
    if (!cupti->has_returned)
        *cupti->kept = !outer.name && !hook_is_inside();
    if (!*cupti->kept || !hook_enter())
        return;
    if (!cupti->has_returned) {
        begin_outer(name);
        outer.site = stack_note(cuda_caller_of(cupti));
    } else {
        if (launches && !outer.has_record)
            write_unseen_launch(cupti);
        outer.name = NULL;
    }
    hook_leave();
}

bool cuda_call_has(const struct cuda_call *call, enum cuda_role role)
{
    return memchr(call->function->parameters, (int)role, MOST_PARAMETERS);
}

uint64_t cuda_call_result(const struct cuda_call *call, enum cuda_role role)
{
    const uint64_t *result = (const uint64_t *)call->given[role];
    return result && !record_failed(&call->record) ? *result : 0;
}

void cuda_call_name_stream(struct cuda_call *call)
{
    streams_describe(&call->record, (void *)call->given[STREAM], call->per_thread);
}

void cuda_call_submit(struct cuda_call *call)
{
    struct record_stream *stream = &call->record.stream;
    cuda_call_name_stream(call);
    stream->is_captured = captures > 0 && cuda_driver_is_capturing(stream);
    submissions++;
}

uint64_t cuda_call_submissions(void)
{
    return submissions;
}

void cuda_call_count_capture(int change)
{
    captures += change;
}

void cuda_call_write(struct cuda_call *call, enum record_type type, const void *payload,
                     size_t bytes)
{
    if (!outer.site)
        outer.site = stack_note(cuda_caller_of(call->cupti));
    call->record.type = type;
    call->record.site = outer.site;
    call->record.began = type == RECORD_COPIED ? outer.began : 0;
    hook_write(&call->record, payload, bytes);
}

void cuda_call_write_order(struct cuda_call *call, enum record_type type)
{
    call->record.type = type;
    call->record.began = type == RECORD_QUERIED ? outer.began : 0;
    hook_write(&call->record, NULL, 0);
}

void cuda_call_write_gap(struct cuda_call *call, enum record_gap gap)
{
    call->record.gap = gap;
    cuda_call_write(call, RECORD_GAP, NULL, 0);
}
