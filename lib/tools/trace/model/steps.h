/* The functions that update the model. Each takes one type of record; apply.c has the table. */
#ifndef UMX_TRACE_MODEL_STEPS_H
#define UMX_TRACE_MODEL_STEPS_H

#include "tools/trace/model/model.h"

/** One record, as the functions that apply it get it. */
struct step {
    struct model *model;
    struct process *process;
    const struct record *record;
    const void *payload;
    struct record_gpu gpu; /**< See process_gpu_of(). */
};

/* lifetimes.c */
void apply_allocate(const struct step *step);
void apply_label(const struct step *step);
void apply_release(const struct step *step);
void apply_released(const struct step *step);
void apply_reuse(const struct step *step);
void apply_reset(const struct step *step);
void finish_lifetimes(struct process *process);

/* maps.c */
void apply_map(const struct step *step);
/** Completes a block that OpenMP has allocated, before it is added. */
void maps_describe_block(const struct step *step, struct block *block);

/* arrays.c */
void arrays_follow_map(const struct step *step);
void arrays_follow_copy(const struct step *step);
void arrays_follow_misuse(const struct step *step);
void arrays_follow_launch(const struct step *step);
void arrays_follow_run(const struct step *step);
void arrays_follow_cpu_turn(const struct step *step);
void arrays_follow_return(const struct step *step);
/** Notes that a kernel has touched @p part of a block. Without the emulator, the kernel was only
 *  given the block. */
void arrays_note_use(const struct step *step, const struct kernel *kernel, struct block *block,
                     struct range part, struct record_traffic traffic);
void finish_arrays(struct process *process);

/* movement.c */
void apply_advise(const struct step *step);
void apply_prefetch(const struct step *step);
void apply_copy(const struct step *step);
void apply_copied(const struct step *step);
void apply_paging(const struct step *step);

/* accesses.c */
void apply_launch(const struct step *step);
void apply_ran(const struct step *step);
void apply_touch(const struct step *step);
void apply_cpu_turn(const struct step *step);

/* misuses.c */
void apply_misuse(const struct step *step);
void check_copied(const struct step *step);
void check_map(const struct step *step);
void check_hint(const struct step *step);

/* staging.c */
void check_staging(const struct step *step);

/* suspects.c */
void follow_order(const struct step *step);

/* faults.c */
void apply_fault(const struct step *step);
void apply_crash(const struct step *step);
void finish_faults(struct model *model, struct process *process);

#endif
