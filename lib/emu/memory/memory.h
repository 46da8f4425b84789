/* The GPU's address space: driver buffers and shared virtual memory behind one translation.
 *
 * Locking: one recursive lock guards buffers, spans, paging, shadows and the SMI clients. Their
 * functions expect the caller to hold it; those declared here take it themselves. Kernels and
 * copies run without it, on translations that stay good until the epoch changes. */
#ifndef UMX_EMU_MEMORY_MEMORY_H
#define UMX_EMU_MEMORY_MEMORY_H

#include "emu/host/intervals.h"
#include "emu/timing/clock.h"

#include <stdatomic.h>

/** Addresses that the GPU reaches in one way. */
struct mapping {
    struct interval at;
    unsigned char *host; /**< Where @c at starts in this process. */
    enum isa_place place;
    bool writable;
    bool fine;      /**< The grain. */
    bool is_buffer; /**< And not shared virtual memory. */
};

/** One kernel, or one batch of copies, while it runs. */
struct job {
    uint64_t queue_bit;           /**< Distinct among the jobs that run at one time. */
    const atomic_bool *cancelled; /**< Once true, and the epoch raised, translations fail. */
    uint64_t kernel;              /**< Its descriptor, or 0 for copies. */
    uint64_t serial;
    bool uses_svm;
    struct paging paging;
    struct witness *witness; /**< While a kernel is traced. */
};

void memory_lock(void);
void memory_unlock(void);

/** Gives up the lock if this thread holds it, for a thread that will never run again. */
void memory_abandon(void);

/** Raises the epoch: a translation given earlier may no longer hold. */
void memory_invalidate(void);

/** Readies @p job, whose @c queue_bit and @c cancelled are set, and returns its view of memory. */
struct isa_memory memory_begin(struct job *job, uint64_t kernel);

/** Makes the job's writes visible and starts watching its pages for CPU touches. */
void memory_end(struct job *job);

/** Notices what the CPU has touched or unmapped, where that can change the clock or residency. */
void memory_refresh(void);

/** Looks for CPU touches. @return the bytes that have so far come back with no job to pay. */
uint64_t memory_returned(void);

/** The GPU's clock, once the bytes up to @p returned are paid for, as one move. Their price thus
 *  does not depend on how many scans happened to find them. */
uint64_t memory_timestamp(uint64_t returned);

void memory_after_fork(void);

#endif
