/* Watches memory with the CPU's debug registers, where pages cannot be guarded: the stack, static
 * data and small blocks from malloc.
 *
 * There are only four registers, and each covers a few bytes for one thread. So they watch only the
 * first bytes that the latest kernels have used. They need perf_event_open(), which a system may
 * forbid. */
#ifndef UMX_CHECKER_WATCHPOINTS_H
#define UMX_CHECKER_WATCHPOINTS_H

#include "checker/uses.h"

/** The si_code of a debug register's SIGTRAP. The signal comes after the access. */
enum { TRAP_OF_WATCHPOINT = 6 };

struct watchpoint {
    struct extent at;
    bool sees_reads; /**< Reads trigger it as well as writes, and it cannot tell which happened. */
    bool may_be_flag;
    struct order_stamp stamp;
    void *event;
};

/** WATCH_ALL and WATCH_WRITES raise SIGTRAP. COUNT_WRITES only counts. */
enum watch_purpose { WATCH_ALL, WATCH_WRITES, COUNT_WRITES };

/** Takes a debug register for 1, 2, 4 or 8 aligned bytes. @return its perf event, or NULL. */
void *watchpoints_open(struct extent at, enum watch_purpose purpose, int32_t thread);

/** Whether an event that was opened with COUNT_WRITES has seen a write. */
bool watchpoints_have_counted(const void *event);

/** @p event can be NULL. */
void watchpoints_close(void *event);

/** Watches the first bytes of a use, in the thread that launched its kernel. All the kernel's uses
 *  must have been passed to uses_add() already. */
void watchpoints_add(const struct use *use);

/** Removes the watchpoint at @p address, and copies it to @p taken.
 *  @return false if there is none. */
bool watchpoints_take(uint64_t address, struct watchpoint *taken);

/** Removes the watchpoints whose kernels have ended. */
void watchpoints_retire(void);

#endif
