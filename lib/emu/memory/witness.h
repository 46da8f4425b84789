/* What only the emulator can see, for `umx trace --emulate`: the pages that each kernel used, and
 * how. Without that command's journal, these functions do nothing. Thread-safe. */
#ifndef UMX_EMU_MEMORY_WITNESS_H
#define UMX_EMU_MEMORY_WITNESS_H

#include "emu/memory/job.h"

/** Gives the kernel that is about to run a @c witness. */
void witness_begin(struct job *job);

/** Notes an access by a job that has a witness. It changes @p page so that the interpreter calls
 *  again at the first write to the page, and counts the atomics on it. */
void witness_access(struct job *job, uint64_t address, bool write, const struct mapping *mapping,
                    struct isa_page *page);

/** Reports the kernel. Call it before signalling completion, when the program may free memory. */
void witness_end(struct job *job, struct cost cost);

/** Each reports the time of one transfer. */
void witness_copy(const struct copy_counts *counts, struct cost cost);
void witness_prefetch(const struct paging *moved, struct cost cost);
void witness_return(const struct paging *moved, struct cost cost);

/** The driver has made a buffer here, perhaps for the runtime's own use. */
void witness_buffer(struct interval at);

void witness_fault(const struct job *job, uint64_t address);
void witness_trap(void);
void witness_refusal(void);

void witness_after_fork(void);

/** The CPU has touched these pages, which a GPU holds. */
void witness_cpu_touch(struct interval at);

#endif
