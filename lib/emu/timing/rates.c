/* Which published figure each parameter is. gpus/published.c has the figures and their sources. */
#include "emu/timing/rates.h"

#include "gpus/published.h"
#include "gpus/specs.h"

#include <math.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)

#define MEASURED_DIE "mi210"

/* The benchmark of atomics makes 10^7 adds onto four addresses. */
#define ADDS_PER_ADDRESS (1e7 / 4)

static double seconds_of(const struct umx_published *figure)
{
    return figure ? figure->seconds : 0;
}

static double rate_of(const struct umx_published *figure)
{
    return figure ? round(figure->gb_per_s * 1e9) : 0;
}

/** For a quantity that is published at one size. */
static const struct umx_published *only(const char *gpu, const char *quantity)
{
    return umx_published_next(gpu, quantity, NULL);
}

static double latency_of(const char *gpu, const char *quantity)
{
    return seconds_of(umx_published_at(gpu, quantity, 4 * KIB));
}

static struct transfer transfer_of(const char *gpu, const char *quantity, size_t large)
{
    return (struct transfer){latency_of(gpu, quantity),
                             rate_of(umx_published_at(gpu, quantity, large))};
}

static struct link_rates link_of(const char *gpu, double migration)
{
    return (struct link_rates){
        .copy = {seconds_of(only(gpu, "pinned-copy-latency")), rate_of(only(gpu, "pinned-copy"))},
        .read = transfer_of(gpu, "zero-copy-read", GIB),
        .write = transfer_of(gpu, "zero-copy-write", GIB),
        .fault = {latency_of(gpu, "gpu-first-touch"), migration},
        .to_device = {latency_of(gpu, "prefetch-to-device"), migration},
        .to_host = transfer_of(gpu, "prefetch-to-host", 16 * MIB),
    };
}

/** A rate within the die, for each compute unit. It is published for one GPU with that die. */
static double unit_rate_of(const char *quantity)
{
    return rate_of(only(MEASURED_DIE, quantity)) / umx_specs_of(MEASURED_DIE)->compute_units;
}

/** One kernel after another. A GPU's own figure is preferred to its lender's. */
static double launch_of(const char *gpu, const char *lender)
{
    const struct umx_published *own = only(gpu, "shortest-kernel");
    return seconds_of(own ? own : only(lender, "launch"));
}

struct rates rates_of(const char *gpu, const char *lender, double migration)
{
    const struct umx_specs *specs = umx_specs_of(gpu);
    return (struct rates){
        .compute_units = specs->compute_units,
        .hbm = rate_of(only(gpu, "hbm")),
        .die.hertz = specs->clock_mhz * 1e6,
        .die.launch = launch_of(gpu, lender),
        .die.wait = seconds_of(only(lender, "wait")),
        .die.hardware_add = seconds_of(only(lender, "hardware-adds")) / ADDS_PER_ADDRESS,
        .die.cas_add = seconds_of(only(lender, "cas-adds")) / ADDS_PER_ADDRESS,
        .die.l1_rate = unit_rate_of("l1"),
        .die.l2_rate = unit_rate_of("l2"),
        .die.lds_rate = unit_rate_of("lds"),
        .die.l2_bytes = (double)(specs->l2_mib * MIB),
        .die.l1_cycles = specs->l1_cycles,
        .die.l2_cycles = specs->l2_cycles,
        .die.load_cycles = specs->load_cycles,
        .link = link_of(lender, migration),
        .link_borrowed = strcmp(gpu, lender) != 0,
    };
}
