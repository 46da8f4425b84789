#include "checker/jobs.h"

#include "checker/copies.h"
#include "checker/guards.h"
#include "checker/map_visits.h"
#include "checker/progress.h"
#include "checker/races.h"
#include "checker/sharing.h"
#include "checker/store.h"
#include "checker/tally.h"
#include "checker/unset.h"
#include "checker/waste.h"

/* How many seconds to wait for a stuck kernel. It depends on where the kernel has used atomics. */
#define PATIENCE_ON_HOST 0.005
#define PATIENCE_ON_DEVICE 0.2
#define PATIENCE_OTHERWISE 10.0

/** What a kernel that has ended leaves behind. */
struct remains {
    struct use_list footprint;
    struct tally tally;
    bool has_failed;
    bool has_signalled; /**< The kernel has set a flag for the host. */
    /** That flag is in a page that is not guarded, so the CPU's wait cannot be seen. */
    bool is_signal_hidden;
};

static LIST_HEAD(, checker_job) running;
static uint64_t begun;

struct checker_job *jobs_begin(const struct checker_dispatch *dispatch)
{
    struct operation *operation = operations_of_packet(dispatch->queue, dispatch->packet);
    if (operation)
        progress_up_to(operation);
    if (operation && operation->party.kind != PARTY_KERNEL) {
        copies_follow_unset(operation);
        operations_drop(operation);
        return NULL;
    }
    struct checker_job *job = store_new(sizeof *job);
    job->dispatch = *dispatch;
    job->number = ++begun;
    job->operation = operation;
    if (operation && dispatch->is_runtimes && !operation->is_graph) {
        operations_drop(operation);
        job->operation = NULL;
    }
    LIST_INSERT_HEAD(&running, job, link);
    return job;
}

/** The slack of the visited block: the bytes after its end that nothing else uses. A registration
 *  usually has none, since the rest of its last page is the program's memory. It does have slack if
 *  the GPU sees it at another address. */
static struct extent slack_of(const struct checker_visit *visit)
{
    const struct block *block = visit->block;
    return (struct extent){block->at.end,
                           visit->shift ? extent_page(block->at.end - 1).end : block->room.end};
}

/* A negative index lands at the far end of the previous block's slack. So an access that is nearer
 * to the next block is blamed on the next block. */
static void check_bounds(struct remains *remains, const struct checker_visit *visit,
                         struct use *use)
{
    struct extent slack = slack_of(visit);
    struct bits_found found = use_bytes_in(use, slack);
    if (!found.count)
        return;
    const struct block *next = blocks_first(extent_of(slack.end, 1));
    uint64_t own = use->block;
    if (next && visit->block->kind != UMX_KIND_SYSTEM &&
        slack.end - found.first < found.first - slack.start)
        use->block = next->at.start;
    if (state.checks & CHECK_BOUNDS && !remains->has_failed)
        tally_add(&remains->tally, MISUSE_OUT_OF_BOUNDS, use, visit->job->operation, NULL, found);
    use->block = own;
}

/* A block in which the kernel made atomic loads is not checked. Workgroups that pass data through
 * flags load values that are not written yet, and discard them. The scans of rocPRIM do that. */
static void check_unset(struct remains *remains, const struct checker_visit *visit,
                        const struct use *use)
{
    struct bits_found found = use_bytes_in(use, visit->block->at);
    if (found.count && unset_cpu_has_touched(visit->page))
        bits_set(visit->set, WHOLE_PAGE);
    else if (visit->block->polled_by != visit->job->number)
        tally_add(&remains->tally, MISUSE_UNSET_READ, use, visit->job->operation, NULL, found);
}

/* A page outside all known blocks can be guarded only if the kernel uses all of it. Then the page
 * contains nothing else. */
static bool can_be_guarded(const struct checker_visit *visit, const struct use *use)
{
    const struct operation *operation = visit->job->operation;
    if (!visit->is_writable)
        return false;
    if (visit->block)
        return extents_meet(blocks_guardable(visit->block), extent_page(visit->page));
    return !use->bytes && !visit->is_device && operation &&
           !blocks_is_near_stack(visit->page, operation->stack);
}

/* Several blocks can share a page of the heap, so look up the block by the first byte used. */
static uint64_t block_of(const struct checker_visit *visit, const struct use *use)
{
    const struct block *block = visit->block;
    if (block && block->kind == UMX_KIND_SYSTEM)
        block = blocks_holding(use_bytes_in(use, extent_page(use->page)).first);
    return block ? block->at.start : 0;
}

static void note_signal(struct remains *remains, const struct checker_job *job,
                        const struct use *use)
{
    if (use->kind != USE_RELEASE && !(use->before && job->has_fenced && !use->is_device))
        return;
    remains->has_signalled = true;
    remains->is_signal_hidden |= !use->can_be_guarded || guards_are_spared(extent_page(use->page));
}

/* An atomic load does not count as polling if the kernel also updates the page. A compare-and-swap
 * loop can start with such a load, and waits for nobody. */
static bool has_coarse_flag(const struct checker_visit *visit)
{
    return visit->is_device && visit->is_remote && visit->is_coarse &&
           !visit->job->dispatch.is_runtimes &&
           (visit->uses[USE_RELEASE] || (visit->uses[USE_ATOMIC_READ] && !visit->uses[USE_ATOMIC]));
}

static void name_uses(const struct checker_visit *visit)
{
    for (enum use_kind kind = 0; kind < USE_KINDS; kind++) {
        struct use *use = visit->uses[kind];
        if (!use)
            continue;
        use->kernel = visit->job->dispatch.is_runtimes ? 0 : visit->job->dispatch.kernel;
        use->block = block_of(visit, use);
    }
}

/* Plain reads of bytes that the kernel also updates atomically are dropped. A compare-and-swap loop
 * starts with a plain load of its word. */
static void close_visit(struct checker_visit *visit, void *context)
{
    struct remains *remains = context;
    if (visit->uses[USE_READ] && visit->uses[USE_ATOMIC])
        use_subtract(visit->uses[USE_READ], visit->uses[USE_ATOMIC]);
    if (state.checks & CHECK_RACES && has_coarse_flag(visit))
        state_report_gap(GAP_COARSE_FLAG);
    if (visit->block)
        visit->block->is_used |= !visit->job->dispatch.is_runtimes;
    name_uses(visit);
    map_visits_close(visit, remains->has_failed ? NULL : &remains->tally);
    for (enum use_kind kind = 0; kind < USE_KINDS; kind++) {
        struct use *use = visit->uses[kind];
        if (!use || !use_tidy(use)) {
            use_free(use);
            continue;
        }
        if (kind == USE_UNSET) {
            if (visit->set)
                check_unset(remains, visit, use);
            use_free(use);
            continue;
        }
        use->is_device = visit->is_device;
        use->can_be_guarded = can_be_guarded(visit, use);
        if (visit->block && !visit->job->dispatch.is_runtimes)
            check_bounds(remains, visit, use);
        note_signal(remains, visit->job, use);
        LIST_INSERT_HEAD(&remains->footprint, use, in_operation);
    }
}

/* The job may have read a flag from a kernel that is still running, whose uses are not known yet.
 * So order the job after such kernels. */
static void follow_running(const struct checker_job *job)
{
    const struct checker_job *other;
    LIST_FOREACH (other, &running, link)
        if (other->operation && (job->has_fenced || job->stuck_since > 0) &&
            (job->polls_host || job->polls_device) && other->has_fenced)
            operations_link(job->operation, other->operation);
}

static void check_races(const struct checker_job *job, struct remains *remains)
{
    struct operation *operation = job->operation;
    operation->has_fenced |= job->has_fenced;
    if (job->is_left_running)
        state.blind_up_to = state.order.count;
    if (remains->has_signalled)
        state.last_signal = MAX(state.last_signal, operation->work.stamp.number);
    if (remains->is_signal_hidden || (remains->has_signalled && !state.calls))
        order_finish(&state.order, &operation->work);
    follow_running(job);
    races_check(operation, &remains->footprint);
}

void jobs_end(struct checker_job *job, bool has_failed)
{
    struct remains remains = {.has_failed = has_failed};
    LIST_REMOVE(job, link);
    visits_close(job, close_visit, &remains);
    tally_report(&remains.tally);
    if (job->operation && job->operation->is_graph)
        waste_forget((struct extent){0, UINT64_MAX});
    if (!job->dispatch.is_runtimes) {
        waste_follow_kernel(job->operation, &remains.footprint);
        sharing_follow_kernel(job->operation, &remains.footprint);
    }
    if (job->operation && state.checks & CHECK_RACES)
        check_races(job, &remains);
    for (struct use *use; (use = LIST_FIRST(&remains.footprint)); use_free(use))
        LIST_REMOVE(use, in_operation);
    if (job->operation && !job->operation->is_graph)
        operations_stop_waiting(job->operation);
    operations_drop(job->operation);
    store_free(job, sizeof *job);
    progress_catch_up();
    state_wake();
}

/* Stops waiting for a stuck kernel. The program could read its flags without being seen, so the
 * kernel counts as ended. */
static void leave_running(struct checker_job *job)
{
    job->is_left_running = true;
    if (state.checks & CHECK_RACES)
        state_report_gap(GAP_WAITING_KERNEL);
    if (!job->operation)
        return;
    job->operation->work.is_gated = true;
    order_finish(&state.order, &job->operation->work);
}

bool jobs_are_worth_waiting_for(void)
{
    struct checker_job *job;
    bool any = false;
    LIST_FOREACH (job, &running, link) {
        double patience = job->polls_host     ? PATIENCE_ON_HOST
                          : job->polls_device ? PATIENCE_ON_DEVICE
                                              : PATIENCE_OTHERWISE;
        if (job->stuck_since <= 0)
            job->stuck_since = umx_seconds();
        else if (!job->is_left_running && umx_seconds() - job->stuck_since > patience)
            leave_running(job);
        any |= !job->is_left_running;
    }
    return any;
}
