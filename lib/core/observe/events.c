/* One lock covers the sources and their totals. It is taken before any lock of the sink's. */
#include "core/observe/events.h"

#include "base/util.h"
#include "core/observe/counters.h"
#include "core/observe/moves.h"
#include "core/platform/topology.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

/* This is struct kfd_ioctl_smi_events_args. Its own header is not used, since that needs
 * libdrm's. */
struct smi_request {
    uint32_t gpu_id;
    uint32_t descriptor;
};
#define KFD_SMI_EVENTS _IOWR('K', 0x1f, struct smi_request)

struct source {
    int descriptor;
    uint32_t gpu_id;
    const char *root;
    umx_event_sink *sink;
    struct umx_smi_stream stream;
    struct umx_moves moves;
    /* The pages that events have reported, or that are known to be missing from the events. */
    uint64_t pages[UMX_EVENT_TYPES];
    /* The part of the counters that no later event can account for. */
    uint64_t settled[UMX_EVENT_TYPES];

    /* This source's part of the batch of undelivered events. */
    struct batch_part {
        uint64_t pages[UMX_EVENT_TYPES];
        bool has_prefetch[UMX_EVENT_TYPES];
        struct umx_move_budget budgets[UMX_EVENT_TYPES];
    } waiting;

    /* The counters at the start of the latest verification, if they could be read. */
    umx_counters counters;
    bool counted;

    uint32_t latest_drop; /* The value of `drops` after this source's latest drop, or 0. */
};

enum {
    READ_BYTES = 1024,
    EVENTS_IN_A_READ = READ_BYTES / 8, /* Every valid line is longer than 8 bytes. */
    /* The driver raises a counter just after it sends the event. This is how long to wait for
     * that. */
    COUNTER_LAG_US = 50,
};

/* The events that have been read and not yet delivered, in the order in which they happened. */
static struct {
    struct batched {
        struct umx_event event;
        struct source *source;
    } events[4 * EVENTS_IN_A_READ];
    size_t count;
} batch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct source sources[UMX_MAX_GPUS];
static atomic_int source_count;
static atomic_uint drops;
static atomic_bool unverified;

static void deliver(const struct umx_event *event, void *context)
{
    struct source *source = context;
    uint64_t pages = (event->end - event->start) / UMX_PAGE_BYTES;
    source->pages[event->type] += pages;
    if (event->cause == UMX_BY_PREFETCH)
        source->settled[event->type] += pages;
    source->sink(event, NULL);
}

/* Inserts an event into the batch. The events of one GPU keep their order. Those of different GPUs
 * are ordered by their times. */
static void keep(const struct umx_event *event, void *context)
{
    struct source *source = context;
    struct batched *at = &batch.events[batch.count++];
    for (; at > batch.events && at[-1].source != source && at[-1].event.time_ns > event->time_ns;
         at--)
        *at = at[-1];
    *at = (struct batched){*event, source};
    source->waiting.pages[event->type] += (event->end - event->start) / UMX_PAGE_BYTES;
    source->waiting.has_prefetch[event->type] |= event->cause == UMX_BY_PREFETCH;
}

#define EACH_SOURCE(source) \
    for (struct source * (source) = sources; (source) < sources + source_count; (source)++)

/* Adds the waiting events to the batch, while it has room. @return Whether there was any text. */
static bool collect(void)
{
    char text[READ_BYTES];
    ssize_t length;
    bool any = false;
    EACH_SOURCE (source) {
        while (batch.count + EVENTS_IN_A_READ <= UMX_COUNT(batch.events) &&
               (length = read(source->descriptor, text, sizeof text)) > 0) {
            umx_smi_feed(&source->stream, text, (size_t)length, keep, source);
            any = true;
        }
    }
    return any;
}

/* Only prefetches are checked against the counters. The counters are slow to read, and faults come
 * in large numbers. */
static struct umx_move_budget budget_for(const struct source *source, enum umx_event_type type)
{
    uint64_t named = source->pages[type] + source->waiting.pages[type], counted = 0;
    if (!source->waiting.has_prefetch[type] ||
        !umx_counter_add(&counted, source->root, source->gpu_id, type))
        return UMX_NO_BUDGET;
    if (counted < named) {
        usleep(COUNTER_LAG_US);
        counted = 0;
        umx_counter_add(&counted, source->root, source->gpu_id, type);
    }
    return (struct umx_move_budget){.moved = counted - MIN(counted, source->settled[type]),
                                    .unmoved = named - MIN(named, counted)};
}

/* Reads all sources until none has a new event. Then the counters match the batch, and no GPU still
 * has an unread event that is older than an event in the batch. */
static void deliver_batch(void)
{
    do {
        EACH_SOURCE (source)
            for (enum umx_event_type type = 0; type < UMX_EVENT_TYPES; type++)
                source->waiting.budgets[type] = budget_for(source, type);
    } while (collect());

    for (const struct batched *next = batch.events; next < batch.events + batch.count; next++)
        umx_moves_pass(&next->source->moves, &next->event,
                       &next->source->waiting.budgets[next->event.type], deliver, next->source);
    batch.count = 0;
    EACH_SOURCE (source)
        source->waiting = (struct batch_part){0};
}

static void drain(void)
{
    while (collect())
        deliver_batch();
}

static void start_from(struct source *source, const umx_counters *counters)
{
    source->pages[UMX_EVENT_TO_DEVICE] = counters->pages_to_device;
    source->pages[UMX_EVENT_TO_HOST] = counters->pages_to_host;
    memcpy(source->settled, source->pages, sizeof source->settled);
}

/* The driver sends an event before it raises the counter. The counters here were read before the
 * events, so they can exceed the events only if events were dropped. The events can also exceed the
 * counters, since an event names the range that the driver tried to move. That excess could hide a
 * later drop, so it is discarded whenever no pages are moving. */
static void compare_with_counters(struct source *source)
{
    umx_counters before = source->counters, after = UMX_COUNTERS_INIT;
    uint64_t in = source->pages[UMX_EVENT_TO_DEVICE], out = source->pages[UMX_EVENT_TO_HOST];
    if (before.pages_to_device > in || before.pages_to_host > out)
        source->latest_drop = ++drops;
    if (in != before.pages_to_device || out != before.pages_to_host)
        umx_counters_add(&after, source->root, source->gpu_id);
    else
        after = before;
    if (after.pages_to_device == before.pages_to_device &&
        after.pages_to_host == before.pages_to_host)
        start_from(source, &before);
}

static void verify(void)
{
    EACH_SOURCE (source) {
        source->counters = (umx_counters)UMX_COUNTERS_INIT;
        source->counted = umx_counters_add(&source->counters, source->root, source->gpu_id);
    }
    drain();
    EACH_SOURCE (source) {
        if (source->counted)
            compare_with_counters(source);
        else
            unverified = true;
    }
}

static void with_lock(void (*act)(void))
{
    if (source_count == 0)
        return;
    pthread_mutex_lock(&lock);
    act();
    pthread_mutex_unlock(&lock);
}

/** Fills @p waits, which has room for UMX_MAX_GPUS, and returns how many entries it filled. */
static nfds_t list_waits(struct pollfd *waits)
{
    nfds_t count = 0;
    EACH_SOURCE (source)
        waits[count++] = (struct pollfd){.fd = source->descriptor, .events = POLLIN};
    return count;
}

/* Usually nothing is waiting, and one system call then tells that for all GPUs. */
static void drain_if_waiting(void)
{
    struct pollfd waits[UMX_MAX_GPUS];
    if (poll(waits, list_waits(waits), 0) != 0)
        drain();
}

void umx_events_drain(void)
{
    with_lock(drain_if_waiting);
}

void umx_events_verify(void)
{
    with_lock(verify);
}

size_t umx_events_occupied(uint32_t drops_then, struct umx_occupied_gpu *gpus)
{
    size_t count = 0;
    pthread_mutex_lock(&lock);
    EACH_SOURCE (source)
        if (!source->counted || source->counters.pages_to_device != source->counters.pages_to_host)
            gpus[count++] =
                (struct umx_occupied_gpu){source->gpu_id, source->latest_drop > drops_then};
    pthread_mutex_unlock(&lock);
    return count;
}

uint32_t umx_events_drops(void)
{
    return atomic_load_explicit(&drops, memory_order_relaxed);
}

umx_events umx_events_since(uint32_t drops_then)
{
    if (source_count == 0)
        return UMX_EVENTS_UNAVAILABLE;
    if (umx_events_drops() != drops_then)
        return UMX_EVENTS_DROPPED;
    return unverified ? UMX_EVENTS_UNVERIFIED : UMX_EVENTS_COMPLETE;
}

void umx_events_add(int descriptor, const char *root, uint32_t gpu_id, umx_event_sink *sink)
{
    umx_counters so_far = UMX_COUNTERS_INIT;
    bool counted = umx_counters_add(&so_far, root, gpu_id);
    if (!counted)
        unverified = true;
    pthread_mutex_lock(&lock);
    sources[source_count] = (struct source){
        .descriptor = descriptor,
        .gpu_id = gpu_id,
        .root = root,
        .sink = sink,
        /* The counters' path contains this pid. */
        .stream = {.pid = getpid(), .knows_pid = counted},
    };
    start_from(&sources[source_count], &so_far);
    source_count++;
    pthread_mutex_unlock(&lock);
}

static void *listen_forever(void *unused)
{
    struct pollfd waits[UMX_MAX_GPUS];
    nfds_t count = list_waits(waits);
    while (poll(waits, count, -1) >= 0 || errno == EINTR) {
        for (nfds_t i = 0; i < count; i++)
            if (waits[i].revents & (POLLERR | POLLHUP | POLLNVAL))
                return unused;
        with_lock(drain);
    }
    return unused;
}

/* The thread must not receive the program's signals. If it cannot be started, the events are still
 * read in umx_events_drain() and umx_events_verify(). */
static void start_thread(void)
{
    sigset_t all, old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    if (pthread_create(&thread, NULL, listen_forever, NULL) == 0) {
        pthread_setname_np(thread, "umx-events");
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &old, NULL);
}

static void subscribe(int driver, uint32_t gpu_id, umx_event_sink *sink)
{
    struct smi_request request = {.gpu_id = gpu_id};
    if (ioctl(driver, KFD_SMI_EVENTS, &request) != 0)
        return;
    int descriptor = (int)request.descriptor;
    const uint64_t mask = UMX_SMI_MASK;
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    if (write(descriptor, &mask, sizeof mask) == sizeof mask)
        umx_events_add(descriptor, "", gpu_id, sink);
    else
        close(descriptor);
}

void umx_events_start(umx_event_sink *sink)
{
    /* The descriptor stays open: the runtime may not have opened its own yet. */
    int driver = open("/dev/kfd", O_RDWR | O_CLOEXEC);
    if (driver < 0)
        return;
    const struct umx_topology *topology = umx_topology();
    for (int i = 0; i < topology->count; i++)
        if (topology->gpus[i].svm)
            subscribe(driver, topology->gpus[i].gpu_id, sink);
    if (source_count > 0)
        start_thread();
}

void umx_events_before_fork(void)
{
    pthread_mutex_lock(&lock);
}

void umx_events_after_fork(bool child)
{
    while (child && source_count > 0)
        close(sources[--source_count].descriptor);
    pthread_mutex_unlock(&lock);
}
