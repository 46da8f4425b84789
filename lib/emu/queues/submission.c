#include "emu/queues/submission.h"

#include "emu/host/threads.h"
#include "emu/memory/memory.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum {
    /* For a submitter that gives no sign. Interrupts and a hypervisor can add to a thread's CPU
     * time while it stands still, so this is far more than the runtime needs. */
    HEAD_START_NS = 5000000,
    NAP_US = 20,
};

/** The barrier that this thread submitted last, until it has moved on. */
static _Thread_local struct {
    struct submission_note *note;
    uint64_t index;
} latest;

static _Thread_local bool is_event_unpaid;

void submission_begin_event(void)
{
    is_event_unpaid = true;
}

void submission_end_event(void)
{
    is_event_unpaid = false;
}

static _Atomic uint64_t *event_word(struct submissions *submissions, uint64_t index)
{
    return &submissions->events[index % SUBMISSION_MOST_PACKETS / 64];
}

static uint64_t event_bit(uint64_t index)
{
    return UINT64_C(1) << index % 64;
}

bool submission_take_event(struct submissions *submissions, uint64_t index)
{
    return atomic_fetch_and(event_word(submissions, index), ~event_bit(index)) & event_bit(index);
}

static void write_note(struct gpu *gpu, struct submission_note *note, uint64_t index)
{
    clockid_t clock;
    pthread_getcpuclockid(pthread_self(), &clock);
    note->index_plus_one = note->left_plus_one = 0;
    struct claim claim = memory_claim_returned(gpu, is_event_unpaid);
    note->returned = claim.returned;
    note->put_off_at = claim.put_off_at;
    note->thread = gettid();
    note->clock = clock;
    note->cpu_ns = thread_cpu_ns(clock);
    note->index_plus_one = index + 1;
    latest.note = note;
    latest.index = index;
}

void submission_move_on(void)
{
    if (latest.note)
        latest.note->left_plus_one = latest.index + 1;
    latest.note = NULL;
}

void submission_announce(struct submissions *submissions, uint64_t index, bool is_barrier)
{
    submission_move_on();
    if (is_barrier)
        write_note(submissions->gpu, &submissions->notes[index % SUBMISSION_NOTES], index);
    if (is_barrier && is_event_unpaid) {
        *event_word(submissions, index) |= event_bit(index);
        is_event_unpaid = false;
    }
    uint64_t seen = submissions->announced;
    while (seen <= index &&
           !atomic_compare_exchange_weak(&submissions->announced, &seen, index + 1))
        continue;
}

uint64_t submission_await(const struct submissions *submissions, uint64_t index)
{
    const struct submission_note *note = &submissions->notes[index % SUBMISSION_NOTES];
    bool noted = note->index_plus_one == index + 1;
    struct claim claim = {note->returned, note->put_off_at};
    uint64_t until = note->cpu_ns + HEAD_START_NS;
    clockid_t clock = note->clock;
    pid_t thread = note->thread;
    if (!noted || note->index_plus_one != index + 1)
        return memory_returned(submissions->gpu);
    while (note->left_plus_one <= index && thread_cpu_ns(clock) < until && thread_is_busy(thread))
        usleep(NAP_US);
    return memory_settle_claim(submissions->gpu, claim);
}
