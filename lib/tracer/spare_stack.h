/* A stack of the tracer's own, for work that needs more than a program's thread may have left. */
#ifndef UMX_TRACER_SPARE_STACK_H
#define UMX_TRACER_SPARE_STACK_H

/** Calls @p work on that stack, with signals blocked. Threads take turns. Call it inside a hook. */
void spare_stack_run(void (*work)(void));

/** In the child of a fork, where the thread whose turn it was is gone. */
void spare_stack_after_fork(void);

#endif
