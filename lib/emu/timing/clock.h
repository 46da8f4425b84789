/* The machine's clock: one timeline for the queues of all GPUs, which only modelled costs advance.
 * Thread-safe. */
#ifndef UMX_EMU_TIMING_CLOCK_H
#define UMX_EMU_TIMING_CLOCK_H

#include "emu/timing/cost.h"

enum { CLOCK_TICK_NS = 40 };

/** At 0 when zeroed. */
struct clock {
    _Atomic uint64_t ticks;
    _Atomic uint64_t spent;    /**< The ticks by which work has advanced it. */
    _Atomic uint64_t unpriced; /**< How many of the costs so far were unpriced. */
    _Atomic uint64_t lead;     /**< The most that @c ticks has been seen to be ahead of the host. */
};

/** A stretch of the timeline, in ticks. */
struct period {
    uint64_t start;
    uint64_t end;
};

/** The host's boot-time clock, in nanoseconds. */
uint64_t clock_host_ns(void);

/** Moves the timeline past the host's clock. ROCr cannot translate a timestamp from before its
 *  own start, so this is due before a runtime's first queue runs. */
void clock_start(struct clock *clock);

uint64_t clock_now(const struct clock *clock);

/** The ticks that the driver reports as the present. They pass with real time, but are never behind
 *  the modelled clock. ROCr adds noise to a timestamp that is over 62 ms in the future. */
uint64_t clock_read_counter(struct clock *clock);

/** The nearest whole number of ticks. */
uint64_t clock_ticks(double seconds);

struct period clock_advance(struct clock *clock, uint64_t ticks);

/** Appends @p cost, rounded to whole ticks. */
struct period clock_spend(struct clock *clock, struct cost cost);

#endif
