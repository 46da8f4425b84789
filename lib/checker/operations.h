/* An operation is a launch, a copy, a fill or a stream-ordered free. It is kept while anything
 * refers to it: its call, its queue packets, its running kernel, or one of its uses. */
#ifndef UMX_CHECKER_OPERATIONS_H
#define UMX_CHECKER_OPERATIONS_H

#include "checker/blocks.h"
#include "checker/graphs.h"

#include <sys/queue.h>

struct operation {
    struct order_work work;
    struct record_party party; /**< How a report names it. */
    int32_t thread;
    uint64_t stack; /**< An address on the stack of the thread that submitted it. */
    bool is_graph, is_openmp;
    struct graph *graph; /**< The graph's unordered kernels, or NULL. */
    bool has_fenced;
    /** The number of operations that had been submitted when the host learnt of its end, or 0. */
    uint64_t ended_at;

    struct record_copy copy;
    struct record_shape shape; /**< With the CPU's addresses. */
    bool has_returned;         /**< The copy's call has returned. */
    /** The copy's source and destination were equal at the time of the call. */
    bool changes_nothing;
    struct block *freed;

    LIST_HEAD(use_list, use) uses;
    unsigned references;
    bool is_waiting;
    TAILQ_ENTRY(operation) among_all, among_waiting;
};

TAILQ_HEAD(operation_list, operation);

/** The range from the first byte to the last byte of one end of a copy, with any gaps between
 *  rows. */
static inline struct extent shape_reach(const struct record_shape *shape,
                                        struct record_shape_end end)
{
    uint64_t last_row = (shape->slices - 1) * end.slice_pitch + (shape->rows - 1) * end.pitch;
    return extent_of(end.first,
                     end.first && shape->rows && shape->slices ? last_row + shape->width : 0);
}

/** All the operations that are kept, in the order of their calls. */
extern struct operation_list operations;

/** Submits the work of a record. The caller owns the only reference to the result.
 *  @param ends The ends of a copy or a fill, and otherwise NULL. */
struct operation *operations_add(const struct record *record, enum party_kind kind,
                                 const struct copy_ends *ends);

void operations_keep(struct operation *operation);

/** Drops a reference. The last drop frees the operation. @p operation can be NULL. */
void operations_drop(struct operation *operation);

/** An operation is "waiting" until it has run. A kernel waits from its launch until its end. A copy
 *  waits until all the work before it has run. */
void operations_start_waiting(struct operation *operation);
void operations_stop_waiting(struct operation *operation);

/** Gives the first waiting operation of the stream in this slot of the order, or NULL. */
struct operation *operations_first_waiting(unsigned slot);

/** Gives the lowest number of any waiting operation, or UINT64_MAX if none waits. */
uint64_t operations_oldest_waiting(void);

bool operations_kernel_waits(void);

/** Orders @p reader, and all work after it, after @p writer. */
void operations_link(struct operation *reader, const struct operation *writer);

/** Notes that @p count packets of a queue, from @p first on, belong to @p operation. */
void operations_claim_packets(struct operation *operation, uint64_t queue, uint64_t first,
                              uint64_t count);

/** Gives a new reference to the operation that a packet belongs to, or NULL. It forgets the queue's
 *  earlier packets. */
struct operation *operations_of_packet(uint64_t queue, uint64_t packet);

/** Forgets the packets of operations that have ended. */
void operations_forget_packets(void);

#endif
