/* Judges the CPU's accesses to guarded pages: whether each one races, or waits for a flag. */
#ifndef UMX_CHECKER_CPU_H
#define UMX_CHECKER_CPU_H

#include "checker/uses.h"

struct cpu_access {
    struct extent at;
    enum use_kind kind; /**< USE_READ, USE_WRITE or USE_ATOMIC. */
    const void *instruction;
    uint64_t registers; /**< A hash of the general registers at the time of the fault. */
    /** A library function made the access, and @c instruction is the call's return address. */
    bool is_call;
    bool is_either;      /**< It may have been a write, although @c kind says a read. */
    bool also_reads;     /**< It is a write that uses the old value. */
    bool can_unwind;     /**< The stack has enough room to unwind it. */
    uint64_t call, site; /**< From the record of that function's call, if it has one. */
};

/** What to do with an instruction that has faulted on a guard. */
struct cpu_answer {
    /** Open the page for this one instruction. If false, simply run the instruction again. */
    bool is_stepped;
    /** If not NULL, the instruction must see the bytes that were there before this use. */
    const struct use *shown_before;
};

/** The site of the access, or 0 if that cannot be told. */
uint64_t cpu_site_of(const struct cpu_access *access);

/** Judges an instruction that has faulted on a guard. It may release the lock for a time. */
struct cpu_answer cpu_fault(const struct cpu_access *access);

/** Judges an access that did not fault, such as that of a system call. It may release the lock for
 *  a time. */
void cpu_check(const struct cpu_access *access);

/** Reports any work that uses @p block and that the block's free has not waited for. Such work is
 *  on another GPU.
 *  @param record The RECORD_RELEASED. It must have been applied to the order already. */
void cpu_check_free(const struct record *record, const struct block *block);

/** Notes that the CPU has waited for the flag at @p at. The flag's kernel then counts as ended. */
void cpu_acquire(struct extent at);

/** Call it at each HIP call. It renews the allowance of single steps. */
void cpu_note_call(void);

#endif
