/* Works out which of a process's GPU operations are ordered, from what its calls guarantee.
 *
 * The method is vector clocks. Operations are numbered in the order of their calls. Each stream
 * that has unfinished work takes a slot. A clock holds, for each slot, the number of the latest
 * operation that is known to have ended. All host threads share one clock, so work that one thread
 * has waited for counts as ended for the others too.
 *
 * If an order is in doubt, the operations count as ordered. So no impossible race is reported.
 * Nothing here allocates memory or takes a lock. */
#ifndef UMX_ORDER_ORDER_H
#define UMX_ORDER_ORDER_H

#include "journal/records.h"

enum { ORDER_STREAMS = 64, ORDER_EVENTS = 4096 };

struct order_clock {
    uint64_t ended[ORDER_STREAMS];
};

/** Identifies an operation. A stamp of zeros precedes every operation. */
struct order_stamp {
    uint64_t number;
    unsigned slot;
};

struct order_work {
    struct order_stamp stamp;
    /** The operations that end before this work starts, and also this work itself. */
    struct order_clock after;
    /** The work is queued behind a gate: a host function, or a wait for a value in memory. A gate
     *  can wait for anything, so gated work may be ordered after any other work. */
    bool is_gated;
};

struct order_stream {
    struct record_stream stream;
    struct record_gpu gpu;
    int32_t thread;
    /** The numbers of its latest operation, gate, and wait for a value. */
    uint64_t last, last_gate, last_value_gate;
    struct order_clock clock;
};

/** An event, or a host function that has not returned. */
struct order_event {
    uint64_t handle;
    bool is_callback;
    unsigned slot;
    struct order_clock clock;
};

/** The order of one process. Zero it to start. Only the parts in use are touched. */
struct order {
    uint64_t count;
    struct order_clock host;
    uint64_t host_changes;
    unsigned release; /**< HIP's release: 100 times the major number, plus the minor. */
    bool is_cuda;
    bool graphs_hide_order;
    /** The slots or the events ran out, so some unfinished work was counted as ended. */
    bool overflowed;
    unsigned event_count;
    struct order_stream streams[ORDER_STREAMS];
    struct order_event events[ORDER_EVENTS];
};

/** Adds the launch, copy, fill or stream-ordered free of a record to its stream.
 *  @param work Receives the operation's place in the order. */
void order_submit(struct order *order, const struct record *record, struct order_work *work);

/** Like order_submit(), for work that HIP moves to the default stream of another GPU. The work also
 *  keeps its place in the record's stream. */
void order_submit_on(struct order *order, const struct record *record, struct record_gpu gpu,
                     struct order_work *work);

/** Makes all later work in the default stream of @p gpu wait for @p work. */
void order_hold_up(struct order *order, struct record_gpu gpu, const struct order_work *work);

/** Applies a record that affects the order, such as a wait or an event. It ignores other records,
 *  and those that the other functions here take. */
void order_apply(struct order *order, const struct record *record);

/** Applies the wait that a free includes.
 *  @param record A RECORD_RELEASED.
 *  @param gpu The GPU for which the block was allocated.
 *  @param is_on_host The block is pinned, registered or managed. */
void order_release(struct order *order, const struct record *record, struct record_gpu gpu,
                   bool is_on_host);

/** Gives the clock of the work that a wait or a query waits for. */
struct order_clock order_awaited(struct order *order, const struct record *wait);

/** Notes that the host knows that @p work has ended, for example after a blocking copy. */
void order_finish(struct order *order, const struct order_work *work);

/** Notes that @p reader has read a flag that @p writer stored. All work after @p reader then comes
 *  after @p writer too. The caller must use order_join() to update any clocks that it keeps
 *  itself. */
void order_link(struct order *order, struct order_stamp reader, const struct order_work *writer);

/** Adds to @p clock all the operations that have ended in @p other. */
void order_join(struct order_clock *clock, const struct order_clock *other);

/** Whether the operation @p stamp has ended according to @p clock. */
static inline bool order_precedes(struct order_stamp stamp, const struct order_clock *clock)
{
    return clock->ended[stamp.slot] >= stamp.number;
}

/** Whether the host knows that the operation @p stamp has ended. */
static inline bool order_has_ended(const struct order *order, struct order_stamp stamp)
{
    return order_precedes(stamp, &order->host);
}

/** Whether it is certain that nothing orders the two, so that they can run at the same time. */
static inline bool order_are_unordered(const struct order_work *a, const struct order_work *b)
{
    return !a->is_gated && !b->is_gated && !order_precedes(a->stamp, &b->after) &&
           !order_precedes(b->stamp, &a->after);
}

#endif
