/* The memory that a thread needs to run workgroups. It is mapped, never taken from the heap, and
 * kept from one dispatch to the next. */
#ifndef UMX_EMU_ISA_WORKER_H
#define UMX_EMU_ISA_WORKER_H

#include "emu/isa/group.h"

#define ISA_NO_MEMORY "a dispatch for which the host has too little memory"

struct isa_worker {
    struct isa_worker *next;
    struct isa_group *spare; /**< Finished workgroups, whose storage serves again. */
    struct isa_core core;
};

/** A worker that has counted, decoded and translated nothing, or NULL for lack of memory. */
struct isa_worker *isa_worker_take(const struct isa_memory *memory);
void isa_worker_return(struct isa_worker *worker);

/** Storage for a workgroup of @p job, or NULL for lack of memory. */
struct isa_group *isa_worker_take_group(struct isa_worker *worker, const struct isa_job *job);
void isa_worker_return_group(struct isa_worker *worker, struct isa_group *group);

#endif
