/* A workgroup: its waves, followed in memory by its LDS and their private memory. */
#ifndef UMX_EMU_ISA_GROUP_H
#define UMX_EMU_ISA_GROUP_H

#include "emu/isa/job.h"

struct isa_group {
    struct isa_group *next;
    size_t mapped_bytes;
    uint64_t index;
    bool is_prepared; /**< It has held a workgroup of this job, on this core. */
    uint32_t id[3];
    unsigned wave_count;
    uint64_t last_lanes; /**< Those of its last wave that have a work-item. */
    uint32_t shape[3];   /**< Smaller than the dispatch's at the grid's edge. */
    alignas(64) uint32_t items[ISA_MAX_WORKGROUP]; /**< The packed work-item ids of that shape. */
    struct isa_wave waves[];
};

size_t isa_group_bytes(const struct isa_job *job);

/** The job's @c start for a host that can run @p execute. */
isa_starter *isa_starter_for(isa_executor *execute);

/** Puts the waves of workgroup @p index at the kernel's entry, with the registers that its
 *  descriptor asks for. */
void isa_group_start(struct isa_group *group, const struct isa_job *job, uint64_t index,
                     struct isa_core *core);

/** Gives each wave one turn, or a few if they only stop at barriers.
 *  @retval ISA_WAITING  No wave can get on unless something outside the workgroup changes.
 *  @retval ISA_NEXT     There is more to do. Otherwise ISA_ENDED or ISA_STOPPED. */
enum isa_step isa_group_run(struct isa_group *group, const struct isa_job *job);

#endif
