/* Locking: one mutex guards everything here, and the lanes' own members. A lane starts a packet
 * only under it, so what has_work() says of an idle lane stays true while it is held. */
#include "emu/queues/pace.h"

#include "emu/device/settings.h"
#include "emu/host/threads.h"
#include "emu/memory/checks.h"
#include "emu/memory/fault.h"
#include "emu/memory/memory.h"
#include "emu/queues/prefetches.h"
#include "emu/queues/spins.h"
#include "emu/timing/sharing.h"

#include <pthread.h>
#include <unistd.h>

enum {
    /* The runtime yields or polls a few times for its own ends, and that is no wait for the GPU. */
    YIELDS_IN_A_WAIT = 4,
    POLLS_IN_A_WAIT = 256,
    /* A host that gives no sign for this long may be waiting in a way that cannot be seen. */
    PATIENCE_NS = 50000000,
    PREFETCH_PATIENCE_NS = 2000000000, /* ROCr's thread may be in a host function that waits. */
    BUSY_PATIENCE_NS = 20000000,       /* More CPU time, for one that is only short of a core. */
};

/** Work whose thread waits for the clock. */
struct held {
    struct task task;
    struct lane *lane;
    bool is_awaited; /**< Time passes for it without any goal. */
    bool is_over;
    pthread_cond_t over;
    struct period period;
    struct held *next;
};

/** The thread that last submitted work. */
struct submitter {
    pid_t thread;
    clockid_t clock;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Those who sleep on this all wait for the queues to settle. */
static pthread_cond_t settled = PTHREAD_COND_INITIALIZER;
static atomic_bool overlaps;
static _Atomic uint64_t waits;
static struct prefetches prefetches;
static struct pace {
    struct lane *lanes;
    struct held *held;
    struct held *prefetch; /**< The one of those for which ROCr's thread is held. */
    struct goal *goals;
    unsigned streams;
    unsigned drainers;
    bool host_is_away;
    bool has_news; /**< Something was submitted since the last step. */
    uint64_t last_sign_ns;
    uint64_t cpu_deadline_ns; /**< On the submitter's clock, or 0. */
    struct submitter submitter;
} pace;

static _Thread_local struct {
    struct submitter self; /**< Zero until it has submitted. */
    unsigned yields, polls;
    struct spin spin;
} caller;

/** Whether no queue can add work until the clock moves or the host acts. */
static bool is_settled(void)
{
    if (prefetches_are_due(&prefetches) && !pace.prefetch)
        return false;
    for (const struct lane *lane = pace.lanes; lane; lane = lane->next) {
        if (lane->held)
            continue;
        if (lane->is_running ? !lane->is_stuck && !fault_has_lost_thread() : lane->has_work(lane))
            return false;
    }
    return true;
}

static void release(struct held *held)
{
    struct held **link = &pace.held;
    while (*link != held)
        link = &(*link)->next;
    *link = held->next;
    if (held->lane)
        held->lane->held = NULL;
    if (held == pace.prefetch)
        pace.prefetch = NULL;
    held->period.end = clock_now(&machine()->clock);
    held->is_over = true;
    pthread_cond_signal(&held->over);
}

/** Links the tasks in the lanes' order, so that sums over them always round alike. */
static struct task *held_tasks(void)
{
    struct task *tasks = NULL;
    for (const struct lane *lane = pace.lanes; lane; lane = lane->next) {
        if (lane->held) {
            lane->held->task.next = tasks;
            tasks = &lane->held->task;
        }
    }
    for (struct held *held = pace.held; held; held = held->next) {
        if (!held->lane) {
            held->task.next = tasks;
            tasks = &held->task;
        }
    }
    return tasks;
}

static bool is_any_awaited(void)
{
    for (const struct held *held = pace.held; held; held = held->next)
        if (held->is_awaited)
            return true;
    return false;
}

/** Moves the clock to where some work ends. */
static void step(void)
{
    struct task *tasks = held_tasks();
    if (pace.has_news && !is_any_awaited()) {
        pace.has_news = false;
        waits++;
    }
    for (bool ended = false; !ended;) {
        clock_advance(&machine()->clock, sharing_step(tasks));
        for (struct held *held = pace.held; held; held = held->next) {
            if (sharing_is_done(&held->task)) {
                release(held);
                ended = true;
            }
        }
    }
}

static bool is_time_wanted(void)
{
    for (const struct goal *goal = pace.goals; goal; goal = goal->next)
        if (!events_signal_passes(&goal->test))
            return true;
    return is_any_awaited() || pace.drainers || pace.host_is_away;
}

/** Due after every change. Signals are looked at only once nothing more can lower them. */
static void advance(void)
{
    if (!is_settled())
        return;
    if (!pace.held)
        pace.host_is_away = false;
    else if (is_time_wanted())
        step();
    if (is_settled())
        pthread_cond_broadcast(&settled);
}

static void note_sign_of_life(void)
{
    pace.last_sign_ns = clock_host_ns();
    pace.cpu_deadline_ns = 0;
}

static void await_all_work(void)
{
    pace.drainers++;
    advance();
    while (pace.held || !is_settled())
        pthread_cond_wait(&settled, &lock);
    pace.drainers--;
}

void pace_join(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    pace.streams += lane->kind == LANE_STREAM || lane->kind == LANE_PEER_COPIES;
    if (!overlaps && pace.streams >= (settings()->models_host_clock ? 1 : 2)) {
        await_all_work();
        overlaps = true;
    }
    lane->next = pace.lanes;
    pace.lanes = lane;
    pthread_mutex_unlock(&lock);
}

void pace_leave(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    struct lane **link = &pace.lanes;
    while (*link != lane)
        link = &(*link)->next;
    *link = lane->next;
    lane->has_left = true;
    if (lane->held)
        release(lane->held);
    advance();
    pthread_mutex_unlock(&lock);
}

void pace_begin_packet(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    lane->is_running = true;
    pthread_mutex_unlock(&lock);
}

void pace_end_packet(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    lane->is_running = lane->is_stuck = false;
    advance();
    pthread_mutex_unlock(&lock);
}

void pace_note_stuck(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    lane->is_stuck = true;
    advance();
    pthread_mutex_unlock(&lock);
}

void pace_note_unstuck(struct lane *lane)
{
    pthread_mutex_lock(&lock);
    lane->is_stuck = false;
    pthread_mutex_unlock(&lock);
}

static void hold(struct held *held)
{
    held->next = pace.held;
    pace.held = held;
    if (held->lane) {
        held->lane->held = held;
        held->lane->is_stuck = false;
    } else if (!pace_is_submitter() && !pace.prefetch && prefetches_are_due(&prefetches)) {
        pace.prefetch = held;
        held->is_awaited = false;
    }
    note_sign_of_life();
    advance();
    while (!held->is_over)
        pthread_cond_wait(&held->over, &lock);
}

struct period pace_spend(struct lane *lane, struct cost cost)
{
    if (!overlaps || !clock_ticks(cost.seconds))
        return clock_spend(&machine()->clock, cost);
    bool has_priority = lane && lane->kind == LANE_STREAM;
    struct held held = {
        .task = sharing_task(cost, has_priority ? lane->priority : SHARING_NO_PRIORITY),
        .lane = lane,
        .over = PTHREAD_COND_INITIALIZER,
        .is_awaited = !lane || lane->kind == LANE_RUNTIME,
    };
    machine()->clock.unpriced += cost.unpriced;
    pthread_mutex_lock(&lock);
    held.period.start = held.period.end = clock_now(&machine()->clock);
    if (!lane || !lane->has_left)
        hold(&held);
    pthread_mutex_unlock(&lock);
    return held.period;
}

void pace_pay_for_returns(void)
{
    GPUS_FOREACH (gpu)
        pace_spend(NULL, memory_charge_returns(gpu, memory_returned(gpu)));
}

/** The runtime chooses a copy engine by which are idle, so the queues must have come to rest. */
static bool is_wait_over(const struct goal *goal)
{
    return is_settled() && (!pace.held || events_signal_passes(&goal->test));
}

void pace_begin_wait(struct goal *goal)
{
    caller.yields = caller.polls = 0;
    pthread_mutex_lock(&lock);
    goal->next = pace.goals;
    pace.goals = goal;
    note_sign_of_life();
    advance();
    while (overlaps && !is_wait_over(goal))
        pthread_cond_wait(&settled, &lock);
    pthread_mutex_unlock(&lock);
}

void pace_end_wait(struct goal *goal)
{
    pthread_mutex_lock(&lock);
    struct goal **link = &pace.goals;
    while (*link != goal)
        link = &(*link)->next;
    *link = goal->next;
    note_sign_of_life();
    pthread_mutex_unlock(&lock);
}

void pace_drain(void)
{
    if (!overlaps)
        return;
    pthread_mutex_lock(&lock);
    await_all_work();
    pthread_mutex_unlock(&lock);
}

bool pace_settle(void)
{
    pthread_mutex_lock(&lock);
    while (!is_settled())
        pthread_cond_wait(&settled, &lock);
    bool is_held = pace.held;
    pthread_mutex_unlock(&lock);
    return is_held;
}

void pace_note_submission(void)
{
    caller.yields = caller.polls = 0;
    caller.spin = (struct spin){0};
    if (!caller.self.thread) {
        caller.self.thread = gettid();
        pthread_getcpuclockid(pthread_self(), &caller.self.clock);
    }
    pthread_mutex_lock(&lock);
    pace.submitter = caller.self;
    prefetches_are_due(&prefetches);
    pace.has_news = true;
    pace.host_is_away = false;
    note_sign_of_life();
    pthread_mutex_unlock(&lock);
}

/** ROCr takes prefetches in the order in which they fall due, so earlier work goes first. */
void pace_note_prefetch(const uint64_t *dependencies, size_t count, uint64_t completion)
{
    pace_note_submission();
    pthread_mutex_lock(&lock);
    while (overlaps && !is_settled())
        pthread_cond_wait(&settled, &lock);
    note_sign_of_life();
    prefetches_add(&prefetches, dependencies, count, completion);
    pthread_mutex_unlock(&lock);
}

bool pace_is_submitter(void)
{
    return caller.self.thread;
}

/** A thread that spins while the queues are at work gives them its core for a while. */
static void nap_if_spinning(void)
{
    uint64_t nap_ns = pace_is_submitter() ? spin_note(&caller.spin, clock_host_ns()) : 0;
    if (!nap_ns)
        return;
    pthread_mutex_lock(&lock);
    bool is_busy = !is_settled();
    pthread_mutex_unlock(&lock);
    if (is_busy)
        usleep((useconds_t)(nap_ns / 1000));
    spin_resume(&caller.spin, clock_host_ns());
}

/** Such a wait names no signal. So the clock takes one step, and the runtime's event threads and
 *  then the caller have their chance to see whether that was enough. */
static void step_for_unseen_wait(void)
{
    if (!overlaps || !pace_is_submitter())
        return;
    pthread_mutex_lock(&lock);
    if (!pace.held || !is_settled() || !(pace.prefetch || events_are_handled())) {
        caller.yields = 0;
    } else if (++caller.yields == YIELDS_IN_A_WAIT) {
        caller.yields = caller.polls = 0;
        step();
        pthread_cond_broadcast(&settled);
    }
    pthread_mutex_unlock(&lock);
}

void pace_note_yield(void)
{
    nap_if_spinning();
    step_for_unseen_wait();
}

void pace_note_poll(void)
{
    nap_if_spinning();
    if (++caller.polls > POLLS_IN_A_WAIT)
        step_for_unseen_wait();
}

static bool has_host_gone_away(void)
{
    if (clock_host_ns() - pace.last_sign_ns < PATIENCE_NS || checks_want_time_to_wait())
        return false;
    if (!thread_is_busy(pace.submitter.thread))
        return true;
    uint64_t cpu_ns = thread_cpu_ns(pace.submitter.clock);
    if (!pace.cpu_deadline_ns)
        pace.cpu_deadline_ns = cpu_ns + BUSY_PATIENCE_NS;
    return cpu_ns >= pace.cpu_deadline_ns;
}

void pace_watch(void)
{
    pthread_mutex_lock(&lock);
    if (prefetches_are_due(&prefetches) && !pace.prefetch &&
        clock_host_ns() - pace.last_sign_ns > PREFETCH_PATIENCE_NS)
        prefetches.count = 0;
    if (pace.held && !pace.host_is_away && is_settled())
        pace.host_is_away = has_host_gone_away();
    advance();
    pthread_mutex_unlock(&lock);
}

uint64_t pace_waits(void)
{
    return waits;
}

void pace_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&settled, NULL);
    overlaps = false;
    prefetches.count = 0;
    pace = (struct pace){0};
    caller.self = (struct submitter){0};
}
