/* Which published figure each parameter is. gpus/published.c has the figures and their sources. */
#include "emu/timing/rates.h"

#include "gpus/published.h"
#include "gpus/specs.h"

#include <math.h>
#include <string.h>

#define KIB ((size_t)1 << 10)
#define MIB (KIB << 10)
#define GIB (MIB << 10)

/* Bytes a second, for faults and for prefetches to an MI250X. The published rates are 4.8 to 6.1
 * GB/s from 16 MiB. No one of them suits all sizes, so this is fitted to them. */
#define MIGRATION_RATE 5.4e9

/* The benchmark of atomics makes 10^7 adds onto four addresses. */
#define ADDS_PER_ADDRESS (1e7 / 4)

static double seconds_of(const struct umx_published *figure)
{
    return figure ? umx_published_work_seconds(figure) : 0;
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

/** For a transfer that is published only as a rate at 1 KiB. */
static double latency_from_rate(const char *gpu, const char *quantity)
{
    return KIB / rate_of(umx_published_at(gpu, quantity, KIB));
}

/** That of the largest size. */
static double last_rate_of(const char *gpu, const char *quantity)
{
    const struct umx_published *last = NULL;
    for (const struct umx_published *f = NULL; (f = umx_published_next(gpu, quantity, f));)
        last = f;
    return rate_of(last);
}

/** A rate within the die, for each compute unit of the GPU that it is published for. */
static double unit_rate_of(const char *gpu, const char *quantity)
{
    return rate_of(only(gpu, quantity)) / umx_specs_of(gpu)->compute_units;
}

static void set_mi250x(struct rates *rates)
{
    const char *gpu = "mi250x";
    rates->die.launch = seconds_of(only(gpu, "launch"));
    rates->die.wait = seconds_of(only(gpu, "wait"));
    rates->die.event = seconds_of(only(gpu, "event"));
    rates->die.hardware_add = seconds_of(only(gpu, "hardware-adds")) / ADDS_PER_ADDRESS;
    rates->die.cas_add = seconds_of(only(gpu, "cas-adds")) / ADDS_PER_ADDRESS;
    rates->die.l1_rate = unit_rate_of("mi210", "l1");
    rates->die.l2_rate = unit_rate_of("mi210", "l2");
    rates->die.lds_rate = unit_rate_of("mi210", "lds");
    rates->link = (struct link_rates){
        .copy = {seconds_of(only(gpu, "pinned-copy-latency")), rate_of(only(gpu, "pinned-copy"))},
        .copy_out = rate_of(only(gpu, "pinned-copy")),
        .read = {seconds_of(only(gpu, "zero-copy-read-start")),
                 last_rate_of(gpu, "zero-copy-read")},
        .write = transfer_of(gpu, "zero-copy-write", GIB),
        .fault = {latency_of(gpu, "gpu-first-touch"), MIGRATION_RATE},
        .to_device = {latency_of(gpu, "prefetch-to-device"), MIGRATION_RATE},
        .to_host = transfer_of(gpu, "prefetch-to-host", 16 * MIB),
    };
    rates->peers = (struct peer_rates){
        .copy = transfer_of(gpu, "peer-copy-1", GIB),
        .engine = last_rate_of(gpu, "peer-copy-4"),
        .access = transfer_of(gpu, "peer-write-1", GIB),
        .fault = transfer_of(gpu, "peer-fault", GIB),
        .prefetch = transfer_of(gpu, "peer-prefetch", GIB),
    };
}

static void set_mi210(struct rates *rates)
{
    rates->die.launch = seconds_of(only("mi210", "shortest-kernel"));
    rates->borrowed = (struct borrowed){.link = true, .paging = true};
}

/** The two have the same chiplets. The shortest kernel that is published is a copy. LDS moves as
 * much in a cycle as that of gfx90a. */
static void set_gfx942(struct rates *rates)
{
    rates->die.launch = latency_from_rate("mi300a", "copy-in-gpu");
    rates->die.hardware_add = seconds_of(only("mi300a", "contended-add"));
    rates->die.l1_rate = unit_rate_of("mi300x", "l1");
    rates->die.l2_rate = unit_rate_of("mi300x", "l2");
    rates->die.lds_rate *= rates->die.hertz / (umx_specs_of("mi210")->clock_mhz * 1e6);
    rates->borrowed.cas = true;
}

/** Sets the rates between two GPUs that @p links join, which one engine can fill. */
static void set_peers(struct rates *rates, double copy, double access, unsigned links)
{
    rates->peers.copy = (struct transfer){rates->link.copy.latency, copy / links};
    rates->peers.engine = copy;
    rates->peers.access = (struct transfer){rates->die.launch, access / links};
}

/** A copy engine's latency is the time of the shortest copy that is published, a pageable one. */
static void set_mi300a(struct rates *rates)
{
    const char *gpu = "mi300a";
    set_gfx942(rates);
    rates->link.copy = (struct transfer){latency_from_rate(gpu, "pageable-copy-in"),
                                         last_rate_of(gpu, "pinned-copy-in")};
    rates->link.copy_out = last_rate_of(gpu, "pinned-copy-out");
    rates->apu = (struct apu_rates){
        .mapped = rate_of(only(gpu, "zero-copy-read")),
        .paged = rate_of(only(gpu, "paged-stream")),
        .mapping = {seconds_of(only(gpu, "fault-latency")), rate_of(only(gpu, "map-on-demand"))},
    };
    set_peers(rates, rate_of(only(gpu, "peer-copy-2")), rate_of(only(gpu, "peer-write-2")), 2);
}

/** No rate is published for a kernel's reads of the host's memory, so they have that of a copy. */
static void set_mi300x(struct rates *rates)
{
    const char *gpu = "mi300x";
    set_gfx942(rates);
    double latency = seconds_of(only(gpu, "pinned-copy-latency"));
    rates->link.copy = (struct transfer){latency, last_rate_of(gpu, "pinned-copy-in")};
    rates->link.copy_out = last_rate_of(gpu, "pinned-copy-out");
    rates->link.read = rates->link.copy;
    rates->link.write = (struct transfer){latency, last_rate_of(gpu, "zero-copy-write")};
    rates->borrowed.paging = true;
    set_peers(rates, rate_of(only(gpu, "peer-copy-1")), rate_of(only(gpu, "peer-write-1")), 1);
}

/* Most is published for the MI250X, so each of the others starts from its figures. */
static const struct {
    const char *gpu;
    void (*set)(struct rates *rates);
} differences[] = {{"mi210", set_mi210}, {"mi300a", set_mi300a}, {"mi300x", set_mi300x}};

struct rates rates_of(const char *gpu)
{
    const struct umx_specs *specs = umx_specs_of(gpu);
    struct rates rates = {
        .compute_units = specs->compute_units,
        .hbm = rate_of(only(gpu, "hbm")),
        .die.hertz = specs->clock_mhz * 1e6,
        .die.l2_bytes = (double)(specs->l2_mib * MIB),
        .die.l1_cycles = specs->l1_cycles,
        .die.l2_cycles = specs->l2_cycles,
        .die.load_cycles = specs->load_cycles,
    };
    set_mi250x(&rates);
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (strcmp(differences[i].gpu, gpu) == 0)
            differences[i].set(&rates);
    return rates;
}
