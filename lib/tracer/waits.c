/* Hooks of the HIP calls that wait for the GPU. They are recorded only when they fail, which on HIP
 * 7 tells how a kernel has failed. */
#include "tracer/hook.h"

static void note_failure(struct call *call)
{
    call->record.type = RECORD_WAIT_FAILED;
    if (call->record.status)
        journal_write(call->record, NULL, 0);
}

#define WAITS(function, parameters, arguments) \
    HIP_HOOK(function, parameters, arguments, NOTHING, note_failure(&call))

/* clang-format off */
WAITS(hipDeviceSynchronize, (void), ())
WAITS(hipStreamSynchronize, (void *stream), (stream))
WAITS(hipStreamSynchronize_spt, (void *stream), (stream))
WAITS(hipEventSynchronize, (void *event), (event))
/* clang-format on */
