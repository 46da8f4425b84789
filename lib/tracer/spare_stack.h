/* A stack of the tracer's own, for work that needs more than a program's thread may have left. */
#ifndef UMX_TRACER_SPARE_STACK_H
#define UMX_TRACER_SPARE_STACK_H

/** Calls @p work on that stack, with signals blocked. Only one thread uses the stack at a time.
 *  Call it only inside a hook. */
void spare_stack_run(void (*work)(void));

/** Call it in the child of a fork. It resets the lock, which a thread of the parent may have
 *  held. */
void spare_stack_after_fork(void);

#endif
