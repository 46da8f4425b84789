/* Locking: one mutex guards the table, and is held for no other call. Each of ROCr's event threads
 * sleeps on a condition of its own, and all other waiters share one. An event wakes only the
 * conditions of its own waiters. */
#include "emu/device/events.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

struct event {
    bool exists;
    bool auto_reset;
    bool signalled;
    uint32_t type;
    unsigned waiters;
    unsigned conditions; /**< A bit for each one on which they may sleep. */
    uint64_t age;        /**< From 1, raised at each signal. */
    uint64_t signal_at;  /**< The value of signals_sent at the latest one. */
    pthread_t told;      /**< The last thread that a wait has told of its age, */
    uint64_t told_age;   /**< and that age. */
};

/** The start of the runtime's amd_signal_t. */
struct hsa_signal {
    int64_t kind;
    _Atomic int64_t value;
    _Atomic uint64_t *mailbox;
    uint32_t event, reserved;
    uint64_t start, end;
};

/* If another thread already waits on a signal, ROCr's event thread spins and never asks the driver
 * for events. This happens in a program that polls hipStreamQuery. Without a time limit, such a
 * program would run for ever after a fault. */
enum { FAULT_PATIENCE_MS = 5000 };
enum { NAP_MS = 1 };

/* ROCr's event threads, which are those that wait for several events at once. */
enum { MOST_LISTENERS = 4, CONDITIONS = MOST_LISTENERS + 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed[CONDITIONS] = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                             PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                             PTHREAD_COND_INITIALIZER};
static struct event events[KFD_EVENT_LIMIT];
static uint32_t ids_used;
static uint64_t signals_sent;
static struct kfd_memory_exception exception;
static atomic_bool exception_collected;

static struct event *find(uint32_t id)
{
    return id < KFD_EVENT_LIMIT && events[id].exists ? &events[id] : NULL;
}

int events_create(void *request)
{
    struct kfd_create_event *create = request;
    uint32_t id = 1;
    pthread_mutex_lock(&lock);
    while (id < KFD_EVENT_LIMIT && (events[id].exists || events[id].waiters))
        id++;
    if (id < KFD_EVENT_LIMIT) {
        events[id] = (struct event){
            .exists = true, .auto_reset = create->auto_reset, .type = create->type, .age = 1};
        ids_used = id < ids_used ? ids_used : id + 1;
        create->id = create->slot = create->trigger_data = id;
        create->page_offset = create->type == KFD_EVENT_SIGNAL ? DEVICE_EVENT_PAGE : 0;
    }
    pthread_mutex_unlock(&lock);
    return id < KFD_EVENT_LIMIT ? 0 : ENOSPC;
}

static void set(struct event *event)
{
    event->signalled = !event->auto_reset || !event->waiters;
    event->age++;
    event->signal_at = ++signals_sent;
}

static void set_if_signal(struct event *event)
{
    if (event->type == KFD_EVENT_SIGNAL)
        set(event);
}

static void reset(struct event *event)
{
    event->signalled = false;
}

static void destroy(struct event *event)
{
    event->exists = false;
}

static void wake(unsigned conditions)
{
    for (unsigned i = 0; i < CONDITIONS; i++)
        if (conditions >> i & 1)
            pthread_cond_broadcast(&changed[i]);
}

static int change(uint32_t id, void (*action)(struct event *event))
{
    pthread_mutex_lock(&lock);
    struct event *event = find(id);
    unsigned conditions = event ? event->conditions : 0;
    if (event)
        action(event);
    pthread_mutex_unlock(&lock);
    wake(conditions);
    return event ? 0 : EINVAL;
}

int events_destroy(void *request)
{
    return change(*(uint32_t *)request, destroy);
}

int events_set(void *request)
{
    return change(*(uint32_t *)request, set);
}

int events_reset(void *request)
{
    return change(*(uint32_t *)request, reset);
}

void events_signal(uint32_t id)
{
    change(id, set_if_signal);
}

void events_signal_from_wave(void *unused, uint32_t id)
{
    enum { IDS = 256 };
    (void)unused;
    for (id %= IDS; id < KFD_EVENT_LIMIT; id += IDS)
        change(id, set_if_signal);
}

bool events_signal_fault(uint32_t gpu_id, uint64_t address, bool read_only)
{
    bool heard = false;
    pthread_mutex_lock(&lock);
    exception = (struct kfd_memory_exception){
        .not_present = !read_only, .read_only = read_only, .address = address, .gpu_id = gpu_id};
    for (struct event *event = events; event < events + ids_used; event++) {
        if (event->exists && event->type == KFD_EVENT_MEMORY) {
            set(event);
            heard = true;
        }
    }
    pthread_mutex_unlock(&lock);
    wake(~0u);
    for (int ms = 0; heard && !exception_collected && ms < FAULT_PATIENCE_MS; ms++)
        usleep(1000);
    return exception_collected;
}

/** One call of WAIT_EVENTS. */
struct waiter {
    struct kfd_event_data *entries;
    uint32_t count;
    uint32_t needed;
    uint64_t since; /**< The value of signals_sent when it began. */
    pthread_t thread;
    bool wants_news; /**< An age that this thread has been told of does not end the wait. */
};

static const struct waiter *listeners[MOST_LISTENERS]; /* NULL while that thread is not waiting. */
static size_t listener_count;
static _Thread_local const struct waiter **own_listener;

static bool has_fired(const struct waiter *waiter, const struct kfd_event_data *entry)
{
    const struct event *event = &events[entry->id];
    bool aged = event->type == KFD_EVENT_SIGNAL && entry->last_age && entry->last_age != event->age;
    bool is_known = event->told_age == event->age && pthread_equal(event->told, waiter->thread);
    return event->signalled || event->signal_at > waiter->since ||
           (aged && !(waiter->wants_news && is_known));
}

static uint32_t outcome(const struct waiter *waiter)
{
    uint32_t fired = 0;
    for (uint32_t i = 0; i < waiter->count; i++) {
        if (!find(waiter->entries[i].id))
            return KFD_WAIT_FAILED;
        fired += has_fired(waiter, &waiter->entries[i]);
    }
    return fired >= waiter->needed ? KFD_WAIT_COMPLETE : KFD_WAIT_TIMEOUT;
}

static void collect(const struct waiter *waiter, struct kfd_event_data *entry)
{
    struct event *event = &events[entry->id];
    if (!has_fired(waiter, entry))
        return;
    if (event->type == KFD_EVENT_MEMORY) {
        entry->exception = exception;
        exception_collected = true;
    } else if (event->type == KFD_EVENT_SIGNAL && entry->last_age) {
        entry->last_age = event->told_age = event->age;
        event->told = waiter->thread;
    }
    if (event->auto_reset)
        event->signalled = false;
}

static uint32_t sleep_on(const struct waiter *waiter, uint32_t timeout_ms)
{
    struct timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    long nanoseconds = deadline.tv_nsec + timeout_ms % 1000 * 1000000L;
    deadline.tv_sec += timeout_ms / 1000 + nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;

    size_t own = own_listener ? (size_t)(own_listener - listeners) : MOST_LISTENERS;
    for (uint32_t i = 0; i < waiter->count; i++) {
        events[waiter->entries[i].id].waiters++;
        events[waiter->entries[i].id].conditions |= 1u << own;
    }
    int error = 0;
    while (error != ETIMEDOUT && outcome(waiter) == KFD_WAIT_TIMEOUT)
        error = pthread_cond_clockwait(&changed[own], &lock, CLOCK_MONOTONIC, &deadline);
    for (uint32_t i = 0; i < waiter->count; i++)
        if (--events[waiter->entries[i].id].waiters == 0)
            events[waiter->entries[i].id].conditions = 0;
    return outcome(waiter);
}

/** ROCm 7's event thread forgets the ages that it is told. So each of its waits ends at once, and
 * it spins for as long as a kernel runs, on a core that the interpreter needs. Such a wait has the
 *  driver's result here too, but gets it only after a nap, or when something new happens. */
static uint32_t nap_without_news(struct waiter *waiter)
{
    waiter->wants_news = true;
    sleep_on(waiter, NAP_MS);
    waiter->wants_news = false;
    return outcome(waiter);
}

int events_wait(void *request)
{
    struct kfd_wait_events *wait = request;
    pthread_mutex_lock(&lock);
    struct waiter waiter = {
        .entries = (struct kfd_event_data *)wait->array,
        .count = wait->count,
        .needed = wait->wait_for_all ? wait->count : 1,
        .since = signals_sent,
        .thread = pthread_self(),
    };
    wait->result = outcome(&waiter);
    if (!own_listener && waiter.count > 1 && listener_count < MOST_LISTENERS)
        own_listener = &listeners[listener_count++];
    if (own_listener)
        *own_listener = &waiter;
    if (wait->result == KFD_WAIT_TIMEOUT && wait->timeout_ms)
        wait->result = sleep_on(&waiter, wait->timeout_ms);
    else if (wait->result == KFD_WAIT_COMPLETE && wait->timeout_ms)
        wait->result = nap_without_news(&waiter);
    if (own_listener)
        *own_listener = NULL;
    for (uint32_t i = 0; wait->result == KFD_WAIT_COMPLETE && i < waiter.count; i++)
        collect(&waiter, &waiter.entries[i]);
    pthread_mutex_unlock(&lock);
    return wait->result == KFD_WAIT_FAILED ? EINVAL : 0;
}

bool events_are_handled(void)
{
    bool handled = true;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < listener_count; i++)
        if (&listeners[i] != own_listener)
            handled &= listeners[i] && outcome(listeners[i]) == KFD_WAIT_TIMEOUT;
    pthread_mutex_unlock(&lock);
    return handled;
}

int64_t events_signal_value(uint64_t signal)
{
    return ((struct hsa_signal *)signal)->value;
}

struct signal_test events_test_for_change(uint64_t address, uint64_t value)
{
    enum { UNEQUAL = 1 };
    return (struct signal_test){address - offsetof(struct hsa_signal, value), (int64_t)value,
                                ~INT64_C(0), UNEQUAL};
}

bool events_signal_passes(const struct signal_test *test)
{
    if (!test->signal)
        return true;
    int64_t value = events_signal_value(test->signal) & test->mask;
    const bool by_condition[] = {value == test->value, value != test->value, (value < test->value),
                                 value >= test->value};
    return by_condition[test->condition % 4];
}

static void interrupt(_Atomic uint64_t *mailbox, uint32_t event)
{
    if (mailbox) {
        *mailbox = event;
        events_signal(event);
    }
}

void events_store_signal(uint64_t signal, int64_t value)
{
    struct hsa_signal *target = (struct hsa_signal *)signal;
    target->value = value;
    interrupt(target->mailbox, target->event);
}

void events_complete_signal(uint64_t signal, struct period period)
{
    struct hsa_signal *target = (struct hsa_signal *)signal;
    /* Once its value has dropped, the runtime may reuse the signal. */
    _Atomic uint64_t *mailbox = target->mailbox;
    uint32_t event = target->event;
    target->start = period.start;
    target->end = period.end;
    target->value--;
    interrupt(mailbox, event);
}

void events_after_fork(void)
{
    pthread_mutex_init(&lock, NULL);
    for (size_t i = 0; i < CONDITIONS; i++)
        pthread_cond_init(&changed[i], NULL);
    memset(events, 0, ids_used * sizeof *events);
    ids_used = 0;
    listener_count = 0;
    own_listener = NULL;
}
