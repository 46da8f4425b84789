#include "checker/operations.h"

#include "checker/state.h"
#include "checker/store.h"

enum { MOST_QUEUES = 64 };

struct claim {
    struct operation *operation;
    struct extent packets;
    TAILQ_ENTRY(claim) link;
};

/** An entry is free while it has no claims. */
static struct queue {
    uint64_t address;
    TAILQ_HEAD(, claim) claims;
} queues[MOST_QUEUES];

struct operation_list operations = TAILQ_HEAD_INITIALIZER(operations);
static struct operation_list waiting[ORDER_STREAMS];
static unsigned waiting_kernels;

struct operation *operations_add(const struct record *record, enum party_kind kind,
                                 const struct copy_ends *ends)
{
    struct operation *operation = store_new(sizeof *operation);
    if (ends)
        blocking_submit(&state.order, record, *ends, &operation->work);
    else
        order_submit(&state.order, record, &operation->work);
    operation->party = (struct record_party){.kind = kind,
                                             .call = record->call,
                                             .site = record->site,
                                             .range = record->range,
                                             .stream = record->stream,
                                             .gpu = record->gpu};
    operation->is_openmp = record->api == API_OPENMP;
    operation->thread = record->thread;
    operation->stack = (uintptr_t)__builtin_frame_address(0);
    operation->references = 1;
    TAILQ_INSERT_TAIL(&operations, operation, among_all);
    return operation;
}

void operations_keep(struct operation *operation)
{
    operation->references++;
}

void operations_drop(struct operation *operation)
{
    if (!operation || --operation->references)
        return;
    TAILQ_REMOVE(&operations, operation, among_all);
    if (operation->freed)
        blocks_remove(operation->freed);
    blocks_drop(operation->freed);
    graphs_drop(operation->graph);
    store_free(operation, sizeof *operation);
}

void operations_start_waiting(struct operation *operation)
{
    struct operation_list *list = &waiting[operation->work.stamp.slot];
    if (TAILQ_EMPTY(list))
        TAILQ_INIT(list);
    TAILQ_INSERT_TAIL(list, operation, among_waiting);
    operation->is_waiting = true;
    waiting_kernels += operation->party.kind == PARTY_KERNEL;
    operations_keep(operation);
}

void operations_stop_waiting(struct operation *operation)
{
    if (!operation->is_waiting)
        return;
    TAILQ_REMOVE(&waiting[operation->work.stamp.slot], operation, among_waiting);
    operation->is_waiting = false;
    waiting_kernels -= operation->party.kind == PARTY_KERNEL;
    operations_drop(operation);
}

struct operation *operations_first_waiting(unsigned slot)
{
    return TAILQ_FIRST(&waiting[slot]);
}

uint64_t operations_oldest_waiting(void)
{
    uint64_t oldest = UINT64_MAX;
    for (unsigned slot = 0; slot < ORDER_STREAMS; slot++)
        if (operations_first_waiting(slot))
            oldest = MIN(oldest, operations_first_waiting(slot)->work.stamp.number);
    return oldest;
}

bool operations_kernel_waits(void)
{
    return waiting_kernels;
}

void operations_link(struct operation *reader, const struct operation *writer)
{
    struct order_stamp stamp = reader->work.stamp;
    for (struct operation *later = reader; later; later = TAILQ_NEXT(later, among_all))
        if (order_precedes(stamp, &later->work.after))
            order_join(&later->work.after, &writer->work.after);
    order_link(&state.order, stamp, &writer->work);
}

static struct queue *find_queue(uint64_t address)
{
    for (struct queue *queue = queues; queue < queues + MOST_QUEUES; queue++)
        if (queue->address == address)
            return queue;
    return NULL;
}

void operations_claim_packets(struct operation *operation, uint64_t address, uint64_t first,
                              uint64_t count)
{
    struct queue *queue = find_queue(address);
    if (!queue && (queue = find_queue(0))) {
        queue->address = address;
        TAILQ_INIT(&queue->claims);
    }
    if (!queue)
        return;
    struct claim *claim = store_new(sizeof *claim);
    *claim = (struct claim){.operation = operation, .packets = extent_of(first, count)};
    operations_keep(operation);
    TAILQ_INSERT_TAIL(&queue->claims, claim, link);
}

static void drop_first_claim(struct queue *queue)
{
    struct claim *claim = TAILQ_FIRST(&queue->claims);
    TAILQ_REMOVE(&queue->claims, claim, link);
    operations_drop(claim->operation);
    store_free(claim, sizeof *claim);
    if (TAILQ_EMPTY(&queue->claims))
        queue->address = 0;
}

struct operation *operations_of_packet(uint64_t address, uint64_t packet)
{
    struct queue *queue = find_queue(address);
    while (queue && queue->address && TAILQ_FIRST(&queue->claims)->packets.end <= packet)
        drop_first_claim(queue);
    const struct claim *claim = queue && queue->address ? TAILQ_FIRST(&queue->claims) : NULL;
    if (!claim || claim->packets.start > packet)
        return NULL;
    operations_keep(claim->operation);
    return claim->operation;
}

void operations_forget_packets(void)
{
    for (struct queue *queue = queues; queue < queues + MOST_QUEUES; queue++)
        while (queue->address &&
               order_has_ended(&state.order, TAILQ_FIRST(&queue->claims)->operation->work.stamp))
            drop_first_claim(queue);
}
