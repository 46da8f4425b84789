/* What all of libumx-check.so shares.
 *
 * Locking: one mutex guards all of its data, and each function expects it to be held unless its
 * comment says otherwise. Only a running kernel's own notes are made without it. */
#ifndef UMX_CHECKER_STATE_H
#define UMX_CHECKER_STATE_H

#include "journal/checker.h"
#include "order/order.h"

#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern struct state {
    /** The checks that are being made: none before HIP is there, after exit() or after fork(). */
    _Atomic unsigned checks;
    const struct checker_tracer *tracer;
    const struct checker_emulator *_Atomic emulator;
    unsigned calls;       /**< Of HIP, that have not returned. */
    int32_t first_caller; /**< The thread that made the first. */
    bool has_several_callers;
    /** The CPU is not checked against operations up to this number. It went unwatched for a time,
     *  in which it may have read a flag. */
    uint64_t blind_up_to;
    /** The latest operation that has raised a flag. */
    uint64_t last_signal;
    struct order order;
} state;

/** Whether what operations touch is kept, and so whether pages are guarded. Needs no lock. */
static inline bool state_keeps_uses(void)
{
    return state.checks & (CHECK_RACES | CHECK_TRAFFIC);
}

void state_lock(void);
void state_unlock(void);

/** Whether the calling thread has the lock. A signal handler must not take it then. */
bool state_is_locked_here(void);

/** Gives up the lock until state_wake(), or for a millisecond. */
void state_nap(void);
void state_wake(void);

/** A system call that no library stands in front of. @return its result, or minus the error. */
long state_system_call(long number, const long arguments[6]);

void state_report(struct record_misuse misuse, struct record_party first,
                  struct record_party second);

/** Each gap is reported once. */
void state_report_gap(enum record_gap gap);

#endif
