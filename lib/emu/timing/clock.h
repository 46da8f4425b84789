/* The GPU's clock: one timeline for all queues, which only modelled costs advance. Thread-safe. */
#ifndef UMX_EMU_TIMING_CLOCK_H
#define UMX_EMU_TIMING_CLOCK_H

#include "emu/timing/cost.h"

enum { CLOCK_TICK_NS = 40 };

/** A stretch of the timeline, in ticks. */
struct period {
    uint64_t start;
    uint64_t end;
};

/** The host's boot-time clock, in nanoseconds. */
uint64_t clock_host_ns(void);

/** Moves the timeline past the host's clock. ROCr cannot translate a timestamp from before its
 *  own start, so this is due before a runtime's first queue runs. */
void clock_start(void);

uint64_t clock_now(void);

/** Appends @p cost, rounded to whole ticks. */
struct period clock_spend(struct cost cost);

/** How many of the costs so far were unpriced. */
uint64_t clock_unpriced(void);

#endif
