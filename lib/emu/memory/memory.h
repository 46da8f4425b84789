/* A GPU's address space: driver buffers and shared virtual memory behind one translation.
 *
 * These functions take the memory lock themselves. */
#ifndef UMX_EMU_MEMORY_MEMORY_H
#define UMX_EMU_MEMORY_MEMORY_H

#include "emu/memory/job.h"

/** Readies @p job, whose @c gpu, @c queue_bit and @c cancelled are set, and returns its view of
 * memory. */
struct isa_memory memory_begin(struct job *job, uint64_t kernel);

/** Whether a trace or the checks must hear of each page that the job uses. */
bool memory_follows_each_page(const struct job *job);

/** Makes the job's writes visible and starts watching its pages for CPU touches. */
void memory_end(struct job *job);

/** Notices what the CPU has touched or unmapped, where that can change the clock or residency. */
void memory_refresh(void);

/** The same, for a caller that starts to watch pages return. Later touches are then noticed
 *  promptly (scan.h). */
void memory_refresh_from_now_on(void);

/** Whether the shared page at @p address is on a GPU, after memory_refresh() if @p is_fresh. */
bool memory_is_on_gpu(uint64_t address, bool is_fresh);

/** Looks for CPU touches.
 *  @return all the bytes that have so far returned from @p gpu to the host outside a job. */
uint64_t memory_returned(const struct gpu *gpu);

/** What a barrier is to pay for, as of the moment when it is submitted. */
struct claim {
    uint64_t returned;
    uint64_t put_off_at; /**< If its scan was put off: 1 + the claims that had one. Otherwise 0. */
};

/** memory_returned() for a barrier that is being submitted. Only one queue should pay, so the claim
 *  is for 0 bytes if an earlier one was for as many. It is also for 0 while scans are on demand. */
struct claim memory_claim_returned(struct gpu *gpu, bool is_event);

/** For a barrier that its queue has come to. @return the bytes for memory_charge_returns(). */
uint64_t memory_settle_claim(const struct gpu *gpu, struct claim claim);

/** The cost of those of the @p returned bytes that nobody has paid for. The caller must spend it.
 *  They count as one move, so the cost does not depend on how many scans have found them. */
struct cost memory_charge_returns(struct gpu *gpu, uint64_t returned);

#endif
