/* The tracer's own calls into HIP, which must not change what hipGetLastError() tells the program.
 */
#ifndef UMX_TRACER_QUESTIONS_H
#define UMX_TRACER_QUESTIONS_H

/** Calls @p question, which may call HIP, with the calling thread's device as the current one.
 *  Afterwards that thread's last error is what it was before. Call it inside a hook. */
void questions_ask(void (*question)(void *context), void *context);

#endif
