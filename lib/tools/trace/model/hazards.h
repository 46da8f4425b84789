/* A hazard is the evidence from which a finding may be drawn. Repeats at one call site add up in
 * one hazard. */
#ifndef UMX_TRACE_MODEL_HAZARDS_H
#define UMX_TRACE_MODEL_HAZARDS_H

#include "tools/trace/model/steps.h"

/** Where a cause's comment says "Lanes" or "Bytes", that is what the hazard's @c amount counts. */
enum cause {
    CAUSE_LOST_ATOMICS,     /**< Lanes. */
    CAUSE_LOST_INTEGERS,    /**< Lanes. */
    CAUSE_NARROWED_ATOMICS, /**< Lanes. */
    CAUSE_PCIE_ATOMICS,
    CAUSE_COARSE_ATOMICS,
    CAUSE_DEVICE_ATOMICS,
    CAUSE_PEER_FAULT,
    CAUSE_PEER_TOUCH,
    CAUSE_PEER_ARGUMENT,
    /** In any fault's hazard, @c most is 1 if the address and the kernel are exact. */
    CAUSE_PAGEABLE,
    CAUSE_PAGEABLE_TOUCH,
    CAUSE_FREED_FAULT,
    CAUSE_FREED_CRASH,
    CAUSE_FREED_TOUCH,
    CAUSE_FREED_COPY,
    CAUSE_FREED_MAYBE_COPY,
    CAUSE_FREED_ARGUMENT,
    CAUSE_FREE_RACE,
    CAUSE_MAYBE_FREE_RACE,
    CAUSE_CPU_RACE,
    CAUSE_MAYBE_CPU_RACE,
    CAUSE_STREAM_RACE, /**< For this and the next three, @c part counts bytes. */
    CAUSE_OUT_OF_BOUNDS,
    CAUSE_UNSET_READ,
    CAUSE_FALSE_SHARING,
    CAUSE_MAYBE_STREAM_RACE,
    CAUSE_MAYBE_UNSET_READ,
    CAUSE_LONG_COPY,
    CAUSE_MAYBE_LONG_COPY,
    /** A copy or a fill. For this cause and the next, @c most is the runtime's error code. */
    CAUSE_REFUSED_COPY,
    CAUSE_REFUSED_HINT,  /**< An advice or a prefetch. */
    CAUSE_REPEATED_COPY, /**< Bytes. */
    CAUSE_UNREAD_COPY,   /**< Bytes. */
    CAUSE_REPEATED_MAP,  /**< Bytes. */
    CAUSE_STAGING_COPY,  /**< Bytes. */
    CAUSE_UNMAPPED,      /**< This and the next four match the misuse_kind of the same name. */
    CAUSE_NOT_MAPPED_TO,
    CAUSE_NOT_UPDATED,
    CAUSE_NOT_RETURNED,
    CAUSE_OVERWRITTEN,
    CAUSE_OVERRUN,
    CAUSE_FAULT,
    CAUSE_WRONG_CALL,
    CAUSE_TOLERATED_CALL, /**< The wrong call, which the runtime has accepted. */
    CAUSE_INTERIOR_FREE,
    CAUSE_SECOND_FREE,
    CAUSE_STILL_REGISTERED,
    CAUSE_UNKNOWN_FREE,
    CAUSE_THRASHING, /**< Bytes that came back. @c most is the most round trips of one page. */
    CAUSE_EVICTIONS, /**< As for CAUSE_THRASHING. */
    CAUSE_BOUNCING,  /**< As for CAUSE_THRASHING, but between GPUs. */
    /** @c part counts bytes, and @c most is the most launches that used one page. */
    CAUSE_OVER_LINK,
    CAUSE_MAYBE_OVER_LINK,
    CAUSE_LEAK, /**< Bytes. */
    /* These five matter only if the kernel contains certain instructions. */
    CAUSE_GIVEN_FINE,
    CAUSE_GIVEN_COARSE,
    /** The program has a fine-grained __managed__ variable, which any kernel can reach. */
    CAUSE_FINE_VARIABLE,
    CAUSE_SWAPS_ON_FINE,   /**< Lanes. */
    CAUSE_SWAPS_ON_COARSE, /**< Lanes. */
    CAUSES,
};

/** One side of a hazard: who made an access. It is a record_party with its hashes looked up. */
struct party {
    enum party_kind kind;
    enum party_way way;
    uint64_t address, bytes;
    struct name *call, *site, *range;
    struct kernel *kernel;
    struct name *line; /**< The site of the instruction in the kernel. */
    struct record_stream stream;
    struct record_gpu gpu; /**< Known only if the process sees several GPUs. */
    /** If only the kernel's arguments are known: a bit for the argument that held the address. */
    uint64_t argument;
};

/** Whether the party is a free that is not in a stream. Its @c gpu is then the GPU that the free
 *  waits for. */
static inline bool party_is_waiting_free(const struct party *party)
{
    return party->kind == PARTY_FREE && party->stream.kind == STREAM_NONE;
}

/** The summary of a hazard's staging copies (see staging.c). */
struct staging {
    uint64_t inward; /**< How many copies went to the hazard's block. The rest came from it. */
    /** What allocated the other end, if that is the same for all the copies. */
    struct gpu_call twin;
    bool is_twin_pinned; /**< The other end is pinned memory in all the copies. */
    bool has_pageable;   /**< The other end is pageable memory in some of the copies. */
};

/** The fields from @c allocation to @c is_fixed describe its first occurrence. */
struct hazard {
    struct map_entry entry;
    enum cause cause;
    struct kernel *kernel;
    struct name *call, *site; /**< The call at fault, if a call is at fault. */
    struct allocation *allocation;
    uint64_t base, bytes; /**< The block's address and size. */
    uint64_t address;
    struct name *freed_by, *freed_at, *label;
    struct record_gpu holder; /**< The GPU that holds the block, if it is device memory. */
    enum block_source source;
    struct party sides[2];
    /** The call that explains why a GPU without peer access did not fault. */
    struct gpu_call opened_by;
    struct staging staging;
    struct allocation *just_past; /**< The fault could also be an overrun of this allocation. */
    enum host_memory host_memory; /**< What the CPU has at the address of a fault. */
    bool was_written;             /**< The kernel that touched freed memory wrote to it. */
    bool is_fixed;                /**< The block is a driver buffer. */
    uint64_t count, amount, most;
    /** The largest part that is affected in one block. Only blocks of the first block's size
     *  count. */
    uint64_t part;
    uint64_t nanoseconds; /**< Modelled. */
    /** A bit for each argument that held the address. Bit 63 stands for all later arguments too. */
    uint64_t arguments;
};

/** Counts one occurrence of @p hazard. The caller sets its cause, and whatever else it knows.
 *  @param block The block that is involved, or NULL. If the hazard has no kernel, it gets the
 *  block's latest kernel. */
void hazards_add(struct process *process, struct block *block, struct hazard hazard);

/** Cancels one occurrence. A hazard whose count drops to 0 gives no finding. */
void hazards_retract(struct process *process, const struct block *block, struct hazard hazard);

/** Describes a kernel as a side of a hazard, using its latest launch that has run or is running.
 *  @param offset The offset of the instruction in the code object, or 0. */
struct party hazards_kernel_side(struct model *model, struct kernel *kernel, uint32_t offset);

/** Describes the call of the step's record as a side of a hazard. */
struct party hazards_call_side(const struct step *step, enum party_kind kind);

/** Whether the kernels of several GPUs have used one block of the hazard's allocation. */
bool hazard_has_several_users(const struct hazard *hazard);

/** Adds the counts of @p part to those of the entry of @p map at @p key. */
void hazards_merge(struct map *map, struct key key, const struct hazard *part);

#endif
