/* The threads that join in long dispatches. They start on demand with every signal blocked, sleep
 * when there is no job, and start afresh in a forked child. */
#ifndef UMX_EMU_ISA_POOL_H
#define UMX_EMU_ISA_POOL_H

#include "emu/isa/job.h"

/** Lets free threads take the job's seats. None may come, so the caller must go on working. */
void isa_pool_offer(struct isa_job *job);

/** Ends the offer, if there was one, and waits for the threads that joined. */
void isa_pool_withdraw(struct isa_job *job);

#endif
