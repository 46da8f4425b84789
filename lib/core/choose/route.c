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

/* A copy moves the whole buffer. So a side that writes only a part needs the other's results. */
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

/* Without XNACK, pages that the CPU pulls back during a kernel stay on the host. */
static void plan_prefetches(struct umx_route *route)
{
    const umx_workload *work = route->work;
    route->to_device = work->cpu ? UMX_EACH_STEP : UMX_ONCE;
    route->to_host = work->cpu ? UMX_EACH_STEP : UMX_NEVER;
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
    if (!work->gpu)
        return route;
    if (umx_strategy_copies(strategy))
        plan_copies(&route);
    else if (strategy->prefetches)
        plan_prefetches(&route);
    else
        place_in_one_block(&route);
    route.on_host &= !umx_node_is_apu(node);
    route.may_be_on_host |= route.on_host || route.thrashes;
    return route;
}
