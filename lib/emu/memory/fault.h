/* The ways in which a job ends badly. Each says which kernel it was. Thread-safe. */
#ifndef UMX_EMU_MEMORY_FAULT_H
#define UMX_EMU_MEMORY_FAULT_H

#include "emu/memory/job.h"

/** Says what lies at @p address, then hands the fault to the runtime. Up to ROCm 6 that
 *  aborts the program; from ROCm 7 on it fails the program's later calls. */
void fault_raise(const struct job *job, uint64_t address, bool write);

void fault_note_trap(const struct job *job);

_Noreturn void fault_stop_unsupported(const struct job *job, const char *what);

/** From now on this thread works for @p job, or for none. Should the program unmap a page under
 *  a running job, the host's fault is then reported as the GPU's. */
void fault_guard_thread(const struct job *job);

/** Whether a page was unmapped under a job. That job's thread then sleeps for ever. */
bool fault_has_lost_thread(void);

#endif
