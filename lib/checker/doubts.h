/* Tells a loop that waits for a flag from a race. A "doubt" is a read that could be either.
 *
 * A read of what a kernel has just stored is a race, unless the read is in a loop that waits for
 * that store. But the checker has already run the kernel. So a waiting loop would end at once, and
 * would look just like a race.
 *
 * The read is therefore given the old value, as it could be on hardware, and is reported as a race.
 * The report is cancelled if the program turns out to be waiting. There are two signs of that:
 * - The instruction runs again with the same registers, so the loop has made no progress.
 * - The instruction runs many times, and stops as soon as it is given the new value. */
#ifndef UMX_CHECKER_DOUBTS_H
#define UMX_CHECKER_DOUBTS_H

#include "checker/uses.h"

/** A race, as it is reported. */
struct race {
    struct record_misuse misuse;
    struct record_party sides[2];
};

struct doubtful_read {
    int32_t thread;
    const void *instruction;
    uint64_t address;
    uint64_t registers; /**< A hash of the general registers. */
    struct operation *kernel;
};

enum doubt_answer {
    DOUBT_SHOW_OLD,
    DOUBT_SHOW_NEW,
    DOUBT_WAITS, /**< The read is a wait. The kernel now counts as ended. */
    DOUBT_RACES, /**< The read is a race, and has been reported. */
};

/** Decides which value a read gets, or whether it is now known to be a wait or a race.
 *  @param describe Builds the report. It is called at most once, with @p context. */
enum doubt_answer doubts_judge(const struct doubtful_read *read,
                               struct race (*describe)(void *context), void *context);

/** Notes that the thread goes on to do @p read, or something else if that is NULL. If the thread's
 *  last doubtful read got the new value and is not repeated, the thread was waiting for that value.
 *  @return whether it was waiting. */
bool doubts_move_on(int32_t thread, const struct doubtful_read *read);

/** Cancels the reports of reads in @p at, because @p at has turned out to hold a flag. */
void doubts_retract(struct extent at);

/** Call it when the guards are lifted for a HIP call of @p thread. The waits of other threads can
 *  then end without being seen, so their reports will be cancelled. */
void doubts_excuse_others(int32_t thread);

/** Forgets the doubts about kernels that have ended.
 *  @param by_query The program learnt of the end from a query. A waiting loop may make a query in
 *  each iteration. */
void doubts_conclude(bool by_query);

#endif
