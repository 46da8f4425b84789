/* Hooks of the HIP calls that order work: streams, events, waits and queries. */
#include "base/util.h"
#include "tracer/call.h"
#include "tracer/emulated.h"
#include "tracer/graphs.h"
#include "tracer/streams.h"

static void stream_created(struct call *call, void *stream, unsigned flags)
{
    streams_add(stream, flags & HIP_STREAM_NON_BLOCKING);
    call_name_stream(call, stream);
    call_write_without_site(call, RECORD_STREAM_CREATED);
}

static void starts_destroying(struct call *call, void *stream)
{
    call_name_stream(call, stream);
    if (streams_remove(stream))
        call_write_without_site(call, RECORD_STREAM_DESTROYED);
    if (&umx_emulator)
        umx_emulator.before_stream_destroy();
}

static void write_event(struct call *call, enum record_type type, void *event)
{
    call->record.event.handle = (uintptr_t)event;
    call_write_without_site(call, type);
}

static void aim(struct call *call, enum wait_target target, void *handle)
{
    call->record.wait.target = target;
    if (target == WAIT_FOR_STREAM)
        call_name_stream(call, handle);
    else if (target == WAIT_FOR_EVENT)
        call->record.wait.event = (uintptr_t)handle;
}

static void starts_waiting(struct call *call, enum wait_target target, void *handle)
{
    aim(call, target, handle);
    call_write_without_site(call, RECORD_WAIT);
}

/** A program can repeat a query millions of times. A success is recorded only if the thread has not
 *  had it since work was last submitted. Each slot holds a hash of the query and of the count of
 *  submissions. Queries that share a slot are merely recorded more often. */
static _Atomic uint64_t answers[1 << 13];

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t hash_of_question(const struct record *record)
{
    uint64_t hash = mix(mix(0, (uint64_t)journal_thread()), record->gpu.number);
    return mix(mix(mix(hash, record->stream.kind), record->stream.handle), record->wait.event);
}

static void starts_querying(struct call *call, enum wait_target target, void *handle)
{
    aim(call, target, handle);
    call->record.began = journal_now();
    call->earlier_submissions = call_submissions();
}

static void queried(struct call *call)
{
    uint64_t question = hash_of_question(&call->record);
    uint64_t answer = call->status ? 0 : mix(question, call->earlier_submissions) | 1;
    _Atomic uint64_t *last = &answers[question % UMX_COUNT(answers)];
    if (*last == answer)
        return;
    *last = answer;
    if (answer)
        call_write_without_site(call, RECORD_QUERIED);
}

static void answered(struct call *call)
{
    call->record.thread = journal_thread();
    if (!call->status && &umx_checker && umx_checker.denies(&call->record))
        call->status = HIP_STATUS_NOT_READY;
    queried(call);
}

/* An elapsed time exists only once both events have happened, so it counts as a query of both. */
static void timed(struct call *call, void *start, void *stop)
{
    call->record.wait.event = (uintptr_t)start;
    queried(call);
    call->record.wait.event = (uintptr_t)stop;
    queried(call);
}

/** The events that are shared with other processes. A destroyed event stays in the list, which at
 *  worst hides a race. If the list overflows, every event counts as shared. */
static struct {
    _Atomic size_t count;
    void *_Atomic handles[1024];
} shared;

static bool is_shared(const void *event)
{
    size_t count = shared.count;
    for (size_t i = 0; i < count; i++)
        if (i == UMX_COUNT(shared.handles) || shared.handles[i] == event)
            return true;
    return false;
}

static void share(void *event)
{
    size_t place = is_shared(event) ? SIZE_MAX : shared.count++;
    if (place < UMX_COUNT(shared.handles))
        shared.handles[place] = event;
}

/* During a capture, a flag means that the event is outside the graph. */
static void uses_event(struct call *call, enum record_type type, void *event, unsigned flags)
{
    if (flags && call->record.stream.is_captured)
        graphs_note_hidden_order();
    write_event(call, type, event);
    /* Another process can wait for the event, and then tell this process. */
    if (type == RECORD_EVENT_RECORDED && is_shared(event))
        call_write_without_site(call, RECORD_SIGNALLED);
}

static void starts_using_event(struct call *call, enum record_type type, void *stream)
{
    call_submit_to(call, stream);
    if (type == RECORD_EVENT_RECORDED && &umx_emulator)
        umx_emulator.before_event_record();
}

static void used_event(struct call *call, enum record_type type, void *event, unsigned flags)
{
    if (type == RECORD_EVENT_RECORDED && &umx_emulator)
        umx_emulator.after_event_record();
    if (!call->status)
        uses_event(call, type, event, flags);
}

#define CREATES(function, parameters, arguments, flags)      \
    LIGHT_HIP_HOOK(function, parameters, arguments, NOTHING, \
                   call.status ? NOTHING : stream_created(&call, *to, flags))
#define USES_EVENT(type, function, parameters, arguments, flags)                             \
    LIGHT_HIP_HOOK(function, parameters, arguments, starts_using_event(&call, type, stream), \
                   used_event(&call, type, event, flags))
#define QUERIES(target, function)                                                              \
    LIGHT_HIP_HOOK(function, (void *handle), (handle), starts_querying(&call, target, handle), \
                   answered(&call))
/* On HIP 7, a wait's outcome also says whether a kernel has failed. */
#define WAITS(target, function, parameters, arguments, handle)                       \
    HIP_HOOK(function, parameters, arguments, starts_waiting(&call, target, handle), \
             call_write_without_site(&call, RECORD_WAITED))

/* clang-format off */
CREATES(hipStreamCreate, (void **to), (to), 0)
CREATES(hipStreamCreateWithFlags, (void **to, unsigned flags), (to, flags), flags)
CREATES(hipStreamCreateWithPriority, (void **to, unsigned flags, int priority),
        (to, flags, priority), flags)
CREATES(hipExtStreamCreateWithCUMask, (void **to, uint32_t words, const uint32_t *mask),
        (to, words, mask), 0)
LIGHT_HIP_HOOK(hipStreamDestroy, (void *stream), (stream), starts_destroying(&call, stream),
               NOTHING)

USES_EVENT(RECORD_EVENT_RECORDED, hipEventRecord, (void *event, void *stream), (event, stream),
           0)
USES_EVENT(RECORD_EVENT_RECORDED, hipEventRecord_spt, (void *event, void *stream), (event, stream),
           0)
USES_EVENT(RECORD_EVENT_RECORDED, hipEventRecordWithFlags,
           (void *event, void *stream, unsigned flags), (event, stream, flags), flags)
USES_EVENT(RECORD_STREAM_WAITS, hipStreamWaitEvent, (void *stream, void *event, unsigned flags),
           (stream, event, flags), flags)
USES_EVENT(RECORD_STREAM_WAITS, hipStreamWaitEvent_spt, (void *stream, void *event, unsigned flags),
           (stream, event, flags), flags)
LIGHT_HIP_HOOK(hipEventDestroy, (void *event), (event),
               write_event(&call, RECORD_EVENT_DESTROYED, event), NOTHING)
LIGHT_HIP_HOOK(hipIpcGetEventHandle, (void *to, void *event), (to, event), NOTHING,
               call.status ? NOTHING : share(event))
LIGHT_HIP_HOOK(hipIpcOpenEventHandle, (void **to, struct hip_ipc_handle handle), (to, handle),
               NOTHING, call.status ? NOTHING : share(*to))

WAITS(WAIT_FOR_GPU, hipDeviceSynchronize, (void), (), NULL)
WAITS(WAIT_FOR_STREAM, hipStreamSynchronize, (void *stream), (stream), stream)
WAITS(WAIT_FOR_STREAM, hipStreamSynchronize_spt, (void *stream), (stream), stream)
WAITS(WAIT_FOR_EVENT, hipEventSynchronize, (void *event), (event), event)

QUERIES(WAIT_FOR_STREAM, hipStreamQuery)
QUERIES(WAIT_FOR_STREAM, hipStreamQuery_spt)
QUERIES(WAIT_FOR_EVENT, hipEventQuery)
LIGHT_HIP_HOOK(hipEventElapsedTime, (float *to, void *start, void *stop), (to, start, stop),
               starts_querying(&call, WAIT_FOR_EVENT, stop), timed(&call, start, stop))
/* clang-format on */
