/* The tracer's own calls into HIP, which must not change what hipGetLastError() tells the
 * program. */
#ifndef UMX_TRACER_QUESTIONS_H
#define UMX_TRACER_QUESTIONS_H

/** Runs @p question, which may call HIP. The calling thread's GPU is current during it. Afterwards,
 *  the thread's last error is what it was before. Call it only inside a hook. */
void questions_ask(void (*question)(void *context), void *context);

#endif
