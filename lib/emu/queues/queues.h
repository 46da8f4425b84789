/* User-mode queues, each served by a thread of its own. Thread-safe. */
#ifndef UMX_EMU_QUEUES_QUEUES_H
#define UMX_EMU_QUEUES_QUEUES_H

#include "emu/device/events.h"
#include "emu/memory/job.h"
#include "emu/queues/pace.h"
#include "emu/queues/submission.h"

/** What a doorbell holds until it is first rung. */
#define DOORBELL_UNRUNG UINT64_MAX

/** What an engine sees of its queue. */
struct ring {
    unsigned char *base;
    uint64_t bytes;
    _Atomic uint64_t *read_index;
    const _Atomic uint64_t *write_index;
    const _Atomic uint64_t *doorbell;
    struct job job;
    struct submissions submissions;
};

/** A packet processor. */
struct engine {
    /** Whether a packet is there and need wait for nothing. Never blocks, and takes no lock. */
    bool (*ready)(const struct ring *ring);
    /** Runs that packet. @return false if it failed, which halts the queue for good. */
    bool (*run)(struct ring *ring);
    /** Optional. Called by the thread that is about to ring for the packet at @p index. */
    void (*announce)(struct ring *ring, uint64_t index);
};

/** Where the runtime's amd_queue_t keeps the read index. */
enum { AQL_READ_INDEX_OFFSET = 128 };

extern const struct engine aql_engine;
extern const struct engine sdma_engine;

int queues_create(void *request);
int queues_update(void *request);
int queues_destroy(void *request);

bool queues_exist(void);

/** Looks at the sleeping queues now, because one of them may have work. */
void queues_poke(void);

/** The caller is about to ring the doorbell of its live queue @p id with @p index. */
void queues_announce(uint32_t id, uint64_t index);

/** Sleeps until @p test passes, or until no queue is at work that could make it pass, for at
 *  most @p nanoseconds. @return How many of them it used. */
uint64_t queues_sleep_until(const struct signal_test *test, uint64_t nanoseconds);

/** Whether every queue has run all that it can. */
bool queues_are_idle(void);

void queues_after_fork(void);

#endif
