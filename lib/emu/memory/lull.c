#include "emu/memory/lull.h"

#include "emu/memory/spans.h"
#include "emu/memory/sweep.h"

#include <stdatomic.h>

/* A touch in a lull is lost if free() follows it. So while scans are cheap, a lull starts late. */
enum { CHEAP_SCAN_BYTES = 512 << 20, BARRIERS_IF_CHEAP = 64, BARRIERS_IF_SLOW = 2 };

static atomic_bool is_allowed;

/** The barriers since spans_activity() last changed, and its value. */
static uint64_t barriers, activity;

void lull_allow(void)
{
    is_allowed = true;
}

void lull_note_barrier(void)
{
    if (activity != spans_activity())
        barriers = 0;
    activity = spans_activity();
    barriers++;
}

bool lull_is_on(void)
{
    bool is_cheap = sweep_latest_bytes() <= CHEAP_SCAN_BYTES;
    return is_allowed && activity == spans_activity() &&
           barriers >= (is_cheap ? BARRIERS_IF_CHEAP : BARRIERS_IF_SLOW);
}
