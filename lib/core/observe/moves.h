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

/** What the counters say of some events in one direction, in pages. */
struct umx_move_budget {
    uint64_t moved;   /**< The prefetches among them moved no more than this. */
    uint64_t unmoved; /**< The events name this many that did not move. */
};

/** For events that are to be taken at their word. */
#define UMX_NO_BUDGET ((struct umx_move_budget){UINT64_MAX, 0})

/** Passes @p event to @p sink. Of a prefetch it passes only the parts that moved, and takes them
 *  and the rest out of @p budget. */
void umx_moves_pass(struct umx_moves *moves, const struct umx_event *event,
                    struct umx_move_budget *budget, umx_event_sink *sink, void *context);

#endif
