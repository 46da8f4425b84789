/* A slot can be reused once the host knows that its last operation has ended. Old clocks still hold
 * numbers for that slot. They do no harm, because they are lower than any number that the slot's
 * next stream will get. */
#include "order/order.h"

#include <sys/param.h>

#define STREAMS_FOREACH(stream, order)                      \
    for (struct order_stream * (stream) = (order)->streams; \
         (stream) < (order)->streams + ORDER_STREAMS; (stream)++)

enum { FIRST_RELEASE_WITH_NARROW_FREES = 503, FIRST_RELEASE_WITH_LAZY_WAITS = 600 };

void order_join(struct order_clock *clock, const struct order_clock *other)
{
    for (unsigned slot = 0; slot < ORDER_STREAMS; slot++)
        clock->ended[slot] = MAX(clock->ended[slot], other->ended[slot]);
}

static unsigned slot_of(const struct order *order, const struct order_stream *stream)
{
    return (unsigned)(stream - order->streams);
}

static bool is_busy(const struct order *order, const struct order_stream *stream)
{
    return stream->last > order->host.ended[slot_of(order, stream)];
}

static void finish_all(struct order *order)
{
    STREAMS_FOREACH (stream, order)
        order->host.ended[slot_of(order, stream)] = stream->last;
    order->host_changes++;
}

/* The host learns that the work in @p clock has ended. If that work includes a wait for a value,
 * any other work could have written the value. So all work then counts as ended. */
static void learn(struct order *order, const struct order_clock *clock)
{
    STREAMS_FOREACH (stream, order) {
        unsigned slot = slot_of(order, stream);
        if (order->host.ended[slot] < stream->last_value_gate &&
            clock->ended[slot] >= stream->last_value_gate)
            finish_all(order);
    }
    order_join(&order->host, clock);
    order->host_changes++;
}

static bool may_share_gpu(struct record_gpu a, struct record_gpu b)
{
    return !record_gpus_differ(a, b);
}

static bool is_named_by(const struct order_stream *stream, const struct record *record)
{
    enum stream_kind kind = record->stream.kind;
    if (stream->stream.kind != kind)
        return false;
    if (kind == STREAM_CREATED)
        return stream->stream.handle == record->stream.handle;
    return may_share_gpu(stream->gpu, record->gpu) &&
           (kind != STREAM_PER_THREAD || stream->thread == record->thread);
}

/** The default stream and the blocking streams of its GPU wait for each other. */
static bool is_waited_for_by(const struct order_stream *stream, const struct record *record)
{
    if (record->stream.kind == STREAM_UNKNOWN || stream->stream.kind == STREAM_UNKNOWN)
        return true;
    return (stream->stream.kind == STREAM_DEFAULT || record->stream.kind == STREAM_DEFAULT) &&
           !stream->stream.is_non_blocking && !record->stream.is_non_blocking &&
           may_share_gpu(stream->gpu, record->gpu);
}

static struct order_stream *claim_slot(struct order *order)
{
    struct order_stream *oldest = order->streams;
    STREAMS_FOREACH (stream, order) {
        if (!is_busy(order, stream))
            return stream;
        oldest = stream->last < oldest->last ? stream : oldest;
    }
    order->overflowed = true;
    learn(order, &oldest->clock);
    return oldest;
}

static struct order_stream *stream_for(struct order *order, const struct record *record)
{
    STREAMS_FOREACH (stream, order)
        if (is_busy(order, stream) && is_named_by(stream, record))
            return stream;
    struct order_stream *stream = claim_slot(order);
    *stream = (struct order_stream){
        .stream = record->stream, .gpu = record->gpu, .thread = record->thread};
    return stream;
}

/** Adds an operation to the record's stream. */
static struct order_stream *extend(struct order *order, const struct record *record)
{
    struct order_stream *own = stream_for(order, record);
    STREAMS_FOREACH (stream, order)
        if (stream != own && is_busy(order, stream) && is_waited_for_by(stream, record))
            order_join(&own->clock, &stream->clock);
    order_join(&own->clock, &order->host);
    own->last = own->clock.ended[slot_of(order, own)] = ++order->count;
    return own;
}

static bool is_behind_gate(const struct order *order, const struct order_clock *clock)
{
    for (unsigned slot = 0; slot < ORDER_STREAMS; slot++)
        if (MIN(clock->ended[slot], order->streams[slot].last_gate) > order->host.ended[slot])
            return true;
    return false;
}

static struct order_event *find_event(struct order *order, uint64_t handle, bool is_callback)
{
    for (unsigned i = 0; i < order->event_count; i++)
        if (order->events[i].handle == handle && order->events[i].is_callback == is_callback)
            return &order->events[i];
    return NULL;
}

static void drop_event(struct order *order, struct order_event *event)
{
    if (event)
        *event = order->events[--order->event_count];
}

static void drop_past_events(struct order *order)
{
    for (unsigned i = order->event_count; i-- > 0;) {
        struct order_event *event = &order->events[i];
        if (event->clock.ended[event->slot] <= order->host.ended[event->slot])
            drop_event(order, event);
    }
}

static void set_event(struct order *order, uint64_t handle, bool is_callback,
                      const struct order_stream *stream)
{
    drop_event(order, find_event(order, handle, is_callback));
    drop_past_events(order);
    if (order->event_count == ORDER_EVENTS) {
        order->overflowed = true;
        learn(order, &order->events[0].clock);
        drop_event(order, &order->events[0]);
    }
    order->events[order->event_count++] =
        (struct order_event){handle, is_callback, slot_of(order, stream), stream->clock};
}

void order_submit(struct order *order, const struct record *record, struct order_work *work)
{
    const struct record_launch *launch = record->type == RECORD_LAUNCH ? &record->launch : NULL;
    if (launch && launch->start_event)
        set_event(order, launch->start_event, false, extend(order, record));
    struct order_stream *stream = extend(order, record);
    *work = (struct order_work){.stamp = {stream->last, slot_of(order, stream)},
                                .after = stream->clock,
                                .is_gated = is_behind_gate(order, &stream->clock)};
    if (launch && launch->stop_event)
        set_event(order, launch->stop_event, false, stream);
    if (record->stream.kind == STREAM_UNKNOWN ||
        (launch && launch->graph && order->graphs_hide_order)) {
        work->is_gated = true;
        finish_all(order);
    }
}

static struct order_stream *extend_default(struct order *order, struct record_gpu gpu,
                                           const struct order_clock *after)
{
    struct order_stream *stream =
        extend(order, &(struct record){.gpu = gpu, .stream.kind = STREAM_DEFAULT});
    order_join(&stream->clock, after);
    return stream;
}

void order_submit_on(struct order *order, const struct record *record, struct record_gpu gpu,
                     struct order_work *work)
{
    struct order_clock before = extend(order, record)->clock;
    const struct order_stream *stream = extend_default(order, gpu, &before);
    *work = (struct order_work){.stamp = {stream->last, slot_of(order, stream)},
                                .after = stream->clock,
                                .is_gated = is_behind_gate(order, &stream->clock)};
    order_join(&extend(order, record)->clock, &work->after);
}

void order_hold_up(struct order *order, struct record_gpu gpu, const struct order_work *work)
{
    extend_default(order, gpu, &work->after);
}

void order_finish(struct order *order, const struct order_work *work)
{
    learn(order, &work->after);
}

void order_link(struct order *order, struct order_stamp reader, const struct order_work *writer)
{
    STREAMS_FOREACH (stream, order)
        if (order_precedes(reader, &stream->clock))
            order_join(&stream->clock, &writer->after);
    for (unsigned i = 0; i < order->event_count; i++)
        if (order_precedes(reader, &order->events[i].clock))
            order_join(&order->events[i].clock, &writer->after);
    if (order_has_ended(order, reader))
        learn(order, &writer->after);
}

/* From HIP 6 on, a wait for a blocking stream does not wait for the default stream's later work. */
static bool is_awaited(const struct order *order, const struct order_stream *stream,
                       const struct record *record, enum wait_target target)
{
    bool awaits_others =
        record->stream.kind == STREAM_DEFAULT || order->release < FIRST_RELEASE_WITH_LAZY_WAITS;
    if (target == WAIT_FOR_GPU)
        return may_share_gpu(stream->gpu, record->gpu);
    return is_named_by(stream, record) || (awaits_others && is_waited_for_by(stream, record));
}

static struct order_clock awaited(struct order *order, const struct record *record,
                                  enum wait_target target)
{
    struct order_clock clock = {0};
    if (target == WAIT_FOR_EVENT) {
        const struct order_event *event = find_event(order, record->wait.event, false);
        return event ? event->clock : clock;
    }
    STREAMS_FOREACH (stream, order)
        if (is_busy(order, stream) && is_awaited(order, stream, record, target))
            order_join(&clock, &stream->clock);
    return clock;
}

struct order_clock order_awaited(struct order *order, const struct record *wait)
{
    return awaited(order, wait, wait->wait.target);
}

static void await(struct order *order, const struct record *record)
{
    struct order_clock clock = order_awaited(order, record);
    learn(order, &clock);
}

static void await_stream(struct order *order, const struct record *record)
{
    struct order_clock clock = awaited(order, record, WAIT_FOR_STREAM);
    learn(order, &clock);
}

static void note_release(struct order *order, const struct record *record)
{
    if (record->api != API_OPENMP)
        order->release = 100u * record->runtime.major + record->runtime.minor;
    order->is_cuda |= record->api == API_CUDA;
}

static void note_gap(struct order *order, const struct record *record)
{
    order->graphs_hide_order |= record->gap == GAP_GRAPH_ORDER;
}

static void record_event(struct order *order, const struct record *record)
{
    set_event(order, record->event.handle, false, extend(order, record));
}

static void destroy_event(struct order *order, const struct record *record)
{
    drop_event(order, find_event(order, record->event.handle, false));
}

static void stream_waits(struct order *order, const struct record *record)
{
    struct order_stream *stream = extend(order, record);
    const struct order_event *event = find_event(order, record->event.handle, false);
    if (event)
        order_join(&stream->clock, &event->clock);
}

static void add_callback(struct order *order, const struct record *record)
{
    struct order_stream *stream = extend(order, record);
    stream->last_gate = stream->last;
    set_event(order, record->operation, true, stream);
}

static void run_callback(struct order *order, const struct record *record)
{
    const struct order_event *event = find_event(order, record->operation, true);
    if (!event)
        return;
    struct order_clock ended = event->clock;
    if (record->type == RECORD_CALLBACK_BEGAN)
        ended.ended[event->slot]--;
    learn(order, &ended);
}

static void await_value(struct order *order, const struct record *record)
{
    struct order_stream *stream = extend(order, record);
    stream->last_gate = stream->last_value_gate = stream->last;
}

static void signal_unseen(struct order *order, const struct record *record)
{
    learn(order, &extend(order, record)->clock);
}

static void add_other_work(struct order *order, const struct record *record)
{
    if (record->stream.kind != STREAM_NONE)
        extend(order, record);
}

static void finish_gpu(struct order *order, struct record_gpu gpu)
{
    struct order_clock clock = awaited(order, &(struct record){.gpu = gpu}, WAIT_FOR_GPU);
    learn(order, &clock);
}

static void reset(struct order *order, const struct record *record)
{
    finish_gpu(order, record->gpu);
}

/* Whether a record affects the order. After a kernel has failed, no more work runs. So a wait that
 * reports such a failure counts as a finished wait. */
static bool counts(const struct record *record)
{
    return (!record_failed(record) || record->outcome.kind == OUTCOME_KERNEL_FAILED) &&
           !record->stream.is_captured;
}

/* hipFree, hipHostFree and hipHostUnregister first wait for all streams of the block's GPU, even if
 * another GPU is current. See ihipFree() and ihipHostUnregister() in HIP's hip_memory.cpp. */
void order_release(struct order *order, const struct record *record, struct record_gpu gpu,
                   bool is_on_host)
{
    if (is_on_host && order->release < FIRST_RELEASE_WITH_NARROW_FREES)
        gpu = (struct record_gpu){.is_known = false};
    if (counts(record) && record->release.address && record->release.way != RELEASE_IN_STREAM)
        finish_gpu(order, gpu);
}

void order_apply(struct order *order, const struct record *record)
{
    static void (*const actions[RECORD_TYPES])(struct order *, const struct record *) = {
        [RECORD_RUNTIME] = note_release,
        [RECORD_GAP] = note_gap,
        [RECORD_ALLOCATE] = add_other_work,
        [RECORD_PREFETCH] = add_other_work,
        [RECORD_RESET] = reset,
        [RECORD_STREAM_DESTROYED] = await_stream,
        [RECORD_EVENT_RECORDED] = record_event,
        [RECORD_EVENT_DESTROYED] = destroy_event,
        [RECORD_STREAM_WAITS] = stream_waits,
        [RECORD_WAITED] = await,
        [RECORD_QUERIED] = await,
        [RECORD_CALLBACK] = add_callback,
        [RECORD_CALLBACK_BEGAN] = run_callback,
        [RECORD_CALLBACK_ENDED] = run_callback,
        [RECORD_VALUE_AWAITED] = await_value,
        [RECORD_SIGNALLED] = signal_unseen,
    };
    if (actions[record->type] && counts(record))
        actions[record->type](order, record);
}
