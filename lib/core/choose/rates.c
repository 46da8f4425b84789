#include "core/choose/rates.h"

#include "base/util.h"
#include "gpus/published.h"

#include <math.h>
#include <string.h>

/* Above this size, the published rate of a pageable copy falls from about 20 GB/s to under 4. */
#define PAGEABLE_CLIFF (16 * UMX_MIB)

#define NOT_SURVEYED "", UMX_KIND_COUNT

static const struct {
    const char *row; /* The survey's case and kind. */
    umx_kind kind;
    const char *quantity, *or_else; /* In gpus/published.c. */
} origins[UMX_RATES] = {
    [UMX_RATE_DEVICE_READ] = {"read", UMX_KIND_DEVICE, "hbm", ""},
    [UMX_RATE_DEVICE_WRITE] = {"write", UMX_KIND_DEVICE, "hbm-write", "hbm"},
    [UMX_RATE_HOST_READ] = {"read", UMX_KIND_PINNED, "zero-copy-read", ""},
    [UMX_RATE_HOST_WRITE] = {"write", UMX_KIND_PINNED, "zero-copy-write", "zero-copy-read"},
    [UMX_RATE_CACHE] = {NOT_SURVEYED, "l2", ""},
    [UMX_RATE_PAGED] = {"read", UMX_KIND_MANAGED, "paged-stream", ""},
    [UMX_RATE_PINNED_IN] = {"copy-to-device", UMX_KIND_PINNED, "pinned-copy-in", ""},
    [UMX_RATE_PINNED_OUT] = {"copy-to-host", UMX_KIND_PINNED, "pinned-copy-out", ""},
    [UMX_RATE_PAGEABLE_IN] = {"copy-to-device", UMX_KIND_SYSTEM, "pageable-copy-in", ""},
    [UMX_RATE_PAGEABLE_OUT] = {"copy-to-host", UMX_KIND_SYSTEM, "pageable-copy-out", ""},
    [UMX_RATE_FAULT] = {"gpu-first-touch", UMX_KIND_MANAGED, "gpu-first-touch", ""},
    [UMX_RATE_TO_DEVICE] = {"prefetch-to-device", UMX_KIND_MANAGED, "prefetch-to-device", ""},
    [UMX_RATE_TO_HOST] = {"prefetch-to-host", UMX_KIND_MANAGED, "prefetch-to-host", ""},
    [UMX_RATE_CPU_READ] = {"cpu-read", UMX_KIND_PINNED, "cpu-stream", ""},
    [UMX_RATE_CPU_WRITE] = {"cpu-write", UMX_KIND_PINNED, "cpu-stream", ""},
    [UMX_RATE_CPU_FAR_READ] = {"cpu-read", UMX_KIND_DEVICE, "", ""},
    [UMX_RATE_CPU_FAR_WRITE] = {"cpu-write", UMX_KIND_DEVICE, "", ""},
    [UMX_RATE_LAUNCH] = {NOT_SURVEYED, "launch", ""},
    [UMX_RATE_WAIT] = {NOT_SURVEYED, "wait", ""},
    [UMX_RATE_SET_UP_DEVICE] = {NOT_SURVEYED, "allocate-device", ""},
    [UMX_RATE_SET_UP_PINNED] = {NOT_SURVEYED, "allocate-pinned", ""},
    [UMX_RATE_SET_UP_PAGED] = {NOT_SURVEYED, "map-on-demand", ""},
};

enum umx_rate umx_rate_of_row(const char *name, umx_kind kind)
{
    enum umx_rate rate = 0;
    while (rate < UMX_RATES && (origins[rate].kind != kind || strcmp(origins[rate].row, name) != 0))
        rate++;
    return rate;
}

/* A rate with no size is taken to be for a large block, and a time with no size for one byte. */
static struct umx_curve published(const char *platform, const char *quantity)
{
    struct umx_curve curve = {.basis = UMX_BASIS_DOCUMENTED};
    for (const struct umx_published *f = NULL; (f = umx_published_next(platform, quantity, f));) {
        if (f->bytes)
            umx_curve_add(&curve, (double)f->bytes, umx_published_work_seconds(f));
        else if (f->gb_per_s > 0)
            umx_curve_add(&curve, UMX_GIB, UMX_GIB / f->gb_per_s / 1e9);
        else
            umx_curve_add(&curve, 1, umx_published_work_seconds(f));
        curve.source = f->source;
    }
    return curve;
}

static void stand_in(struct umx_curve *rate, struct umx_curve other, const char *assumption)
{
    *rate = other;
    rate->basis = UMX_BASIS_MODELLED;
    rate->assumption = assumption;
}

static struct umx_curve up_to(struct umx_curve curve, size_t bytes)
{
    while (curve.count > 0 && curve.points[curve.count - 1].bytes > (double)bytes)
        curve.count--;
    return curve;
}

static void price_cpu_as_after_prefetch(struct umx_curve *rates, const char *platform)
{
    static const char cpu[] = "The CPU's pass is priced as the only one published for the node: "
                              "a write to managed memory by the cores of one NUMA domain.";
    stand_in(&rates[UMX_RATE_CPU_READ], published(platform, "cpu-write-after-prefetch"), cpu);
    rates[UMX_RATE_CPU_WRITE] = rates[UMX_RATE_CPU_READ];
}

static void price_far_cpu_as_copies(struct umx_curve *rates)
{
    static const char far[] = "No rate is published for the CPU on hipMalloc memory, so each page "
                              "is priced as a copy both ways, which should be too slow.";
    stand_in(&rates[UMX_RATE_CPU_FAR_READ], up_to(rates[UMX_RATE_PINNED_OUT], UMX_PAGE_BYTES), far);
    stand_in(&rates[UMX_RATE_CPU_FAR_WRITE], up_to(rates[UMX_RATE_PINNED_IN], UMX_PAGE_BYTES), far);
}

static void raise_to(struct umx_curve *curve, const struct umx_curve *least)
{
    for (struct umx_point *point = curve->points; point < curve->points + curve->count; point++)
        point->seconds = fmax(point->seconds, umx_curve_seconds(least, point->bytes));
}

/* The published pageable copies have XNACK on, where a kernel makes the small ones. With XNACK off
 * they go through a copy engine, as pinned ones do. */
static void remove_pageable_cliff(struct umx_curve *rates)
{
    static const char pins[] = "With XNACK off the runtime pins pageable memory, so the rate at 16 "
                               "MiB is taken to hold above it, without the fall that XNACK brings. "
                               "A small copy is taken to be no faster than a pinned one.";
    for (enum umx_rate copy = UMX_RATE_PAGEABLE_IN; copy <= UMX_RATE_PAGEABLE_OUT; copy++)
        stand_in(&rates[copy], up_to(rates[copy], PAGEABLE_CLIFF), pins);
    raise_to(&rates[UMX_RATE_PAGEABLE_IN], &rates[UMX_RATE_PINNED_IN]);
    raise_to(&rates[UMX_RATE_PAGEABLE_OUT], &rates[UMX_RATE_PINNED_OUT]);
}

/* For copies to the host that are published at one large size, which shows no latency. */
static void price_copy_out_as_in(struct umx_curve *rates)
{
    static const char alike[] = "A copy to the host is priced as one to the device: they take the "
                                "same time at the one size that is published for both.";
    stand_in(&rates[UMX_RATE_PINNED_OUT], rates[UMX_RATE_PINNED_IN], alike);
    stand_in(&rates[UMX_RATE_PAGEABLE_OUT], rates[UMX_RATE_PAGEABLE_IN], alike);
}

/* For a rate that is published only for large sizes. */
static struct umx_curve after_latency(struct umx_curve rate, double latency)
{
    struct umx_curve curve = rate;
    curve.count = 0;
    umx_curve_add(&curve, UMX_PAGE_BYTES, latency);
    umx_curve_add(&curve, UMX_GIB, latency + umx_curve_seconds(&rate, UMX_GIB));
    return curve;
}

/* The benchmark of a kernel's reads never takes under 12 us, even on the GPU's own memory. So the
 * time for its smallest size is replaced by one that leaves this out. */
static void correct_shortest_read(struct umx_curve *rates, const char *platform)
{
    struct umx_curve start = published(platform, "zero-copy-read-start");
    if (start.count > 0)
        rates[UMX_RATE_HOST_READ].points[0].seconds = start.points[0].seconds;
}

static void price_faults_as_mapping(struct umx_curve *rates, const char *platform)
{
    struct umx_curve latency = published(platform, "fault-latency");
    if (latency.count > 0 && rates[UMX_RATE_SET_UP_PAGED].count > 0)
        stand_in(&rates[UMX_RATE_FAULT],
                 after_latency(rates[UMX_RATE_SET_UP_PAGED], latency.points[0].seconds),
                 "The GPU's first touch is priced as one fault's latency, and then each page at "
                 "the best published rate of faults.");
}

/* For a GPU whose link has only its peak rates and one latency published. */
static void price_link_by_peaks(struct umx_curve *rates, const char *platform)
{
    static const enum umx_rate peaks[] = {UMX_RATE_HOST_READ, UMX_RATE_HOST_WRITE,
                                          UMX_RATE_PINNED_IN, UMX_RATE_PINNED_OUT};
    double latency = published(platform, "pinned-copy-latency").points[0].seconds;
    rates[UMX_RATE_HOST_READ] = rates[UMX_RATE_PINNED_IN];
    for (const enum umx_rate *rate = peaks; rate < peaks + UMX_COUNT(peaks); rate++)
        stand_in(&rates[*rate], after_latency(rates[*rate], latency),
                 "Crossing the link is priced as the latency of a small copy, and then a peak "
                 "rate. A kernel's reads have that of a copy.");
    static const char pageable[] = "A copy of malloc memory is priced as one of pinned memory, "
                                   "which is the best that it can be.";
    stand_in(&rates[UMX_RATE_PAGEABLE_IN], rates[UMX_RATE_PINNED_IN], pageable);
    stand_in(&rates[UMX_RATE_PAGEABLE_OUT], rates[UMX_RATE_PINNED_OUT], pageable);
}

static void price_rest_as_mi250x(struct umx_curve *rates)
{
    for (enum umx_rate rate = UMX_RATE_FAULT; rate <= UMX_RATE_TO_HOST; rate++)
        stand_in(&rates[rate], published("mi250x", origins[rate].quantity),
                 "No rate is published for moving pages on this GPU, so an MI250X's is taken.");
    stand_in(&rates[UMX_RATE_CPU_READ], published("mi250x", "cpu-write-after-prefetch"),
             "The CPU is taken to be as fast as that of an MI250X node.");
    rates[UMX_RATE_CPU_WRITE] = rates[UMX_RATE_CPU_READ];
}

static void price_launch_as_shortest_copy(struct umx_curve *rates)
{
    struct umx_curve copy = published("mi300a", "copy-in-gpu");
    copy.points[0].bytes = 1;
    copy.count = 1;
    stand_in(&rates[UMX_RATE_LAUNCH], copy,
             "A launch is priced as the shortest kernel that is published for an MI300: a copy of "
             "1 KiB.");
}

void umx_rates_published(struct umx_curve rates[UMX_RATES], const struct umx_platform *platform,
                         bool xnack)
{
    for (enum umx_rate rate = 0; rate < UMX_RATES; rate++) {
        rates[rate] = published(platform->name, origins[rate].quantity);
        if (rates[rate].count == 0)
            rates[rate] = published(platform->name, origins[rate].or_else);
    }
    correct_shortest_read(rates, platform->name);
    price_faults_as_mapping(rates, platform->name);
    if (platform->stand_ins & UMX_LINK_BY_PEAKS)
        price_link_by_peaks(rates, platform->name);
    if (platform->stand_ins & UMX_REST_AS_MI250X)
        price_rest_as_mi250x(rates);
    if (platform->stand_ins & UMX_CPU_AS_AFTER_PREFETCH)
        price_cpu_as_after_prefetch(rates, platform->name);
    if (platform->stand_ins & UMX_FAR_CPU_AS_COPIES)
        price_far_cpu_as_copies(rates);
    if (platform->stand_ins & UMX_NO_CLIFF_WITHOUT_XNACK && !xnack)
        remove_pageable_cliff(rates);
    if (platform->stand_ins & UMX_COPY_OUT_AS_IN)
        price_copy_out_as_in(rates);
    if (rates[UMX_RATE_CACHE].count == 0 && platform->specs.l2_mib)
        stand_in(&rates[UMX_RATE_CACHE], published("mi210", "l2"),
                 "The cache is taken to be as fast as that of an MI210, where it was measured.");
    if (platform->stand_ins & UMX_LAUNCH_AS_SHORTEST_COPY)
        price_launch_as_shortest_copy(rates);
    if (rates[UMX_RATE_LAUNCH].count == 0)
        stand_in(&rates[UMX_RATE_LAUNCH], published("mi250x", "launch"),
                 "A launch is taken to cost what it does on an MI250X.");
}

static struct umx_slowdown slowdown(const char *platform, const char *slow, const char *fast)
{
    const struct umx_published *figure = umx_published_next(platform, slow, NULL);
    return (struct umx_slowdown){
        figure->seconds / umx_published_next(platform, fast, NULL)->seconds, figure->source};
}

struct umx_slowdown umx_slowdown_of_host_atomics(void)
{
    return slowdown("mi300x", "managed-atomics", "device-atomics");
}

struct umx_slowdown umx_slowdown_of_cas(void)
{
    return slowdown("mi250x", "cas-adds", "hardware-adds");
}
