/* The state that all files of libumx-check.so share.
 *
 * Locking: one mutex protects all of the checker's data. Every function expects it to be held,
 * unless its comment says otherwise. Only a running kernel notes its own accesses without the
 * lock. */
#ifndef UMX_CHECKER_STATE_H
#define UMX_CHECKER_STATE_H

#include "journal/checker.h"
#include "order/order.h"

#include <stdatomic.h>

#define EXPORTED __attribute__((visibility("default")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

extern struct state {
    /** The checks that are on. It is 0 before HIP is loaded, after exit(), and in a forked
     *  child. */
    _Atomic unsigned checks;
    const struct checker_tracer *tracer;
    const struct checker_emulator *_Atomic emulator;
    unsigned calls;       /**< The number of HIP calls in progress. */
    int32_t first_caller; /**< The thread that made the first HIP call. */
    bool has_several_callers;
    /** The CPU's accesses are not checked against operations up to this number. The CPU was not
     *  watched for a time, and may then have read their flags. */
    uint64_t blind_up_to;
    /** The number of the latest operation that has set a flag for the host. */
    uint64_t last_signal;
    struct order order;
} state;

/** Whether the checker keeps the uses of operations, and so guards pages. It needs no lock. */
static inline bool state_keeps_uses(void)
{
    return state.checks & (CHECK_RACES | CHECK_TRAFFIC);
}

void state_lock(void);
void state_unlock(void);

/** Whether the calling thread has the lock. A signal handler must not take it then. */
bool state_is_locked_here(void);

/** state_nap() releases the lock and sleeps until state_wake(), or for at most a millisecond. */
void state_nap(void);
void state_wake(void);

/** Makes a system call directly, so that no preloaded library intercepts it.
 *  @return its result, or minus the error number. */
long state_system_call(long number, const long arguments[6]);

/** Writes a RECORD_MISUSE with these two sides to the journal. */
void state_report(struct record_misuse misuse, struct record_party first,
                  struct record_party second);

/** Writes a RECORD_GAP to the journal, unless this gap has been reported already. */
void state_report_gap(enum record_gap gap);

#endif
