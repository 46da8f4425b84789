/* The driver's functions that order work: streams, events, waits and queries. */
#include "base/util.h"
#include "tracer/cuda/call.h"
#include "tracer/cuda/driver.h"
#include "tracer/streams.h"

static void created_stream(struct cuda_call *call)
{
    call->given[STREAM] = cuda_call_result(call, RESULT);
    if (!call->given[STREAM])
        return;
    streams_add_on((void *)call->given[STREAM], call->given[FLAGS] & CUDA_STREAM_NON_BLOCKING,
                   call->record.gpu);
    cuda_call_name_stream(call);
    cuda_call_write_order(call, RECORD_STREAM_CREATED);
}

/* This writes no record. RECORD_STREAM_DESTROYED implies a wait, and CUDA does not wait here. */
static void destroys_stream(struct cuda_call *call)
{
    streams_remove((void *)call->given[STREAM]);
}

static void nothing(struct cuda_call *call)
{
    (void)call;
}

/** The variant is the type of the record. */
static void added_to_stream(struct cuda_call *call)
{
    if (record_failed(&call->record))
        return;
    cuda_call_submit(call);
    if (cuda_call_has(call, CONTEXT))
        call->record.stream.kind = STREAM_UNKNOWN;
    call->record.event.handle = call->given[EVENT];
    cuda_call_write_order(call, (enum record_type)call->function->variant);
}

static void destroys_event(struct cuda_call *call)
{
    call->record.event.handle = call->given[EVENT];
    cuda_call_write_order(call, RECORD_EVENT_DESTROYED);
}

static void aim(struct cuda_call *call)
{
    call->record.wait =
        (struct record_wait){(enum wait_target)call->function->variant, call->given[EVENT]};
    if (call->record.wait.target == WAIT_FOR_STREAM)
        cuda_call_name_stream(call);
    else if (call->given[CONTEXT])
        call->record.gpu = cuda_driver_gpu_of((void *)call->given[CONTEXT]);
}

static void waited(struct cuda_call *call)
{
    aim(call);
    cuda_call_write_order(call, RECORD_WAITED);
}

/* A program can repeat a query millions of times. It is recorded again only after new work has been
 * submitted. */
static void queried(struct cuda_call *call)
{
    static _Thread_local uint64_t last __attribute__((tls_model("initial-exec")));
    const uint64_t question[] = {call->given[STREAM], call->given[EVENT], call->record.gpu.number,
                                 call->per_thread, cuda_call_submissions()};
    uint64_t hash = 1;
    for (size_t i = 0; i < UMX_COUNT(question); i++)
        hash = (hash ^ question[i]) * UINT64_C(0x9e3779b97f4a7c15);
    bool tells_of_failure = call->record.outcome.kind == OUTCOME_KERNEL_FAILED;
    if ((record_failed(&call->record) && !tells_of_failure) || hash == last)
        return;
    last = hash;
    aim(call);
    cuda_call_write_order(call, RECORD_QUERIED);
}

/* An elapsed time exists only once both events have happened, so it counts as a query of both. */
static void timed(struct cuda_call *call)
{
    queried(call);
    call->given[EVENT] = call->given[HANDLE];
    queried(call);
}

static void began_capture(struct cuda_call *call)
{
    cuda_call_count_capture(!record_failed(&call->record));
}

static void ended_capture(struct cuda_call *call)
{
    cuda_call_count_capture(record_failed(&call->record) ? 0 : -1);
}

/* Host functions are not followed, so the work before one counts as ended. */
/* clang-format off */
const struct cuda_function cuda_order_functions[] = {
    {"cuStreamCreate", created_stream, TAKES(RESULT, FLAGS)},
    {"cuStreamCreateWithPriority", created_stream, TAKES(RESULT, FLAGS)},
    {"cuGreenCtxStreamCreate", created_stream, TAKES(RESULT, OTHER, FLAGS)},
    {"cuStreamDestroy", nothing, TAKES(STREAM), .before = destroys_stream},
    {"cuStreamDestroy_v2", nothing, TAKES(STREAM), .before = destroys_stream},

    {"cuEventRecord", added_to_stream, TAKES(EVENT, STREAM), RECORD_EVENT_RECORDED},
    {"cuEventRecordWithFlags", added_to_stream, TAKES(EVENT, STREAM), RECORD_EVENT_RECORDED},
    {"cuCtxRecordEvent", added_to_stream, TAKES(CONTEXT, EVENT), RECORD_EVENT_RECORDED},
    {"cuGreenCtxRecordEvent", added_to_stream, TAKES(CONTEXT, EVENT), RECORD_EVENT_RECORDED},
    {"cuStreamWaitEvent", added_to_stream, TAKES(STREAM, EVENT), RECORD_STREAM_WAITS},
    {"cuCtxWaitEvent", added_to_stream, TAKES(CONTEXT, EVENT), RECORD_STREAM_WAITS},
    {"cuGreenCtxWaitEvent", added_to_stream, TAKES(CONTEXT, EVENT), RECORD_STREAM_WAITS},
    {"cuEventDestroy", nothing, TAKES(EVENT), .before = destroys_event},
    {"cuEventDestroy_v2", nothing, TAKES(EVENT), .before = destroys_event},
    {"cuLaunchHostFunc", added_to_stream, TAKES(STREAM), RECORD_SIGNALLED},
    {"cuStreamAddCallback", added_to_stream, TAKES(STREAM), RECORD_SIGNALLED},
    {"cuSignalExternalSemaphoresAsync", added_to_stream, TAKES(OTHER, OTHER, OTHER_INT, STREAM),
     RECORD_SIGNALLED},
    {"cuWaitExternalSemaphoresAsync", added_to_stream, TAKES(OTHER, OTHER, OTHER_INT, STREAM),
     RECORD_VALUE_AWAITED},

    {"cuCtxSynchronize", waited, TAKES(NO_MORE), WAIT_FOR_GPU},
    {"cuCtxSynchronize_v2", waited, TAKES(CONTEXT), WAIT_FOR_GPU},
    {"cuStreamSynchronize", waited, TAKES(STREAM), WAIT_FOR_STREAM},
    {"cuEventSynchronize", waited, TAKES(EVENT), WAIT_FOR_EVENT},
    {"cuStreamQuery", queried, TAKES(STREAM), WAIT_FOR_STREAM},
    {"cuEventQuery", queried, TAKES(EVENT), WAIT_FOR_EVENT},
    {"cuEventElapsedTime", timed, TAKES(OTHER, EVENT, HANDLE), WAIT_FOR_EVENT},
    {"cuEventElapsedTime_v2", timed, TAKES(OTHER, EVENT, HANDLE), WAIT_FOR_EVENT},

    {"cuStreamBeginCapture", began_capture, TAKES(STREAM)},
    {"cuStreamBeginCapture_v2", began_capture, TAKES(STREAM)},
    {"cuStreamBeginCaptureToGraph", began_capture, TAKES(STREAM)},
    {"cuStreamEndCapture", ended_capture, TAKES(STREAM)},
    {0},
};
/* clang-format on */
