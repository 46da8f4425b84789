/* What is known about single pages. Memory is allocated only for ranges in which something has
 * happened. */
#ifndef UMX_TRACE_MODEL_PAGES_H
#define UMX_TRACE_MODEL_PAGES_H

#include "tools/trace/model/model.h"

/** The counts stop at UINT16_MAX. */
struct page {
    bool coarse : 1;
    bool prefers_host : 1;
    bool mapped_in_place : 1;
    bool came_by_fault : 1;
    bool is_elsewhere : 1; /**< It has been counted as part of the process's @c elsewhere. */
    bool for_kernels : 1;  /**< It is in @c elsewhere, and a kernel has used it or was given it. */
    bool sent_to_gpu : 1;  /**< The latest prefetch of it went to a GPU. */
    bool on_gpu : 1;
    bool was_taken : 1;  /**< It last left a GPU by an eviction, or for another GPU. */
    bool came_again : 1; /**< Its latest move to the GPU followed a turn of the CPU. */
    /** The GPUs from which another GPU's fault has taken it. A bit for each number, modulo 8. */
    uint8_t gpus_left;
    uint8_t hops; /**< How often another GPU's fault has taken it, up to UINT8_MAX. */
    uint16_t arrivals, trips, launches_over_link;
    uint16_t planned_trips; /**< How often the program has prefetched it to a GPU and back. */
};

/** The page that holds @p address, which is added if it is new. */
struct page *pages_get(struct process *process, uint64_t address);

/** Gives a copy of the page's entry without adding it. A page that is not known is all zeros. */
struct page pages_peek(const struct process *process, uint64_t address);

/** Gives the grain of the pages that @p range touches. It is for memory that is fine-grained unless
 *  it is advised otherwise. */
umx_grain pages_grain(const struct process *process, struct range range);

void pages_forget(struct process *process, struct range range);

static inline uint16_t pages_count_up(uint16_t *count)
{
    return *count = (uint16_t)(*count + (*count < UINT16_MAX));
}

#define PAGES_FOREACH(address, range)                                          \
    for (uint64_t address = range_pages(range).start; (address) < (range).end; \
         (address) += UMX_PAGE_BYTES)

#endif
