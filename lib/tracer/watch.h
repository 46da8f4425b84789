/* What the driver and the runtime report by themselves: faults and migrations. */
#ifndef UMX_TRACER_WATCH_H
#define UMX_TRACER_WATCH_H

#include <stdbool.h>
#include <stdint.h>

/** Starts HIP, which the current call would do anyway. It then records the GPUs, and begins to
 *  listen for the driver's events. */
void watch_start(void);

/** Like watch_start(), for OpenMP. A process can call both. */
void watch_start_openmp(bool has_devices, bool requires_unified);

/** The major and the minor version of HIP, once watch_start() has returned. */
int watch_hip_release(void);
int watch_hip_minor_release(void);

/** Records the driver's events so far. Call it before memory that can migrate is freed. It makes
 *  system calls, so it is slow.
 *  @param bytes An upper limit for the size of the memory that is freed at @p address. */
void watch_catch_up(uint64_t address, uint64_t bytes);

/** Records the remaining events, and whether the driver has dropped any. */
void watch_finish(void);

#endif
