/* The emulator in the life of a process: its start, forks and exit, and the symbol it shows. */
#include "emu/device/device.h"
#include "emu/device/events.h"
#include "emu/device/settings.h"
#include "emu/hooks/forks.h"
#include "emu/hooks/hip_events.h"
#include "emu/hooks/host_clock.h"
#include "emu/hooks/pools.h"
#include "emu/host/libc.h"
#include "emu/kfd/objects.h"
#include "emu/kfd/storage.h"
#include "emu/memory/buffers.h"
#include "emu/memory/lighten.h"
#include "emu/memory/lock.h"
#include "emu/memory/lull.h"
#include "emu/memory/memory.h"
#include "emu/memory/scan.h"
#include "emu/memory/shadow.h"
#include "emu/memory/smi.h"
#include "emu/memory/stats.h"
#include "emu/memory/witness.h"
#include "emu/queues/queues.h"
#include "journal/checker.h"
#include "journal/writer.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *platform_name(void)
{
    return settings()->platform->name;
}

static double modelled_seconds(void)
{
    scan_stay_prompt();
    if (device_is_open()) {
        pace_drain();
        pace_pay_for_returns();
    }
    return (double)machine()->clock.spent * CLOCK_TICK_NS / 1e9;
}

EXPORTED const struct umx_emulator umx_emulator = {
    .platform = platform_name,
    .counts = stats_counts,
    .seconds = modelled_seconds,
    .before_stream_destroy = pools_avoid_hang,
    .after_failed_allocation = forks_explain_failure,
    .before_event_record = submission_begin_event,
    .after_event_record = submission_end_event,
};

/** As with the real driver, a child starts with nothing, and may open the GPU for itself. Other
 *  threads may have been anywhere at the fork, so the old state is abandoned, not freed. */
static void start_child(void)
{
    if (!device_is_open())
        return;
    forks_start_child();
    memory_after_fork();
    buffers_after_fork();
    storage_after_fork();
    objects_after_fork();
    spans_after_fork();
    lighten_after_fork();
    shadow_after_fork();
    smi_after_fork();
    events_after_fork();
    queues_after_fork();
    stats_after_fork();
    witness_after_fork();
    device_after_fork();
    machine_after_fork();
}

static bool settle(void)
{
    submission_move_on();
    queues_poke();
    return pace_settle();
}

static uint64_t copy_ns(uint64_t bytes, bool to_device, bool from_device)
{
    struct copy_counts counts = {0};
    counts.bytes[from_device ? ISA_DEVICE : ISA_HOST][to_device ? ISA_DEVICE : ISA_HOST] = bytes;
    struct cost cost = cost_of_copy(&machine()->gpus[0].rates, &counts, &(struct paging){0});
    return cost.unpriced ? 0 : clock_ticks(cost.seconds) * CLOCK_TICK_NS;
}

/** Whether something is, or may be, recording the moments at which pages return to the host. */
static bool are_returns_timed(void)
{
    return settings()->stats || settings()->models_host_clock || getenv(JOURNAL_FOR_EMULATOR) ||
           &umx_checker || !hip_events_are_seen();
}

/** The tracer also sees the calls that go through dlsym(). Without direct dispatch, a thread of
 *  HIP's submits the barrier after hipEventRecord has returned. */
static bool are_barriers_of_events_known(void)
{
    const char *is_direct = getenv("AMD_DIRECT_DISPATCH");
    return (hip_events_are_seen() || getenv(JOURNAL_FOR_EMULATOR)) &&
           (!is_direct || strcmp(is_direct, "1") == 0);
}

__attribute__((constructor)) static void start(void)
{
    static const struct checker_emulator for_checker = {settle, pace_drain, copy_ns,
                                                        memory_is_on_gpu};
    if (&umx_checker)
        umx_checker.meet_emulator(&for_checker);
    machine();
    libc();
    host_clock_start();
    if (!are_returns_timed())
        scan_allow_on_demand();
    if (are_barriers_of_events_known())
        lull_allow();
    pthread_atfork(forks_prepare, spans_note_fork, start_child);
}

/* HIP 7 frees its state at exit without waiting for its event thread, and corrupts the heap if that
 * is still releasing commands. With few cores, the emulator's threads can make it late. This runs
 * before HIP's destructors. */
static void let_runtime_catch_up(void)
{
    enum { MOST_NAPS = 1000, NAP_US = 250 };
    pace_drain();
    for (int i = 0; i < MOST_NAPS && !(queues_are_idle() && events_are_handled()); i++)
        usleep(NAP_US);
}

__attribute__((destructor)) static void finish(void)
{
    if (device_is_open())
        let_runtime_catch_up();
    if (device_is_open() && (settings()->stats || getenv(JOURNAL_FOR_EMULATOR)))
        pace_pay_for_returns();
    if (device_is_open() && settings()->stats)
        stats_print();
    host_clock_warn();
}
