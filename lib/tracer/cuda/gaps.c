/* The driver's functions whose work the tracer does not follow. Each is recorded, so that the
 * summary can say what it left out. */
#include "tracer/cuda/call.h"

static void left_gap(struct cuda_call *call)
{
    cuda_call_write_gap(call, (enum record_gap)call->function->variant);
}

/* Imported memory can lie where a freed block was. */
static void imported(struct cuda_call *call)
{
    struct record_reuse reuse = {.address = cuda_call_result(call, RESULT)};
    hook_write(&(struct record){.type = RECORD_REUSE, .reuse = reuse}, NULL, 0);
    cuda_call_write_gap(call, GAP_IMPORTED);
}

/* A value that the stream writes may be a signal to the host. A value that it waits for may be
 * written by any other work. */
static void used_value(struct cuda_call *call)
{
    cuda_call_submit(call);
    cuda_call_write_gap(call, GAP_STREAM_VALUES);
    cuda_call_write_order(call, RECORD_SIGNALLED);
    cuda_call_write_order(call, RECORD_VALUE_AWAITED);
}

/* These names are fnmatch() patterns. They apply to functions that no other table has. So a form
 * that a later release adds is reported as a gap, and not silently ignored. */
/* clang-format off */
const struct cuda_function cuda_gap_functions[] = {
    {"cu*Array*Create*", left_gap, TAKES(NO_MORE), GAP_ARRAYS},
    {"cuMemExportToShareableHandle", left_gap, TAKES(NO_MORE), GAP_SHARED},
    {"cuMemImportFromShareableHandle", left_gap, TAKES(NO_MORE), GAP_SHARED},
    {"cuExternalMemoryGetMappedBuffer", imported, TAKES(RESULT)},
    {"cuGraphicsResourceGetMappedPointer_v2", imported, TAKES(RESULT)},
    {"cuStreamWriteValue*", used_value, TAKES(STREAM)},
    {"cuStreamWaitValue*", used_value, TAKES(STREAM)},
    {"cuStreamBatchMemOp*", used_value, TAKES(STREAM)},
    {"cuMemAlloc*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemHostAlloc*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemFree*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemcpy*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemset*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemAdvise*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMem*Prefetch*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuMemBatchDecompress*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {"cuLaunch*", left_gap, TAKES(NO_MORE), GAP_CUDA_CALLS},
    {0},
};
/* clang-format on */
