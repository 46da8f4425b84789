#include "core/choose/route.h"

#include "base/util.h"

#include <math.h>

/* The driver's unit of migration. */
#define GRANULE (2.0 * UMX_MIB)

/* glibc's mmap threshold starts at the first and can grow to the second. A block below it comes
 * from the brk heap, whose pages a GPU fault maps in place, unless advice has been given on them.
 */
#define SURELY_IN_HEAP (128 * UMX_KIB)
#define MAYBE_IN_HEAP (32 * UMX_MIB)

/* A copy moves the whole buffer. So if the CPU or the GPU writes only a part, it first needs the
 * other's results, or its copy would overwrite them. */
static void plan_copies(struct umx_route *route)
{
    const umx_workload *work = route->work;
    bool whole = work->fraction >= 1, overwritten = work->gpu == UMX_USE_WRITE && whole;
    if (work->cpu == UMX_USE_WRITE || (work->cpu == UMX_USE_READWRITE && !overwritten))
        route->to_device = UMX_EACH_STEP;
    else if (!overwritten)
        route->to_device = UMX_ONCE;
    if ((work->gpu & UMX_USE_WRITE) && ((work->cpu & UMX_USE_READ) || (work->cpu && !whole)))
        route->to_host = UMX_EACH_STEP;
}

static umx_copies count_copies(const struct umx_route *route, umx_when when)
{
    double steps = (double)route->work->steps;
    if (when != UMX_EACH_STEP)
        return (umx_copies){.whole = when == UMX_ONCE};
    return route->cpu_part > 0 ? (umx_copies){1, steps - 1, route->cpu_part}
                               : (umx_copies){.whole = steps};
}

static umx_when when_of(umx_copies copies, const umx_workload *work)
{
    double count = copies.whole + copies.parts;
    return count == 0 ? UMX_NEVER : 2 * count > (double)work->steps ? UMX_EACH_STEP : UMX_ONCE;
}

/* The copies that a program is known to make are the ones that it needs. */
static void take_copies(struct umx_route *route)
{
    const umx_workload *work = route->work;
    route->to_device = when_of(route->in = work->copies_in, work);
    route->to_host = when_of(route->out = work->copies_out, work);
    if (route->to_device || route->to_host)
        return;
    plan_copies(route);
    route->in = count_copies(route, route->to_device);
    route->out = count_copies(route, route->to_host);
}

/* The CPU's touch brings back the few pages that it wants, or none after a single step that leaves
 * no results. */
static bool prefetches_back(const struct umx_route *route)
{
    const umx_workload *work = route->work;
    return work->cpu && !(route->cpu_part > 0) &&
           (work->steps > 1 || work->shared || umx_wants_results(work));
}

/* Without XNACK, pages that the CPU pulls back during a kernel stay on the host. */
static void plan_prefetches(struct umx_route *route)
{
    const umx_workload *work = route->work;
    route->to_device = work->cpu ? UMX_EACH_STEP : UMX_ONCE;
    route->to_host = prefetches_back(route) ? UMX_EACH_STEP : UMX_NEVER;
    route->on_host =
        !route->node->svm || route->node->ignores_prefetch || (work->shared && !route->migrates);
}

static void place_in_one_block(struct umx_route *route)
{
    enum umx_family family = umx_kinds[route->strategy->kind].family;
    if (route->strategy->kind == UMX_KIND_SYSTEM) {
        route->migrates &= route->work->bytes >= SURELY_IN_HEAP;
        route->may_be_on_host = route->work->bytes <= MAYBE_IN_HEAP;
    }
    route->on_host = family != UMX_FAMILY_DEVICE && !route->migrates;
    route->thrashes =
        route->migrates && umx_overfills(route->paged_bytes, route->node->device_bytes);
}

bool umx_is_cacheable(const struct umx_route *route)
{
    const struct umx_node *node = route->node;
    return !route->on_host ||
           (node->kinds[route->strategy->kind].grain == UMX_GRAIN_COARSE && !node->ignores_grain);
}

/* Half of the cache is left for the kernel's other buffers. */
static bool fits_cache(const struct umx_route *route)
{
    const struct umx_node *node = route->node;
    double touched = (double)route->work->bytes * route->work->fraction;
    return umx_is_cacheable(route) &&
           touched <= (double)(node->platform->specs.l2_mib * UMX_MIB) / 2;
}

struct umx_route umx_route_of(const struct umx_node *node, const umx_workload *work,
                              const struct umx_strategy *strategy)
{
    struct umx_behaviour behaviour = node->kinds[strategy->kind].behaviour;
    double bytes = (double)work->bytes;
    struct umx_route route = {
        .node = node,
        .work = work,
        .strategy = strategy,
        .on_demand = work->gpu && node->xnack && umx_kind_can_move(strategy->kind),
        .migrates = behaviour.gpu == UMX_ACCESS_MIGRATE,
        .returns = work->cpu && behaviour.cpu != UMX_ACCESS_ZERO_COPY,
        .paged_bytes = fmin(bytes, ceil(bytes * work->fraction / GRANULE) * GRANULE),
    };
    if (work->cpu && work->steps > 1 && work->cpu_fraction < 1)
        route.cpu_part = ceil(bytes * work->cpu_fraction);
    route.cpu_paged_bytes = fmin(bytes, ceil(route.cpu_part / GRANULE) * GRANULE);
    if (!work->gpu)
        return route;
    if (umx_strategy_copies(strategy))
        take_copies(&route);
    else if (strategy->prefetches)
        plan_prefetches(&route);
    else
        place_in_one_block(&route);
    route.on_host &= !umx_node_is_apu(node);
    route.cached = fits_cache(&route);
    route.may_be_on_host |= route.on_host || route.thrashes;
    return route;
}
