/* A process's GPUs, and which of them may use another's memory. */
#ifndef UMX_TRACE_MODEL_PEERS_H
#define UMX_TRACE_MODEL_PEERS_H

#include "tools/trace/model/hazards.h"
#include "tools/trace/model/steps.h"

void apply_gpu(const struct step *step);
void apply_peer(const struct step *step);
void apply_share(const struct step *step);

/** Takes a RECORD_COPIED. If the copy is between two GPUs, notes that it has mapped both blocks for
 *  every GPU. */
void note_peer_copy(const struct step *step);

/** Gives the entry for @p gpu, or for the only GPU. NULL if there are several and @p gpu is
 *  unknown. */
struct gpu *peers_gpu(const struct process *process, struct record_gpu gpu);

/** Whether @p block is in the memory of a GPU other than @p user. */
bool peers_is_remote(const struct block *block, struct record_gpu user);

/** Whether @p block is remote, and it is not certain that the program has given @p user access. */
bool peers_may_be_closed(const struct process *process, const struct block *block,
                         struct record_gpu user);

/** Adds a hazard of @p cause if the program has not given the GPU of @p kernel access to
 *  @p block. */
void peers_check(const struct step *step, struct block *block, struct kernel *kernel,
                 enum cause cause, uint64_t address);

#endif
