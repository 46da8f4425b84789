/* Finds the CPU's reads of mapped bytes that are stale on the host (see mirrors.h).
 *
 * A page that contains only one array is guarded while it has stale bytes. Other memory cannot be
 * guarded. There, debug registers watch the first stale word of two variables. */
#ifndef UMX_CHECKER_STALE_H
#define UMX_CHECKER_STALE_H

#include "checker/cpu.h"
#include "checker/mirrors.h"

/** Starts to watch the stale bytes in @p part of a mirror, if it has any. */
void stale_watch(struct mirror *mirror, struct extent part);

/** Sets the debug registers for the words that stale_watch() has chosen. Call it when a directive
 *  ends. */
void stale_arm(void);

/** Stops watching words in @p at, for example because the memory has been freed. */
void stale_forget(struct extent at);

/** Stops watching @p part, which has been copied. This also removes the guard from the rest of the
 *  page, since the program may pass the copied bytes to a system call. */
void stale_review(struct mirror *mirror, struct extent part);

/** Whether the page has been guarded since its bytes became stale. If so, the CPU cannot have
 *  written it without being seen. */
bool stale_is_guarded(const struct mirror *mirror);

/** Clears the stale marks of @p part if the page is not guarded, since the CPU may have overwritten
 *  those bytes. */
void stale_drop_unless_guarded(struct mirror *mirror, struct extent part);

/** Reports an access if it reads stale bytes. @return whether its page still has GUARD_STALE. */
bool stale_judge(const struct cpu_access *access);

/** Like stale_judge(), for an access that has triggered a debug register.
 *  @param is_judged False if the access was inside the C library. It is then not reported, and the
 *  word stays watched. */
void stale_take_trap(uint64_t address, const void *next_instruction, bool is_judged);

/** Stops watching all stale bytes. */
void stale_give_up(void);

#endif
