#include "checker/races.h"

#include "checker/guards.h"
#include "checker/state.h"
#include "checker/tally.h"
#include "checker/watchpoints.h"

static bool are_unordered(const struct use *use, const struct use *other)
{
    if (use->operation == other->operation)
        return graphs_are_unordered(use->operation->graph, use->kernel, other->kernel);
    return order_are_unordered(&use->operation->work, &other->operation->work);
}

static bool is_update(const struct use *use)
{
    return use->kind == USE_ATOMIC || use->kind == USE_RELEASE;
}

/** Whether @p reader may have waited for @p writer through a flag. Two kernels that only add to one
 *  counter do not wait for each other. They can be told apart because they run no fence. */
static bool acquires(const struct use *reader, const struct use *writer, bool has_fenced)
{
    bool could = reader->kind == USE_ATOMIC_READ
                     ? use_writes(writer)
                     : reader->kind == USE_ATOMIC && is_update(writer) && has_fenced;
    return could && bits_in_both(reader->bytes, writer->bytes, WHOLE_PAGE).count;
}

/* The graph's kernels order themselves with flags, so stop looking for races between them. */
static void forget_graph(struct operation *operation)
{
    graphs_drop(operation->graph);
    operation->graph = NULL;
}

static void follow_flags(struct operation *operation, const struct use *use)
{
    struct use *other;
    LIST_FOREACH (other, &uses_page(use->page)->uses, in_page) {
        bool has_fenced = operation->has_fenced || other->operation->has_fenced;
        if (!are_unordered(use, other) && !operation->work.is_gated)
            continue;
        if (operation == other->operation) {
            if (acquires(use, other, has_fenced) || acquires(other, use, has_fenced))
                forget_graph(operation);
        } else if (acquires(use, other, has_fenced)) {
            operations_link(operation, other->operation);
        } else if (acquires(other, use, has_fenced)) {
            operations_link(other->operation, operation);
        }
    }
}

/* Finds why two atomic updates are not atomic with each other, or gives MISUSE_KINDS. If each GPU
 * had the page in its own memory, the driver moved it between the updates, and they are safe. */
static enum misuse_kind clash_of_updates(const struct use *use, const struct use *other)
{
    unsigned traits = use->updates | other->updates;
    if (!use->updates || !other->updates || !(traits & UPDATE_REMOTE) ||
        !record_gpus_differ(use->operation->party.gpu, other->operation->party.gpu))
        return MISUSE_KINDS;
    if (traits & UPDATE_COARSE)
        return MISUSE_COARSE_ATOMICS;
    if (traits & UPDATE_DEVICE_SCOPE)
        return MISUSE_DEVICE_ATOMICS;
    return traits & UPDATE_NARROWED ? MISUSE_PCIE_ATOMICS : MISUSE_KINDS;
}

static void find_races(struct tally *tally, const struct operation *operation,
                       const struct use *use)
{
    struct use *other;
    LIST_FOREACH (other, &uses_page(use->page)->uses, in_page) {
        enum misuse_kind kind =
            use_kinds_clash(use->kind, other->kind) ? MISUSE_RACE : clash_of_updates(use, other);
        if (kind == MISUSE_KINDS || !are_unordered(use, other))
            continue;
        struct bits_found found = bits_in_both(use->bytes, other->bytes, WHOLE_PAGE);
        found.first += use->page;
        /* A report starts with the later call, whichever has run first. */
        if (operation->work.stamp.number >= other->operation->work.stamp.number)
            tally_add(tally, kind, use, operation, other, found);
        else
            tally_add(tally, kind, other, other->operation, use, found);
    }
}

bool races_concern_cpu(const struct operation *operation)
{
    /* A gated copy may be waiting for the CPU. Its uses come from its call, so it need not have
     * run. */
    bool may_await_cpu = operation->work.is_gated && operation->party.kind != PARTY_KERNEL;
    bool is_waited_for =
        operation->is_openmp && operation->party.stream.handle == OPENMP_WAITING_STREAM;
    return !order_has_ended(&state.order, operation->work.stamp) && !may_await_cpu &&
           !is_waited_for && operation->party.kind != PARTY_FREE &&
           operation->work.stamp.number > state.blind_up_to;
}

static void guard(const struct use *use)
{
    if (use->kind == USE_ATOMIC_READ || !races_concern_cpu(use->operation))
        return;
    if (use->can_be_guarded) {
        guards_add(use_writes(use) ? GUARD_WRITTEN : GUARD_READ, extent_page(use->page),
                   use->is_device);
    } else if (!use->is_device) {
        watchpoints_add(use);
        state_report_gap(GAP_SHARED_PAGES);
    }
}

void races_check(struct operation *operation, struct use_list *footprint)
{
    struct tally tally;
    struct use *use;
    tally.count = 0;
    LIST_FOREACH (use, footprint, in_operation) {
        use->operation = operation;
        follow_flags(operation, use);
    }
    LIST_FOREACH (use, footprint, in_operation)
        find_races(&tally, operation, use);
    tally_report(&tally);

    bool replaces =
        !operation->work.is_gated && operations_oldest_waiting() >= operation->work.stamp.number;
    size_t added = 0;
    for (; (use = LIST_FIRST(footprint)); added++) {
        LIST_REMOVE(use, in_operation);
        uses_add(use, operation, replaces);
    }
    /* The new uses are now at the head of the operation's own list. */
    for (use = LIST_FIRST(&operation->uses); use && added--; use = LIST_NEXT(use, in_operation)) {
        guard(use);
        guards_earn(1);
    }
}

static void renew_guards(void)
{
    const struct operation *operation;
    const struct use *use;
    guards_hold();
    guards_clear(GUARD_READ);
    guards_clear(GUARD_WRITTEN);
    watchpoints_retire();
    TAILQ_FOREACH (operation, &operations, among_all)
        if (races_concern_cpu(operation))
            LIST_FOREACH (use, &operation->uses, in_operation)
                guard(use);
    guards_release();
}

/* The uses of an ended operation stay while older work is still waiting. That work was submitted
 * before the host learnt of the end, so it can still race, and it is checked only when it runs. */
void races_retire(void)
{
    static uint64_t seen_changes, seen_waiting;
    static bool some_linger;
    uint64_t oldest_waiting = operations_oldest_waiting();
    if (seen_changes == state.order.host_changes &&
        (!some_linger || seen_waiting == oldest_waiting))
        return;
    seen_changes = state.order.host_changes;
    seen_waiting = oldest_waiting;
    some_linger = false;

    bool had_guards = false;
    operations_forget_packets();
    for (struct operation *operation = TAILQ_FIRST(&operations), *next; operation;
         operation = next) {
        next = TAILQ_NEXT(operation, among_all);
        if (!order_has_ended(&state.order, operation->work.stamp))
            continue;
        had_guards |= !operation->ended_at;
        operation->ended_at = operation->ended_at ? operation->ended_at : state.order.count;
        some_linger |= operation->ended_at >= oldest_waiting;
        operations_keep(operation);
        while (operation->ended_at < oldest_waiting && !LIST_EMPTY(&operation->uses))
            uses_remove(LIST_FIRST(&operation->uses));
        operations_drop(operation);
    }
    if (had_guards || TAILQ_EMPTY(&operations))
        renew_guards();
}
