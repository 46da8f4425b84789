/* What was true when a barrier was submitted. That includes whether it belongs to an event.
 * Event times also need this record in order to repeat, for two reasons.
 *
 * A queue's thread may come to a barrier late. CPU touches that followed hipEventRecord must not
 * then count before that event, so the submitter looks for touches itself.
 *
 * It may also come early. ROCm 5 finishes its record of an event just after ringing the doorbell,
 * and stamps it with the host's clock if the barrier completes first.
 *
 * Locking: none. A note's index is cleared while it is written, and checked after it is read. */
#ifndef UMX_EMU_QUEUES_SUBMISSION_H
#define UMX_EMU_QUEUES_SUBMISSION_H

#include "emu/device/machine.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum { SUBMISSION_NOTES = 256 };

/** The most packets that ROCr lets a queue hold. */
enum { SUBMISSION_MOST_PACKETS = 1 << 17 };

/** One queue's; empty when only @c gpu is set. */
struct submissions {
    struct gpu *gpu;
    _Atomic uint64_t announced; /**< One past the highest packet index, or 0 if none came. */
    struct submission_note {
        _Atomic uint64_t index_plus_one;
        _Atomic uint64_t left_plus_one;        /**< The same, once the submitter has moved on. */
        _Atomic uint64_t returned, put_off_at; /**< Its claim. */
        _Atomic uint64_t cpu_ns;
        _Atomic clockid_t clock;
        _Atomic pid_t thread;
    } notes[SUBMISSION_NOTES];
    /** One bit for each place in the ring, set if the packet there belongs to an event. */
    _Atomic uint64_t events[SUBMISSION_MOST_PACKETS / 64];
};

/** In the submitting thread, just before it rings for the packet at @p index. */
void submission_announce(struct submissions *submissions, uint64_t index, bool is_barrier);

/** The calling thread enters and leaves hipEventRecord. The first barrier that it submits in
 *  between pays for the event. Any others are waits for other streams. */
void submission_begin_event(void);
void submission_end_event(void);

/** Whether the packet at @p index pays for an event. Ask once, before its place is given back. */
bool submission_take_event(struct submissions *submissions, uint64_t index);

/** The calling thread is past its last submission, as its waiting or yielding shows. */
void submission_move_on(void);

/** Waits until the submitter of the barrier at @p index has moved on, slept or run for a while.
 *  @return the returned bytes that it is to pay for: those of its claim, or memory_returned() if
 *  there is no note of it. */
uint64_t submission_await(const struct submissions *submissions, uint64_t index);

#endif
