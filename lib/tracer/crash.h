/* The CPU's own faults, which can be uses of memory that HIP has released. */
#ifndef UMX_TRACER_CRASH_H
#define UMX_TRACER_CRASH_H

/** From the first call on, a SIGSEGV is recorded and then takes the course that it would have. A
 *  handler that the program sets later replaces this. */
void crash_watch(void);

#endif
