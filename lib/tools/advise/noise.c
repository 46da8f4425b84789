#include "tools/advise/noise.h"

#include "base/util.h"
#include "core/choose/rank.h"
#include "tools/results/rows.h"

#include <math.h>

/* The ways of reaching data that strategies trade against each other. */
enum path { IN_PLACE = 1, PINNED_COPY, PAGEABLE_COPY, FAULT, PREFETCH, LOCAL, PATHS = LOCAL };

/* The CPU's pass over host memory is in no path, since it is the same in every strategy. */
static const enum path paths[UMX_RATES] = {
    [UMX_RATE_HOST_READ] = IN_PLACE,
    [UMX_RATE_HOST_WRITE] = IN_PLACE,
    [UMX_RATE_PAGED] = IN_PLACE,
    [UMX_RATE_PINNED_IN] = PINNED_COPY,
    [UMX_RATE_PINNED_OUT] = PINNED_COPY,
    [UMX_RATE_PAGEABLE_IN] = PAGEABLE_COPY,
    [UMX_RATE_PAGEABLE_OUT] = PAGEABLE_COPY,
    [UMX_RATE_FAULT] = FAULT,
    [UMX_RATE_TO_DEVICE] = PREFETCH,
    [UMX_RATE_TO_HOST] = PREFETCH,
    [UMX_RATE_DEVICE_READ] = LOCAL,
    [UMX_RATE_DEVICE_WRITE] = LOCAL,
    [UMX_RATE_CPU_FAR_READ] = LOCAL,
    [UMX_RATE_CPU_FAR_WRITE] = LOCAL,
};

enum { EXTREMES = 2 * PATHS };

void umx_set_extreme(struct umx_node *node, const struct umx_node *surveyed, unsigned extreme)
{
    for (enum umx_rate rate = 0; rate < UMX_RATES; rate++) {
        const struct umx_curve *curve = &surveyed->rates[rate];
        bool is_fast = (paths[rate] == 1 + extreme / 2) == (extreme % 2 == 0);
        for (size_t i = 0; paths[rate] && i < curve->count; i++)
            node->rates[rate].points[i].seconds =
                curve->points[i].seconds * pow(1 + curve->points[i].noise, is_fast ? -1 : 1);
    }
}

double umx_worst_noise(const struct umx_node *node)
{
    double worst = 0;
    for (const struct umx_curve *curve = node->rates; curve < node->rates + UMX_RATES; curve++)
        for (size_t i = 0; i < curve->count; i++)
            worst = fmax(worst, curve->points[i].noise);
    return worst;
}

unsigned umx_extremes_of(const struct umx_node *node)
{
    return umx_worst_noise(node) > 0 ? EXTREMES : 0;
}

static double seconds_of(const struct umx_node *node, const umx_workload *work,
                         const struct umx_strategy *strategy)
{
    struct umx_route route = umx_route_of(node, work, strategy);
    return umx_cost_of(&route, node->rates).seconds;
}

static bool could_win(const struct umx_node *node, const umx_workload *work,
                      const struct umx_strategy *rival, const struct umx_strategy *best)
{
    struct umx_node moved = *node;
    for (unsigned extreme = 0; extreme < umx_extremes_of(node); extreme++) {
        umx_set_extreme(&moved, node, extreme);
        if (seconds_of(&moved, work, rival) <
            seconds_of(&moved, work, best) * (1 - UMX_WINNING_MARGIN / 100.0))
            return true;
    }
    return false;
}

json_t *umx_rivals_within_noise(const struct umx_node *node, const umx_workload *work)
{
    json_t *names = json_array();
    struct umx_ranking ranking;
    umx_rank_strategies(node, work, &ranking);
    const struct umx_strategy *best = ranking.candidates[0].route.strategy;
    for (size_t i = 1; i < UMX_STRATEGIES && ranking.candidates[i].timed; i++) {
        const struct umx_candidate *rival = &ranking.candidates[i];
        if (!rival->same_as && could_win(node, work, rival->route.strategy, best))
            json_array_append_new(names, json_string(rival->route.strategy->name));
    }
    return names;
}
