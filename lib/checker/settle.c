#include "checker/settle.h"

#include "checker/guards.h"
#include "checker/jobs.h"
#include "checker/progress.h"

static void await_kernels(bool lets_time_pass)
{
    const struct checker_emulator *emulator = state.emulator;
    bool is_held = false;
    uint64_t submitted = state.order.count;
    guards_hold();
    state.calls++;
    for (bool again = emulator; again;) {
        state_unlock();
        if (lets_time_pass)
            emulator->drain();
        is_held = emulator->settle();
        state_lock();
        again = jobs_are_worth_waiting_for();
        if (again)
            state_nap();
    }
    state.calls--;
    /* Another thread may be between its record and its packet. */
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
