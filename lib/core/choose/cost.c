/* Nothing overlaps, and the buffer starts on the host, allocated and filled. */
#include "core/choose/cost.h"

#include "base/util.h"

#include <math.h>

struct bill {
    const struct umx_route *route;
    const umx_workload *work;
    const struct umx_curve *rates;
    struct umx_cost cost;
};

static struct umx_term price(const struct bill *bill, enum umx_rate rate, double bytes)
{
    const struct umx_curve *curve = &bill->rates[rate];
    return (struct umx_term){.bytes = bytes,
                             .each = umx_curve_seconds(curve, fmax(bytes, 1)),
                             .basis = curve->basis,
                             .source = curve->source,
                             .assumption = curve->assumption};
}

static struct umx_term slower(struct umx_term a, struct umx_term b)
{
    return isnan(a.each) || a.each >= b.each ? a : b;
}

static void add(struct bill *bill, enum umx_part part, const char *what, double count,
                struct umx_term term)
{
    if (count <= 0)
        return;
    term.part = part;
    term.what = what;
    term.count = count;
    bill->cost.terms[bill->cost.count++] = term;
    bill->cost.seconds += count * term.each;
}

static double touched(const struct bill *bill)
{
    return ceil((double)bill->work->bytes * bill->work->fraction);
}

static double kernels(const struct bill *bill)
{
    return (double)bill->work->steps * bill->work->passes;
}

static double times(const struct bill *bill, umx_when when)
{
    return when == UMX_EACH_STEP ? (double)bill->work->steps : when == UMX_ONCE;
}

/** The bytes that one pass moves each way. */
struct traffic {
    double read, written;
};

static struct traffic traffic_of(umx_use use, double bytes)
{
    return (struct traffic){use & UMX_USE_READ ? bytes : 0, use & UMX_USE_WRITE ? bytes : 0};
}

static struct traffic asked_traffic(const struct bill *bill)
{
    const umx_workload *work = bill->work;
    if (work->read_bytes + work->written_bytes > 0)
        return (struct traffic){work->read_bytes, work->written_bytes};
    return traffic_of(work->gpu, touched(bill));
}

/* What reaches the memory. */
static struct traffic gpu_traffic(const struct bill *bill)
{
    struct traffic asked = asked_traffic(bill);
    if (!bill->route->cached)
        return asked;
    return (struct traffic){fmin(asked.read, touched(bill)), fmin(asked.written, touched(bill))};
}

/* One pass whose reads and writes go on side by side. The rate of writes follows that of reads. */
static struct umx_term overlapped(const struct bill *bill, enum umx_rate reads,
                                  struct traffic traffic)
{
    struct umx_term read = price(bill, reads, traffic.read);
    struct umx_term write = price(bill, reads + 1, traffic.written);
    return traffic.written == 0 ? read : traffic.read == 0 ? write : slower(read, write);
}

static struct umx_term far_pass(const struct bill *bill, enum umx_rate rate, double bytes)
{
    struct umx_term term = price(bill, rate, ceil(bytes / UMX_PAGE_BYTES) * UMX_PAGE_BYTES);
    term.penalty = term.assumption;
    return term;
}

/* No rate is published for a CPU pass over device memory. Unless a survey has timed it, it is
 * priced as a pass over host memory plus a copy of each page in both directions. So it can never
 * beat the strategies that copy. */
static void add_cpu_passes_of(struct bill *bill, double count, double bytes)
{
    const struct umx_route *route = bill->route;
    bool far = route->strategy->host_kind == UMX_KIND_DEVICE && !umx_node_is_apu(route->node);
    bool guessed = bill->rates[UMX_RATE_CPU_FAR_READ].assumption;
    if (!far || guessed)
        add(bill, UMX_PART_CPU, "CPU pass", count,
            overlapped(bill, UMX_RATE_CPU_READ, traffic_of(bill->work->cpu, bytes)));
    umx_use use = !far ? UMX_USE_NONE : guessed ? UMX_USE_READWRITE : bill->work->cpu;
    if (use & UMX_USE_WRITE)
        add(bill, UMX_PART_CPU, "CPU access, to the device", count,
            far_pass(bill, UMX_RATE_CPU_FAR_WRITE, bytes));
    if (use & UMX_USE_READ)
        add(bill, UMX_PART_CPU, "CPU access, from the device", count,
            far_pass(bill, UMX_RATE_CPU_FAR_READ, bytes));
}

static void add_cpu_passes(struct bill *bill)
{
    const umx_workload *work = bill->work;
    double part = bill->route->cpu_part, later = part > 0 ? (double)work->steps - 1 : 0;
    add_cpu_passes_of(bill, (double)work->steps - later,
                      work->cpu_fraction > 0 ? (double)work->bytes : touched(bill));
    add_cpu_passes_of(bill, later, part);
}

/* The rate of the memory that kernels use without a link. On an APU it depends on the allocator. */
static enum umx_rate local_rate(const struct umx_route *route)
{
    bool writes = route->work->gpu == UMX_USE_WRITE;
    if (route->strategy->kind == UMX_KIND_DEVICE || !umx_node_is_apu(route->node))
        return writes ? UMX_RATE_DEVICE_WRITE : UMX_RATE_DEVICE_READ;
    if (route->on_demand)
        return UMX_RATE_PAGED;
    return writes ? UMX_RATE_HOST_WRITE : UMX_RATE_HOST_READ;
}

/* Reads and writes share the memory's bandwidth. */
static struct umx_term local_pass(const struct bill *bill)
{
    struct traffic traffic = gpu_traffic(bill);
    return price(bill, local_rate(bill->route), traffic.read + traffic.written);
}

/* Times that are published for several sizes include the kernel's launch. A single rate does
 * not. */
static bool needs_launch(const struct bill *bill, enum umx_rate rate)
{
    return bill->rates[rate].count == 1;
}

static struct umx_term host_atomics(const struct bill *bill)
{
    struct umx_slowdown slowdown = umx_slowdown_of_host_atomics();
    struct umx_term term = local_pass(bill);
    if (needs_launch(bill, local_rate(bill->route)))
        term.each += price(bill, UMX_RATE_LAUNCH, 0).each;
    return (struct umx_term){
        .bytes = touched(bill),
        .each = term.each * slowdown.times,
        .basis = UMX_BASIS_MODELLED,
        .source = slowdown.source,
        .penalty = true,
        .assumption = "Atomics are taken to slow a kernel on host memory as much as they did in "
                      "one benchmark; their number and contention are not known."};
}

/* The cache and the memory work side by side, so only what the cache takes longer counts. */
static void add_repeats(struct bill *bill, struct umx_term pass)
{
    struct traffic asked = asked_traffic(bill), served = gpu_traffic(bill);
    double bytes = asked.read + asked.written - served.read - served.written;
    struct umx_term term = price(bill, UMX_RATE_CACHE, bytes);
    if (bytes <= 0 || !(term.each > pass.each))
        return;
    term.each -= pass.each;
    term.bytes = 0;
    add(bill, UMX_PART_GPU, "further time for repeats, from the cache", kernels(bill), term);
}

/* Atomics on a block that stays in the cache are taken to be done there, with no penalty. */
static void add_gpu_passes(struct bill *bill)
{
    enum umx_rate rate = bill->route->on_host ? UMX_RATE_HOST_READ : local_rate(bill->route);
    struct umx_term link = overlapped(bill, UMX_RATE_HOST_READ, gpu_traffic(bill));
    if (!bill->route->on_host)
        add(bill, UMX_PART_GPU,
            bill->work->gpu == UMX_USE_READWRITE ? "GPU read and write, local" : "GPU pass, local",
            kernels(bill), local_pass(bill));
    else if (bill->work->atomics && !bill->route->cached)
        add(bill, UMX_PART_GPU, "GPU atomics over the link", kernels(bill),
            slower(link, host_atomics(bill)));
    else
        add(bill, UMX_PART_GPU, "GPU pass over the link", kernels(bill), link);
    add_repeats(bill, bill->cost.terms[bill->cost.count - 1]);
    if (needs_launch(bill, rate))
        add(bill, UMX_PART_GPU, "launch", kernels(bill), price(bill, UMX_RATE_LAUNCH, 0));
    if (bill->rates[UMX_RATE_WAIT].count > 0)
        add(bill, UMX_PART_GPU, "wait for the kernels",
            times(bill, bill->work->cpu ? UMX_EACH_STEP : UMX_ONCE), price(bill, UMX_RATE_WAIT, 0));
}

/* The CPU's first pass finds the pages on the host, and it pulls them back after the last kernel
 * only to read results. */
static void add_returns(struct bill *bill, double trips, double bytes)
{
    add(bill, UMX_PART_MOVES, "return of pages to the host",
        umx_wants_results(bill->work) ? trips : trips - 1, price(bill, UMX_RATE_TO_HOST, bytes));
}

static bool pageable_migrates(const struct bill *bill)
{
    return bill->route->node->kinds[UMX_KIND_SYSTEM].behaviour.gpu == UMX_ACCESS_MIGRATE;
}

/* With XNACK on, the runtime can let a copy fault malloc memory in. The copy is then about as slow
 * as a fault, and leaves the pages on the GPU. */
static bool copy_faults(const struct bill *bill, struct umx_term copy)
{
    return bill->route->node->kinds[UMX_KIND_SYSTEM].behaviour.cpu == UMX_ACCESS_MIGRATE &&
           copy.each > price(bill, UMX_RATE_FAULT, copy.bytes).each / 2;
}

/* The published gain of a small pageable copy is a few microseconds. With XNACK on another release
 * can lose milliseconds there, so only a survey is trusted to show that gain. */
static struct umx_term copy_of(const struct bill *bill, enum umx_rate pinned,
                               enum umx_rate pageable, double bytes)
{
    struct umx_term safe = price(bill, pinned, bytes), copy = price(bill, pageable, bytes);
    if (bill->route->strategy->host_kind != UMX_KIND_SYSTEM)
        return safe;
    if (!pageable_migrates(bill) || copy.basis != UMX_BASIS_DOCUMENTED || !(copy.each < safe.each))
        return copy;
    safe.basis = UMX_BASIS_MODELLED;
    safe.assumption = "With XNACK on, a pageable copy is taken to be no faster than a pinned one.";
    return safe;
}

static void add_copies_of_parts(struct bill *bill)
{
    umx_copies in = bill->route->in, out = bill->route->out;
    add(bill, UMX_PART_MOVES, "copy of a part to the device", in.parts,
        copy_of(bill, UMX_RATE_PINNED_IN, UMX_RATE_PAGEABLE_IN, in.part_bytes));
    add(bill, UMX_PART_MOVES, "copy of a part to the host", out.parts,
        copy_of(bill, UMX_RATE_PINNED_OUT, UMX_RATE_PAGEABLE_OUT, out.part_bytes));
}

static void add_copies(struct bill *bill)
{
    bool pageable = bill->route->strategy->host_kind == UMX_KIND_SYSTEM;
    double bytes = (double)bill->work->bytes;
    double ins = bill->route->in.whole, outs = bill->route->out.whole;
    struct umx_term in = copy_of(bill, UMX_RATE_PINNED_IN, UMX_RATE_PAGEABLE_IN, bytes);
    struct umx_term out = copy_of(bill, UMX_RATE_PINNED_OUT, UMX_RATE_PAGEABLE_OUT, bytes);
    bool faults = pageable && copy_faults(bill, in);
    if (faults && ins >= outs) /* The copy in has faulted the pages for the copy out. */
        out = price(bill, UMX_RATE_PINNED_OUT, bytes);
    add(bill, UMX_PART_MOVES, "copy to the device", ins, in);
    add(bill, UMX_PART_MOVES, "copy to the host", outs, out);
    add_copies_of_parts(bill);
    if (faults && bill->work->cpu)
        add_returns(bill, fmax(ins, outs), bytes);
}

static void add_faults(struct bill *bill, double trips)
{
    add(bill, UMX_PART_MOVES, "faults that pull pages in", trips,
        price(bill, UMX_RATE_FAULT, bill->route->paged_bytes));
}

/* Between the steps only the CPU's part goes back and forth. The results come back whole. */
static void add_trips_of_part(struct bill *bill, const char *what, enum umx_rate rate, double whole)
{
    double later = (double)bill->work->steps - 1, bytes = fmin(bill->route->cpu_paged_bytes, whole);
    add(bill, UMX_PART_MOVES, "return of a part to the host", later,
        price(bill, UMX_RATE_TO_HOST, bytes));
    add(bill, UMX_PART_MOVES, what, later, price(bill, rate, bytes));
    add_returns(bill, 1, whole);
}

static void add_prefetches(struct bill *bill)
{
    const struct umx_route *route = bill->route;
    double bytes = (double)bill->work->bytes;
    add(bill, UMX_PART_MOVES, "prefetch to the device",
        route->cpu_part > 0 ? 1 : times(bill, route->to_device),
        price(bill, UMX_RATE_TO_DEVICE, bytes));
    if (route->cpu_part > 0 && route->returns)
        add_trips_of_part(bill, "prefetch of that part", UMX_RATE_TO_DEVICE, bytes);
    add(bill, UMX_PART_MOVES, "prefetch to the host", times(bill, route->to_host),
        price(bill, UMX_RATE_TO_HOST, bytes));
    if (bill->work->shared && route->migrates && route->returns) {
        add_faults(bill, kernels(bill));
        add(bill, UMX_PART_MOVES, "return of pages to the host", kernels(bill),
            price(bill, UMX_RATE_TO_HOST, route->paged_bytes));
    }
}

/* Pages that the CPU shares, or that do not fit, go back and forth for every kernel. */
static void add_migration(struct bill *bill)
{
    const struct umx_route *route = bill->route;
    double trips = times(bill, route->returns ? UMX_EACH_STEP : UMX_ONCE);
    bool each_kernel = route->thrashes || (route->returns && bill->work->shared);
    if (!each_kernel && route->returns && route->cpu_part > 0) {
        add_faults(bill, 1);
        add_trips_of_part(bill, "faults that pull that part in", UMX_RATE_FAULT,
                          route->paged_bytes);
        return;
    }
    trips = each_kernel ? fmax(trips, kernels(bill)) : trips;
    add_faults(bill, trips);
    if (route->thrashes)
        add(bill, UMX_PART_MOVES, "eviction to the host", trips,
            price(bill, UMX_RATE_TO_HOST, route->paged_bytes));
    else if (route->returns)
        add_returns(bill, trips, route->paged_bytes);
}

/* Host pages that are mapped only at their first fault. */
static void add_mapping(struct bill *bill)
{
    const struct umx_route *route = bill->route;
    const struct umx_node *node = route->node;
    bool registered =
        route->strategy->host_kind == UMX_KIND_REGISTERED && node->xnack && !node->hip_5;
    bool in_place = route->on_demand && !route->migrates;
    if (!(registered || in_place))
        return;
    struct umx_term term = price(bill, UMX_RATE_FAULT, route->paged_bytes);
    if (umx_node_is_apu(node)) {
        add(bill, UMX_PART_MOVES, "faults at the GPU's first touch", 1, term);
        return;
    }
    term.basis = UMX_BASIS_MODELLED;
    term.assumption = registered
                          ? "With XNACK on, HIP 6 maps registered pages at their first fault, "
                            "which is priced as a fault that moves them."
                          : "A fault that maps pages in place is priced as one that moves them.";
    add(bill, UMX_PART_MOVES, "faults that map pages", 1, term);
}

static void add_moves(struct bill *bill)
{
    const struct umx_route *route = bill->route;
    if (umx_strategy_copies(route->strategy))
        add_copies(bill);
    else if (route->strategy->prefetches && route->node->svm && !umx_node_is_apu(route->node))
        add_prefetches(bill);
    else if (route->migrates)
        add_migration(bill);
}

struct umx_cost umx_cost_of(const struct umx_route *route, const struct umx_curve *rates)
{
    struct bill bill = {.route = route, .work = route->work, .rates = rates};
    if (route->work->cpu)
        add_cpu_passes(&bill);
    if (route->work->gpu) {
        add_mapping(&bill);
        add_moves(&bill);
        add_gpu_passes(&bill);
    }
    return bill.cost;
}
