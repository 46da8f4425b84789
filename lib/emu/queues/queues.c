/* A doorbell is a plain store and wakes nobody. So a queue's thread sleeps after its last packet,
 * until a thread that is about to wait pokes it. Besides, one watcher polls for all sleepers, ever
 * more rarely while nothing happens. No thread spins, since there may be more queues than cores.
 *
 * Locking: one mutex guards the table and each queue's sleep. Packets run without it. */
#include "emu/queues/queues.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/host/report.h"
#include "emu/memory/fault.h"
#include "emu/memory/lock.h"
#include "emu/queues/turns.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

enum {
    MOST_QUEUES = KFD_PAGE_BYTES / sizeof(uint64_t), /* Their doorbells fill one page. */
    SHORTEST_POLL_NS = 100000,
    LONGEST_POLL_NS = 4000000,
    IDLE_PER_POLL = 16, /* A packet waits for at most this fraction of the idle time before it. */
    STACK_BYTES = 8 << 20,
    LEAST_STREAM_BYTES = 64 << 10, /* HIP's rings are larger, and ROCr's own are smaller. */
};

#define TIMER_SLACK_NS 1000UL

struct queue {
    struct lane lane;
    const struct engine *engine; /**< NULL in a free slot. */
    struct ring ring;
    pthread_t thread;
    pthread_cond_t wake;
    bool asleep;
    atomic_bool paused;
    atomic_bool halted;
    atomic_bool stopping;
};

/** A thread of the program's that sleeps on @c progress. */
struct sleeper {
    const struct signal_test *test;
    struct sleeper *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t activity = PTHREAD_COND_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct queue queues[MOST_QUEUES];
static size_t queue_count;
static struct queue *unused = queues; /**< No slot from here on has ever been taken. */
static _Atomic uint64_t *doorbells;   /**< Set when the watcher starts. */
static uint64_t last_active_ns, next_poll_ns;
static struct sleeper *sleepers;

static bool has_work(const struct queue *queue)
{
    return !queue->paused && queue->engine->ready(&queue->ring);
}

static bool lane_has_work(const struct lane *lane)
{
    const struct queue *queue = (const struct queue *)lane;
    return !queue->halted && has_work(queue);
}

static void wake_ready_queues(void)
{
    for (struct queue *queue = queues; queue < unused; queue++) {
        if (queue->asleep && has_work(queue)) {
            queue->asleep = false;
            pthread_cond_signal(&queue->wake);
        }
    }
}

void queues_poke(void)
{
    pthread_mutex_lock(&lock);
    wake_ready_queues();
    pthread_mutex_unlock(&lock);
}

/** The time after @p nanoseconds, but no later than after the longest poll. */
static struct timespec from_now(uint64_t nanoseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_nsec += nanoseconds < LONGEST_POLL_NS ? (long)nanoseconds : LONGEST_POLL_NS;
    until.tv_sec += until.tv_nsec / 1000000000;
    until.tv_nsec %= 1000000000;
    return until;
}

static void pause_on(pthread_cond_t *condition, uint64_t nanoseconds)
{
    struct timespec until = from_now(nanoseconds);
    pthread_cond_clockwait(condition, &lock, CLOCK_MONOTONIC, &until);
}

static bool any_at_work(void)
{
    wake_ready_queues();
    for (const struct queue *queue = queues; queue < unused; queue++)
        if (queue->engine && !queue->asleep && !queue->halted)
            return true;
    return false;
}

bool queues_are_idle(void)
{
    pthread_mutex_lock(&lock);
    bool idle = !any_at_work();
    pthread_mutex_unlock(&lock);
    return idle;
}

uint64_t queues_sleep_until(const struct signal_test *test, uint64_t nanoseconds)
{
    uint64_t start = clock_host_ns(), slept = 0;
    pthread_mutex_lock(&lock);
    struct sleeper self = {test, sleepers}, **link = &sleepers;
    sleepers = &self;
    while (slept < nanoseconds && !events_signal_passes(test) && any_at_work()) {
        pause_on(&progress, nanoseconds - slept);
        slept = clock_host_ns() - start;
    }
    while (*link != &self)
        link = &(*link)->next;
    *link = self.next;
    pthread_mutex_unlock(&lock);
    return slept < nanoseconds ? slept : nanoseconds;
}

static void *watch(void *nothing)
{
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    pthread_mutex_lock(&lock);
    for (;;) {
        wake_ready_queues();
        pace_watch();
        uint64_t now = clock_host_ns();
        uint64_t pause = (now - last_active_ns) / IDLE_PER_POLL + SHORTEST_POLL_NS;
        next_poll_ns = now + pause;
        pause_on(&activity, pause);
    }
    return nothing;
}

static void wait_for_work(struct queue *queue)
{
    pthread_mutex_lock(&lock);
    queue->asleep = !queue->stopping && !has_work(queue);
    last_active_ns = clock_host_ns();
    if (next_poll_ns > last_active_ns + SHORTEST_POLL_NS * UINT64_C(2))
        pthread_cond_signal(&activity);
    if (sleepers && !any_at_work())
        pthread_cond_broadcast(&progress);
    while (queue->asleep)
        pthread_cond_wait(&queue->wake, &lock);
    pthread_mutex_unlock(&lock);
}

/** Wakes those for whom the packet that has just run was the one to wait for. */
static void pass_on_progress(const struct queue *queue)
{
    pthread_mutex_lock(&lock);
    wake_ready_queues();
    bool is_wanted = queue->halted;
    for (const struct sleeper *sleeper = sleepers; sleeper; sleeper = sleeper->next)
        is_wanted |= events_signal_passes(sleeper->test);
    pthread_mutex_unlock(&lock);
    if (is_wanted)
        pthread_cond_broadcast(&progress);
}

static void *serve(void *argument)
{
    struct queue *queue = argument;
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    while (!queue->stopping && !queue->halted) {
        if (!has_work(queue)) {
            wait_for_work(queue);
            continue;
        }
        pace_begin_packet(&queue->lane);
        queue->halted = !queue->engine->run(&queue->ring);
        pace_end_packet(&queue->lane);
        pass_on_progress(queue);
    }
    return NULL;
}

/** Starts a thread that takes none of the program's signals. */
static int start_thread(pthread_t *thread, const char *name, void *(*body)(void *), void *argument)
{
    sigset_t all, before;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    if (!error)
        pthread_setname_np(*thread, name);
    return error;
}

static void start_watcher(void)
{
    pthread_t watcher;
    doorbells = device_map(DEVICE_KFD, DEVICE_DOORBELLS, KFD_PAGE_BYTES);
    int error = doorbells ? start_thread(&watcher, "umx-emu-watch", watch, NULL) : errno;
    if (error)
        report_stop("cannot watch the doorbells: %s", strerror(error));
}

static const struct engine *engine_for(uint32_t type)
{
    return type == KFD_QUEUE_AQL ? &aql_engine : &sdma_engine;
}

static enum lane_kind lane_kind_for(const struct kfd_create_queue *create)
{
    if (create->type != KFD_QUEUE_AQL)
        return create->type == KFD_QUEUE_SDMA_XGMI ? LANE_PEER_COPIES : LANE_COPIES;
    return create->ring_bytes >= LEAST_STREAM_BYTES ? LANE_STREAM : LANE_RUNTIME;
}

static int add_queue(struct gpu *gpu, struct kfd_create_queue *create)
{
    uint32_t id = 0;
    while (id < MOST_QUEUES && queues[id].engine)
        id++;
    if (id == MOST_QUEUES)
        return ENOMEM;

    struct queue *queue = &queues[id];
    if (queue == unused)
        unused++;
    *queue = (struct queue){
        .lane = {.kind = lane_kind_for(create),
                 .priority = (int)create->priority,
                 .has_work = lane_has_work},
        .engine = engine_for(create->type),
        .ring.base = (unsigned char *)create->ring,
        .ring.bytes = create->ring_bytes,
        .ring.read_index = (_Atomic uint64_t *)create->read_index,
        .ring.write_index = (_Atomic uint64_t *)create->write_index,
        .ring.doorbell = &doorbells[id],
        .ring.submissions.gpu = gpu,
        .ring.job = {.gpu = gpu, .lane = &queue->lane, .cancelled = &queue->stopping},
        .wake = PTHREAD_COND_INITIALIZER,
    };
    doorbells[id] = DOORBELL_UNRUNG;
    if (start_thread(&queue->thread, "umx-emu-queue", serve, queue) != 0) {
        queue->engine = NULL;
        return ENOMEM;
    }
    queue_count++;
    create->id = id;
    create->doorbell_offset = DEVICE_DOORBELLS + id * sizeof *doorbells;
    return 0;
}

int queues_create(void *request)
{
    struct kfd_create_queue *create = request;
    struct gpu *gpu = machine_gpu_with_id(create->gpu_id);
    if (!gpu || !create->ring || !create->ring_bytes || !create->read_index || !create->write_index)
        return EINVAL;
    pthread_mutex_lock(&lock);
    if (!doorbells)
        start_watcher();
    if (!queue_count)
        clock_start(&machine()->clock);
    int error = add_queue(gpu, create);
    pthread_mutex_unlock(&lock);
    if (!error)
        pace_join(&queues[create->id].lane);
    return error;
}

static struct queue *find(uint32_t id)
{
    return id < MOST_QUEUES && queues[id].engine && !queues[id].stopping ? &queues[id] : NULL;
}

void queues_announce(uint32_t id, uint64_t index)
{
    struct queue *queue = find(id);
    if (queue && queue->engine->announce)
        queue->engine->announce(&queue->ring, index);
}

int queues_update(void *request)
{
    const struct kfd_update_queue *update = request;
    pthread_mutex_lock(&lock);
    struct queue *queue = find(update->id);
    if (queue) {
        queue->paused = update->percentage == 0;
        queue->lane.priority = (int)update->priority;
    }
    pthread_mutex_unlock(&lock);
    return queue ? 0 : EINVAL;
}

/** @return false if the thread cannot be waited for, so that its slot has to stay taken. */
static bool join(pthread_t thread)
{
    while (!fault_has_lost_thread()) {
        struct timespec until = from_now(LONGEST_POLL_NS);
        if (pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &until) != ETIMEDOUT)
            return true;
    }
    return false;
}

int queues_destroy(void *request)
{
    pthread_mutex_lock(&lock);
    struct queue *queue = find(*(uint32_t *)request);
    if (queue) {
        queue->stopping = true;
        queue->asleep = false;
        pthread_cond_signal(&queue->wake);
    }
    pthread_mutex_unlock(&lock);
    if (!queue)
        return EINVAL;

    memory_invalidate();
    pace_leave(&queue->lane);
    if (!join(queue->thread))
        return 0;
    pthread_mutex_lock(&lock);
    queue->engine = NULL;
    queue_count--;
    pthread_mutex_unlock(&lock);
    return 0;
}

bool queues_exist(void)
{
    pthread_mutex_lock(&lock);
    bool any = queue_count > 0;
    pthread_mutex_unlock(&lock);
    return any;
}

void queues_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&activity, NULL);
    pthread_cond_init(&progress, NULL);
    for (struct queue *queue = queues; queue < unused; queue++) {
        queue->engine = NULL;
        queue->asleep = false;
    }
    queue_count = 0;
    sleepers = NULL;
    doorbells = NULL;
    pace_after_fork();
    turns_after_fork();
}
