/* The checker's side of the tracer: the program's calls of HIP, and their records. These functions
 * take the lock themselves. */
#ifndef UMX_CHECKER_CALLS_H
#define UMX_CHECKER_CALLS_H

#include "journal/checker.h"

/** These implement the members of `struct checker` that have the matching names. */
void calls_enter(bool uses_memory);
void calls_leave(void);
void calls_proceed(void);
void calls_claim(uint64_t queue, uint64_t first, uint64_t count);
void calls_record(const struct record *record, const void *payload, size_t bytes);
bool calls_want_time_to_wait(void);

/** Whether the calling thread is in a call of HIP. It takes no lock. */
bool calls_is_inside(void);

#endif
