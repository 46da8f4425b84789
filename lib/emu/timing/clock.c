#include "emu/timing/clock.h"

#include <math.h>
#include <stdatomic.h>
#include <time.h>

uint64_t clock_host_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void clock_start(struct clock *clock)
{
    uint64_t host = clock_host_ns() / CLOCK_TICK_NS + 1;
    if (clock->ticks < host)
        clock->ticks = host;
}

uint64_t clock_now(const struct clock *clock)
{
    return clock->ticks;
}

uint64_t clock_read_counter(struct clock *clock)
{
    uint64_t host = clock_host_ns() / CLOCK_TICK_NS, modelled = clock->ticks, lead = clock->lead;
    while (host + lead < modelled &&
           !atomic_compare_exchange_weak(&clock->lead, &lead, modelled - host))
        continue;
    return host + clock->lead;
}

uint64_t clock_ticks(double seconds)
{
    return (uint64_t)llround(seconds * 1e9 / CLOCK_TICK_NS);
}

struct period clock_advance(struct clock *clock, uint64_t ticks)
{
    uint64_t start = atomic_fetch_add(&clock->ticks, ticks);
    clock->spent += ticks;
    return (struct period){start, start + ticks};
}

struct period clock_spend(struct clock *clock, struct cost cost)
{
    clock->unpriced += cost.unpriced;
    return clock_advance(clock, clock_ticks(cost.seconds));
}
