#include "emu/timing/cost.h"

#include <math.h>

enum { MOST_ADDRESSES = 4 }; /* The published atomics figures reach no further. */

static double transfer_time(struct transfer transfer, uint64_t bytes)
{
    return bytes ? transfer.latency + (double)bytes / transfer.rate : 0;
}

/** The bytes that have gone from one GPU to another. They are taken out of @p paging. */
static uint64_t take_crossed(struct paging *paging)
{
    uint64_t crossed =
        paging->from_peers < paging->to_device ? paging->from_peers : paging->to_device;
    paging->to_device -= crossed;
    paging->to_host -= crossed;
    return crossed;
}

static double fault_time(const struct rates *rates, struct paging paging)
{
    const struct link_rates *link = &rates->link;
    if (!paging.faults)
        return 0;
    if (rates->apu.mapping.rate > 0)
        return fmax(rates->apu.mapping.latency, (double)paging.in_place / rates->apu.mapping.rate);
    uint64_t crossed = take_crossed(&paging);
    double from_host = (double)paging.to_device / link->fault.rate;
    double arriving = crossed ? transfer_time(rates->peers.fault, crossed) + from_host
                              : hypot(link->fault.latency, from_host);
    return arriving + transfer_time(link->to_host, paging.to_host);
}

static double start_time(const struct rates *rates, const struct isa_counts *counts)
{
    double seconds = rates->die.launch;
    if (kernel_uses_host(rates, counts, false))
        seconds = fmax(seconds, rates->link.read.latency);
    if (kernel_uses_host(rates, counts, true))
        seconds = fmax(seconds, rates->link.write.latency);
    if (kernel_uses_peers(rates, counts))
        seconds = fmax(seconds, rates->peers.access.latency);
    return seconds;
}

/** Puts a transfer on each hop of its route. @p seconds is what one link would need for it. */
static void load_route(struct cost *cost, const struct wiring *wiring, unsigned from, unsigned to,
                       double seconds)
{
    if (seconds <= 0)
        return;
    struct route route = wiring_route(wiring, from, to);
    for (const uint8_t *hop = route.gpus; hop < route.gpus + route.hops; hop++)
        cost->wires[hop[0]][hop[1]] += seconds / wiring_links(wiring, hop[0], hop[1]);
}

static double busiest_wire(const struct cost *cost)
{
    double most = 0;
    for (unsigned from = 0; from < WIRING_GPUS; from++)
        for (unsigned to = 0; to < WIRING_GPUS; to++)
            most = cost->wires[from][to] > most ? cost->wires[from][to] : most;
    return most;
}

/** Over how many addresses a wave spreads its lanes, or 0 unless they contend for a few.
 *  Retries blur the ratio from run to run, so it is rounded to a power of two. */
static double contended_addresses(const struct isa_atomics *atomics)
{
    if (atomics->serial <= atomics->instructions)
        return 0;
    double addresses = exp2(round(log2((double)atomics->lanes / (double)atomics->serial)));
    return addresses <= MOST_ADDRESSES ? addresses : 0;
}

struct atomics_price {
    double seconds;
    double cas_seconds; /**< The part of those that CAS loops take. */
    uint64_t unpriced_lanes;
};

static void price_contended(struct atomics_price *price, const struct isa_atomics *atomics,
                            uint64_t updates, double seconds_each)
{
    double addresses = contended_addresses(atomics);
    if (addresses > 0)
        price->seconds += (double)updates / addresses * seconds_each;
    else
        price->unpriced_lanes += atomics->lanes;
}

static struct atomics_price price_atomics(const struct die_rates *die,
                                          const struct isa_counts *counts)
{
    const struct isa_atomics *device = counts->global[ISA_DEVICE];
    const struct isa_atomics *fp = &device[ISA_ATOMIC_FP];
    const struct isa_atomics *cas = &device[ISA_ATOMIC_CAS];
    struct atomics_price price = {.unpriced_lanes = device[ISA_ATOMIC_INT].lanes};

    price_contended(&price, cas, cas->lanes - cas->failed, die->cas_add);
    price.cas_seconds = price.seconds;
    price_contended(&price, fp, fp->lanes, die->hardware_add);
    for (int kind = 0; kind < ISA_ATOMIC_CLASSES; kind++)
        price.unpriced_lanes += counts->global[ISA_HOST][kind].lanes + counts->lds[kind].lanes;
    return price;
}

/** Adds the time of moving pages to @p cost. */
static struct cost with_paging(struct cost cost, const struct rates *rates,
                               const struct paging *paging, double seconds)
{
    cost.gpu = rates->gpu;
    cost.seconds += seconds;
    cost.unpriced |= seconds > 0 && rates->borrowed.paging;
    cost.busy[COST_PAGING] = seconds;
    cost.busy[COST_LINK_IN] += (double)paging->to_device / rates->link.copy.rate;
    cost.busy[COST_LINK_OUT] += (double)paging->to_host / rates->link.copy_out;
    return cost;
}

/** The caches and HBM serve their shares in turn, while the link works both ways at once. */
static double streaming_time(const struct bounds *bounds)
{
    return fmax(bounds->hbm + bounds->caches, fmax(bounds->link_in, bounds->link_out));
}

struct cost cost_of_kernel(const struct rates *rates, const struct isa_counts *counts,
                           const struct paging *paging)
{
    struct bounds bounds = kernel_bounds(rates, counts);
    struct cost cost = {
        .busy[COST_UNITS] = bounds.whole_die,
        .busy[COST_HBM] = bounds.hbm + fmin(bounds.caches, bounds.whole_die),
        .busy[COST_LINK_IN] = bounds.link_in,
        .busy[COST_LINK_OUT] = bounds.link_out,
    };
    for (unsigned peer = 0; peer < WIRING_GPUS; peer++) {
        load_route(&cost, rates->peers.wiring, peer, rates->gpu, bounds.peers[peer][0]);
        load_route(&cost, rates->peers.wiring, rates->gpu, peer, bounds.peers[peer][1]);
    }
    struct atomics_price atomics = price_atomics(&rates->die, counts);
    double streaming = fmax(streaming_time(&bounds), busiest_wire(&cost));
    double busy = fmax(streaming, atomics.seconds);
    double running = start_time(rates, counts) + busy;
    double computing = fmax(bounds.arithmetic, bounds.lds);
    cost.seconds = fmax(running, fmax(computing, bounds.latency));
    cost.compute = fmax(rates->die.launch + atomics.seconds, fmax(computing, bounds.latency));
    cost.latency = fmin(start_time(rates, counts), fmax(running - bounds.whole_die, 0));

    /* Atomics without a rate do no harm if they would hide behind the rest even in single file. */
    bool atomics_show =
        (double)atomics.unpriced_lanes * rates->die.hardware_add > fmax(busy, computing) ||
        (rates->borrowed.cas && atomics.cas_seconds > fmax(streaming, computing));
    bool waits_for_host =
        counts->waits[ISA_REACH_HOST] > counts->waves && bounds.latency > fmax(running, computing);
    bool uses_link = counts->read[ISA_HOST] || counts->written[ISA_HOST];
    cost.unpriced = atomics_show || waits_for_host || (uses_link && rates->borrowed.link);
    return with_paging(cost, rates, paging, fault_time(rates, *paging));
}

uint64_t copy_bytes_between(const struct copy_counts *counts)
{
    uint64_t bytes = 0;
    for (unsigned from = 0; from < WIRING_GPUS; from++)
        for (unsigned to = 0; to < WIRING_GPUS; to++)
            bytes += counts->between[from][to];
    return bytes;
}

/** The part of a copy that goes from one GPU to another, without its latency. */
static struct cost cost_between(const struct peer_rates *peers, const struct copy_counts *counts)
{
    struct cost cost = {0};
    for (unsigned from = 0; from < WIRING_GPUS; from++)
        for (unsigned to = 0; to < WIRING_GPUS; to++)
            load_route(&cost, peers->wiring, from, to,
                       (double)counts->between[from][to] / peers->copy.rate);
    cost.seconds = fmax(busiest_wire(&cost), (double)copy_bytes_between(counts) / peers->engine);
    return cost;
}

struct cost cost_of_copy(const struct rates *rates, const struct copy_counts *counts,
                         const struct paging *paging)
{
    const struct link_rates *link = &rates->link;
    double in = (double)counts->bytes[ISA_HOST][ISA_DEVICE];
    double out = (double)counts->bytes[ISA_DEVICE][ISA_HOST];
    double on_host = (double)counts->bytes[ISA_HOST][ISA_HOST];
    double local = (double)counts->bytes[ISA_DEVICE][ISA_DEVICE], across = in + out + on_host;
    double between = (double)copy_bytes_between(counts);
    struct cost cost = cost_between(&rates->peers, counts);
    cost.latency = between > across ? rates->peers.copy.latency : link->copy.latency;
    cost.seconds += cost.latency + (in + on_host) / link->copy.rate + out / link->copy_out +
                    2 * local / rates->hbm;
    cost.busy[COST_HBM] = (in + out + between + 2 * local) / rates->hbm;
    cost.busy[COST_LINK_IN] = (in + on_host) / link->copy.rate;
    cost.busy[COST_LINK_OUT] = (out + on_host) / link->copy_out;
    cost.unpriced = local > across + between || rates->borrowed.link;
    return with_paging(cost, rates, paging, fault_time(rates, *paging));
}

struct cost cost_of_event(const struct rates *rates)
{
    return (struct cost){
        .seconds = rates->die.event, .latency = rates->die.event, .gpu = rates->gpu};
}

struct cost cost_of_move(const struct rates *rates, const struct paging *paging)
{
    struct paging rest = *paging;
    double seconds = transfer_time(rates->peers.prefetch, take_crossed(&rest));
    seconds += transfer_time(rates->link.to_device, rest.to_device) +
               transfer_time(rates->link.to_host, rest.to_host);
    return with_paging((struct cost){0}, rates, paging, seconds);
}
