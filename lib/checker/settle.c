#include "checker/settle.h"

#include "checker/guards.h"
#include "checker/jobs.h"
#include "checker/progress.h"

/** @return whether some work waits for modelled time to pass. */
static bool await_emulator(bool lets_time_pass)
{
    const struct checker_emulator *emulator = state.emulator;
    state_unlock();
    if (lets_time_pass)
        emulator->drain();
    bool is_held = emulator->settle();
    state_lock();
    return is_held;
}

/* The emulator is asked twice at the end. Its first answer may have been about a stuck kernel that
 * has ended since. */
static void await_kernels(bool lets_time_pass)
{
    bool is_held = false;
    uint64_t submitted = state.order.count;
    guards_hold();
    state.calls++;
    for (unsigned quiet = 0; state.emulator && quiet < 2;) {
        is_held = await_emulator(lets_time_pass);
        quiet = jobs_are_worth_waiting_for() ? 0 : quiet + 1;
        if (!quiet)
            state_nap();
    }
    state.calls--;
    /* Another thread may have recorded an operation, but not yet queued its packet. */
    if (lets_time_pass || (!is_held && !state.calls && submitted == state.order.count))
        progress_to_the_end();
    else
        progress_catch_up();
    guards_release();
}

void settle(void)
{
    await_kernels(false);
}

void settle_fully(void)
{
    await_kernels(true);
}
