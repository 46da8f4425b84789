/* The calls that create HIP events. They are passed on unchanged.
 *
 * The time between two events includes the pages that the CPU took back in between. So from the
 * first event on, the emulator has to notice such pages promptly (memory/scan.h). */
#include "emu/hooks/hip_events.h"

#include "emu/device/device.h"
#include "emu/hooks/versioned.h"
#include "emu/memory/scan.h"
#include "emu/queues/pace.h"

enum { DISABLE_TIMING = 0x2 }; /* hipEventDisableTiming */

typedef int create_function(void **event);
typedef int create_with_flags_function(void **event, unsigned flags);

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
