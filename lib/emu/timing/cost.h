/* The cost model: pure functions from counted events to time. */
#ifndef UMX_EMU_TIMING_COST_H
#define UMX_EMU_TIMING_COST_H

#include "emu/timing/kernel.h"

/** Recoverable faults and the bytes that they, or a prefetch, moved. */
struct paging {
    uint64_t faults;
    uint64_t to_device;
    uint64_t to_host;
    uint64_t from_peers; /**< Those of @c to_host that other GPUs gave up. */
    uint64_t in_place;   /**< Faults mapped these, and did not move them. */
};

/** Bytes that a copy engine moved, by where they came from and went to. */
struct copy_counts {
    uint64_t bytes[ISA_PLACES][ISA_PLACES];
    uint64_t between[WIRING_GPUS][WIRING_GPUS]; /**< And apart from those, between two GPUs. */
};

/** All that went from one GPU to another. */
uint64_t copy_bytes_between(const struct copy_counts *counts);

/** What work on different queues of one GPU has to share. */
enum cost_resource {
    COST_UNITS,
    COST_HBM,
    COST_LINK_IN,
    COST_LINK_OUT,
    COST_PAGING, /**< The driver moves one range of pages at a time, for all GPUs together. */
    COST_RESOURCES,
};

struct cost {
    double seconds;              /**< If it has the GPU to itself. */
    double latency;              /**< Those of them, at its start, in which it uses nothing. */
    double compute;              /**< What a kernel takes if bandwidth and faults cost nothing. */
    double busy[COST_RESOURCES]; /**< The seconds for which it needs the whole of each. */
    double wires[WIRING_GPUS][WIRING_GPUS]; /**< The same for the links from one GPU to the next. */
    unsigned gpu;                           /**< The index of the one that does the work. */
    /** No rate is published for what bounds the work; @c seconds covers only the rest. */
    bool unpriced;
};

struct cost cost_of_kernel(const struct rates *rates, const struct isa_counts *counts,
                           const struct paging *paging);

struct cost cost_of_copy(const struct rates *rates, const struct copy_counts *counts,
                         const struct paging *paging);

/** Recording a HIP event. It delays its own queue, and uses nothing that queues share. */
struct cost cost_of_event(const struct rates *rates);

/** Pages that move with no GPU fault: a prefetch, an eviction or a CPU touch. */
struct cost cost_of_move(const struct rates *rates, const struct paging *paging);

#endif
