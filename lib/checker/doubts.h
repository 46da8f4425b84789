/* Reads that may be the start of a wait for a flag.
 *
 * A read of what a kernel has just stored is a race, unless it is a turn of a loop that waits for
 * that store. The kernel has run already, so such a loop would end at once and look the same. The
 * read is therefore shown the old value, as it could be on hardware, and is reported. The report is
 * taken back if the program turns out to wait:
 *
 * - The instruction comes back with the same registers, and so has got nowhere.
 * - Or it keeps coming back, and stops as soon as it is given the new value. */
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
    uint64_t registers; /**< A hash of them. */
    struct operation *kernel;
};

enum doubt_answer {
    DOUBT_SHOW_OLD,
    DOUBT_SHOW_NEW,
    DOUBT_WAITS, /**< The host has now learnt of the kernel's end. */
    DOUBT_RACES, /**< And has been reported. */
};

/** @param describe  Called at most once, with @p context. */
enum doubt_answer doubts_judge(const struct doubtful_read *read,
                               struct race (*describe)(void *context), void *context);

/** The thread does something else than @p read, which can be NULL. If it was given a new value
 *  last, it has been waiting for that. @return whether it has. */
bool doubts_move_on(int32_t thread, const struct doubtful_read *read);

/** Takes back the reports of reads in @p at, where there is a flag. */
void doubts_retract(struct extent at);

/** The guards go down for a call of @p thread's, so that other threads' waits can end unseen. */
void doubts_excuse_others(int32_t thread);

/** Forgets the doubts about kernels that have ended.
 *  @param by_query  The program has asked for that end, as a wait for a flag may in each turn. */
void doubts_conclude(bool by_query);

#endif
