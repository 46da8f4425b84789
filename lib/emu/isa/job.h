/* A dispatch in progress, as the threads that run it share it. */
#ifndef UMX_EMU_ISA_JOB_H
#define UMX_EMU_ISA_JOB_H

#include "emu/isa/wave.h"

#include <pthread.h>

enum { ISA_MAX_WORKGROUP = 1024, ISA_MAX_WAVES = ISA_MAX_WORKGROUP / ISA_LANES };
enum { ISA_MAX_USER_SGPRS = 32 };

/** The code object's kernel descriptor. */
struct isa_descriptor {
    uint32_t lds_bytes;
    uint32_t private_bytes;
    uint32_t unused_before[2];
    int64_t entry_offset;
    uint32_t unused_between[6];
    uint32_t rsrc1;
    uint32_t rsrc2;
    uint16_t properties;
    uint16_t preload; /**< How many words of the arguments, and from which, start in registers. */
    uint16_t unused_after[2];
};

struct isa_group;
struct isa_job;

/** Sets the registers of a workgroup's waves (group.h). */
typedef void isa_starter(struct isa_group *group, const struct isa_job *job);

struct isa_job {
    alignas(64) uint32_t user_sgprs[ISA_MAX_USER_SGPRS]; /**< Each wave's first registers. */
    const struct isa_dispatch *dispatch;
    const struct isa_memory *memory;
    isa_executor *execute;
    isa_starter *start;
    struct isa_descriptor descriptor;
    uint64_t entry; /**< Where each wave starts. */
    uint32_t groups_along[3];
    uint64_t groups;
    uint64_t batch; /**< Workgroups that a thread claims at a time. */
    unsigned waves_per_group;
    uint32_t lds_bytes; /**< These two are rounded up as the hardware does. */
    uint32_t private_bytes;

    /** The lowest workgroup that stopped, or UINT64_MAX. Written under @c lock. */
    _Atomic uint64_t stopped;
    pthread_mutex_t lock; /**< Guards these two. */
    struct isa_result *result;
    struct isa_reuse *reuse; /**< Of the threads that have finished. */

    /* Under the pool's lock */
    struct isa_job *next;
    unsigned seats; /**< How many more threads may join. */
    _Atomic unsigned joined;

    _Atomic uint64_t unclaimed;   /**< The first workgroup that no thread has. */
    _Atomic uint64_t extra_waves; /**< Resident beyond each thread's first workgroup. */
};

/** Runs workgroups of @p job until none is left, and adds what they did to its result. The thread
 *  that @p leads offers the job to the pool once it seems long enough to share. */
void isa_schedule(struct isa_job *job, bool leads);

#endif
