#include "checker/calls.h"

#include "checker/copies.h"
#include "checker/cpu.h"
#include "checker/doubts.h"
#include "checker/guards.h"
#include "checker/lifetimes.h"
#include "checker/maps.h"
#include "checker/progress.h"
#include "checker/queries.h"
#include "checker/settle.h"
#include "checker/stale.h"
#include "checker/state.h"
#include "checker/store.h"
#include "tracer/loader.h"

enum { MOST_SUSPECTS = 32, MOST_IN_BATCH = 128 };

/* After this many seconds without a call, the program may be waiting for the GPU in a way that the
 * checker does not see. */
#define LONGEST_ABSENCE 2.0

/** The call that a thread is in. */
struct call {
    bool holds_guards;
    bool has_maps; /**< It is an OpenMP directive. */
    unsigned count, returned;
    struct operation *operations[MOST_IN_BATCH];
    size_t address_count;
    uint64_t addresses[MOST_SUSPECTS]; /**< The addresses that the call's kernel was given. */
};

static THREAD_LOCAL struct call *own;
static THREAD_LOCAL bool is_counted;
static unsigned callbacks;
static _Atomic double time_waits_until;

static struct call *own_call(void)
{
    if (!own)
        own = store_new(sizeof *own);
    return own;
}

void calls_enter(bool uses_memory)
{
    if (!state.checks)
        return;
    state_lock();
    is_counted = true;
    state.calls++;
    cpu_note_call();
    if (uses_memory) {
        own_call()->holds_guards = true;
        guards_hold();
    }
    state_unlock();
}

static void drop_operations(struct call *call)
{
    for (unsigned i = 0; i < call->count; i++)
        operations_drop(call->operations[i]);
    call->count = call->returned = 0;
    call->address_count = 0;
}

void calls_proceed(void)
{
    if (!is_counted || !own)
        return;
    state_lock();
    drop_operations(own);
    state_unlock();
}

void calls_claim(uint64_t queue, uint64_t first, uint64_t count)
{
    if (!own || own->count != 1 || !state.checks)
        return;
    state_lock();
    operations_claim_packets(own->operations[0], queue, first, count);
    state_unlock();
}

static void end_call(struct call *call)
{
    if (call->count && call->operations[0]->is_waiting &&
        call->operations[0]->party.kind == PARTY_KERNEL)
        progress_suspect(call->operations[0], call->addresses, call->address_count);
    drop_operations(call);
    if (call->has_maps) {
        maps_conclude();
        stale_arm();
    }
    if (call->holds_guards)
        guards_release();
    store_free(call, sizeof *call);
}

void calls_leave(void)
{
    if (!is_counted)
        return;
    state_lock();
    is_counted = false;
    state.calls--;
    if (state_keeps_uses() && !TAILQ_EMPTY(&operations)) {
        double began = umx_seconds();
        settle();
        if (own && own->count)
            queries_note_launch(own->operations[own->count - 1], began);
    }
    if (own)
        end_call(own);
    own = NULL;
    bool waits = state.checks & CHECK_RACES && operations_oldest_waiting() != UINT64_MAX;
    time_waits_until = waits && !callbacks ? umx_seconds() + LONGEST_ABSENCE : 0;
    state_unlock();
}

bool calls_is_inside(void)
{
    return is_counted;
}

bool calls_want_time_to_wait(void)
{
    return time_waits_until > umx_seconds();
}

static void add_to_call(struct operation *operation)
{
    struct call *call = own_call();
    if (call->count < MOST_IN_BATCH) {
        call->operations[call->count++] = operation;
        return;
    }
    operations_stop_waiting(operation);
    operations_drop(operation);
}

static void launch(const struct record *record, const struct record_argument *arguments,
                   size_t count)
{
    struct operation *operation = operations_add(record, PARTY_KERNEL, NULL);
    struct call *call = own_call();
    operation->is_graph = record->launch.graph;
    operation->graph = graphs_find(record->launch.graph);
    operations_start_waiting(operation);
    add_to_call(operation);
    for (size_t i = 0; i < count && call->address_count < MOST_SUSPECTS; i++)
        if (blocks_holding(arguments[i].address))
            call->addresses[call->address_count++] = arguments[i].address;
}

static void fail_launch(const struct record *record)
{
    (void)record;
    for (unsigned i = 0; own && i < own->count; i++)
        operations_stop_waiting(own->operations[i]);
}

static void end_copy(const struct record *record)
{
    if (own && own->returned < own->count)
        copies_end(own->operations[own->returned++], record_failed(record));
}

static void count_callback(const struct record *record)
{
    if (record->type == RECORD_CALLBACK && !record->stream.is_captured)
        callbacks++;
    else if (record->type == RECORD_CALLBACK_ENDED && callbacks)
        callbacks--;
}

static void stop(const struct record *record)
{
    doubts_move_on(record->thread, NULL);
    guards_hold();
    state.checks = 0;
}

/* The guards are lifted while this thread's work runs. So the CPU's races with another thread's
 * unfinished work can be missed, and the summary has to say so. */
static void note_other_threads(const struct record *record)
{
    const struct operation *latest = TAILQ_LAST(&operations, operation_list);
    if (latest && latest->thread != record->thread && state.checks & CHECK_RACES &&
        !order_has_ended(&state.order, latest->work.stamp))
        state_report_gap(GAP_OTHER_THREAD);
}

static void note_caller(const struct record *record)
{
    if (!record->operation || record->type == RECORD_CALLBACK_BEGAN ||
        record->type == RECORD_CALLBACK_ENDED)
        return;
    if (!state.first_caller)
        state.first_caller = record->thread;
    state.has_several_callers |= record->thread != state.first_caller;
    if (state.has_several_callers)
        doubts_excuse_others(record->thread);
}

static void follow(const struct record *record, const void *payload, size_t bytes)
{
    static void (*const actions[RECORD_TYPES])(const struct record *) = {
        [RECORD_ALLOCATE] = lifetimes_allocate,
        [RECORD_RELEASE] = lifetimes_release,
        [RECORD_RELEASED] = lifetimes_released,
        [RECORD_REUSE] = lifetimes_reuse,
        [RECORD_SHARE] = lifetimes_share,
        [RECORD_RESET] = lifetimes_reset,
        [RECORD_NOT_LAUNCHED] = fail_launch,
        [RECORD_COPIED] = end_copy,
        [RECORD_CALLBACK] = count_callback,
        [RECORD_CALLBACK_ENDED] = count_callback,
        [RECORD_EXIT] = stop,
        [RECORD_MAP] = maps_follow,
        [RECORD_RUNTIME] = maps_note_limit,
        [RECORD_GAP] = maps_note_limit,
    };
    note_caller(record);
    if (own)
        own->has_maps |= record->api == API_OPENMP;
    if (record->type == RECORD_LAUNCH || record->type == RECORD_COPY)
        note_other_threads(record);
    if (record->type == RECORD_COPY)
        maps_before_copy(record);
    order_apply(&state.order, record);
    if (record->type == RECORD_LAUNCH && !record->stream.is_captured)
        launch(record, payload, bytes / sizeof(struct record_argument));
    else if (record->type == RECORD_COPY && !record->stream.is_captured)
        add_to_call(copies_begin(record, bytes ? payload : NULL));
    else if (record->type == RECORD_GRAPH)
        graphs_describe(record, payload, bytes / sizeof(struct record_pair));
    else if (actions[record->type])
        actions[record->type](record);
    doubts_conclude(record->type == RECORD_QUERIED);
    progress_catch_up();
}

void calls_record(const struct record *record, const void *payload, size_t bytes)
{
    if (!state.checks || state_is_locked_here())
        return;
    state_lock();
    follow(record, payload, bytes);
    state_unlock();
}

typedef uint64_t reserve_packets(const void *queue, uint64_t count);
EXPORTED reserve_packets hsa_queue_add_write_index_screlease;

/* HIP reserves a queue packet in the thread that makes the call, which tells us whose packet it is.
 * The lock is held during the reservation, so that each queue's claims stay in order. */
uint64_t hsa_queue_add_write_index_screlease(const void *queue, uint64_t count)
{
    static any_function *_Atomic known;
    reserve_packets *next = (reserve_packets *)loader_next(&known, __func__);
    if (!own || own->count != 1 || !state.checks)
        return next(queue, count);
    state_lock();
    uint64_t first = next(queue, count);
    operations_claim_packets(own->operations[0], (uintptr_t)queue, first, count);
    state_unlock();
    return first;
}
