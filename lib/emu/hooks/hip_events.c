/* The calls that create and record HIP events. They are passed on unchanged.
 *
 * The time between two events includes the pages that the CPU took back in between. So from the
 * first event on, the emulator has to notice such pages promptly (memory/scan.h).
 *
 * Recording an event takes time on a GPU. ROCm 5 sends the same packet for an event as for a wait,
 * so the emulator has to see the call to tell the two apart. */
#include "emu/hooks/hip_events.h"

#include "emu/device/device.h"
#include "emu/hooks/versioned.h"
#include "emu/memory/scan.h"
#include "emu/queues/pace.h"
#include "emu/queues/submission.h"

enum { DISABLE_TIMING = 0x2 }; /* hipEventDisableTiming */

typedef int create_function(void **event);
typedef int create_with_flags_function(void **event, unsigned flags);
typedef int record_function(void *event, void *stream);
typedef int record_with_flags_function(void *event, void *stream, unsigned flags);

/* A program that loads HIP later may find its functions with dlsym(), which never finds a hook. */
bool hip_events_are_seen(void)
{
    return versioned_find(HIP_LIBRARY, "hipEventCreate");
}

/** Pages that have returned so far are paid for now, or they would count as after the event. */
static void prepare_for_timing(void)
{
    if (scan_stay_prompt() && device_is_open())
        pace_pay_for_returns();
}

EXPORTED create_function hook_event_create;
VERSIONED_HOOK(hook_event_create, "hipEventCreate@hip_4.2");

int hook_event_create(void **event)
{
    static create_function *_Atomic next;
    if (!next)
        next = (create_function *)versioned_next(HIP_LIBRARY, "hipEventCreate");
    prepare_for_timing();
    return next(event);
}

EXPORTED create_with_flags_function hook_event_create_with_flags;
VERSIONED_HOOK(hook_event_create_with_flags, "hipEventCreateWithFlags@hip_4.2");

int hook_event_create_with_flags(void **event, unsigned flags)
{
    static create_with_flags_function *_Atomic next;
    if (!next)
        next = (create_with_flags_function *)versioned_next(HIP_LIBRARY, "hipEventCreateWithFlags");
    if (!(flags & DISABLE_TIMING))
        prepare_for_timing();
    return next(event, flags);
}

EXPORTED record_function hook_event_record, hook_event_record_spt;
EXPORTED record_with_flags_function hook_event_record_with_flags;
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
    static record_with_flags_function *_Atomic next;
    if (!next)
        next = (record_with_flags_function *)versioned_next(HIP_LIBRARY, "hipEventRecordWithFlags");
    submission_begin_event();
    int status = next(event, stream, flags);
    submission_end_event();
    return status;
}
