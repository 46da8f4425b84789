/* Hooks of hipEventRecord, which pass the call on unchanged.
 *
 * Recording an event takes time on a GPU. ROCm 5 sends the same packet for an event as for a wait,
 * so the emulator has to see the call to tell the two apart. */
#include "emu/hooks/versioned.h"
#include "emu/queues/submission.h"

typedef int record_function(void *event, void *stream);
typedef int flagged_function(void *event, void *stream, unsigned flags);

EXPORTED record_function hook_event_record, hook_event_record_spt;
EXPORTED flagged_function hook_event_record_with_flags;
VERSIONED_HOOK(hook_event_record, "hipEventRecord@hip_4.2");
VERSIONED_HOOK(hook_event_record_spt, "hipEventRecord_spt@hip_5.2");
VERSIONED_HOOK(hook_event_record_with_flags, "hipEventRecordWithFlags@hip_6.4");

static int record(record_function *next, void *event, void *stream)
{
    submission_begin_event();
    int status = next(event, stream);
    submission_end_event();
    return status;
}

int hook_event_record(void *event, void *stream)
{
    static record_function *_Atomic next;
    if (!next)
        next = (record_function *)versioned_next(HIP_LIBRARY, "hipEventRecord");
    return record(next, event, stream);
}

int hook_event_record_spt(void *event, void *stream)
{
    static record_function *_Atomic next;
    if (!next)
        next = (record_function *)versioned_next(HIP_LIBRARY, "hipEventRecord_spt");
    return record(next, event, stream);
}

int hook_event_record_with_flags(void *event, void *stream, unsigned flags)
{
    static flagged_function *_Atomic next;
    if (!next)
        next = (flagged_function *)versioned_next(HIP_LIBRARY, "hipEventRecordWithFlags");
    submission_begin_event();
    int status = next(event, stream, flags);
    submission_end_event();
    return status;
}
