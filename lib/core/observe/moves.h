/* Tells which pages a prefetch really moved.
 *
 * A migration event names the range that the driver attempted. Newer kernels send one for a
 * prefetch even if its pages were in place already, or could not move. The driver's counters tell
 * how many pages did move, and the earlier events tell which ones were in place. */
#ifndef UMX_OBSERVE_MOVES_H
#define UMX_OBSERVE_MOVES_H

#include "core/observe/smi.h"

enum { UMX_MOVES_RANGES = 64 };

/** The latest ranges that went to one GPU and have not come back. They are only a hint, since no
 *  event says when memory is freed. Zero it to start. */
struct umx_moves {
    struct umx_moved_range {
        uintptr_t start, end;
    } on_gpu[UMX_MOVES_RANGES]; /**< Disjoint, and the oldest first. */
    size_t count;
};

/** What the driver's counters say about a batch of events in one direction, in pages. */
struct umx_move_budget {
    uint64_t moved;   /**< The batch's prefetches moved at most this many pages. */
    uint64_t unmoved; /**< The events name this many pages that did not move. */
};

/** The budget for events that are believed without a check. */
#define UMX_NO_BUDGET ((struct umx_move_budget){UINT64_MAX, 0})

/** Passes @p event to @p sink. For a prefetch, it passes only the parts that really moved, and
 *  subtracts the moved and the unmoved pages from @p budget. */
void umx_moves_pass(struct umx_moves *moves, const struct umx_event *event,
                    struct umx_move_budget *budget, umx_event_sink *sink, void *context);

#endif
