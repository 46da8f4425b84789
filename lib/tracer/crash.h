/* The CPU's own faults, which can be uses of memory that HIP has released. */
#ifndef UMX_TRACER_CRASH_H
#define UMX_TRACER_CRASH_H

/** Installs a handler that records each SIGSEGV, and then does what the program had asked for.
 *  Later calls do nothing. If the program sets a handler afterwards, that replaces this one. */
void crash_watch(void);

#endif
