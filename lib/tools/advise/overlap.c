#include "tools/advise/overlap.h"

#include "base/json.h"

#include <math.h>

/* Changes are withdrawn if the sites that stay may take back more than this share of the saving. */
#define MOST_GIVEN_BACK 0.5

/* Whether the site's extra time is spent inside kernels, where it can overlap that of other sites.
 * A copy or a prefetch runs on its own, so it overlaps nothing. */
static bool shares_kernels(const struct umx_decision *decision)
{
    return decision->overhead > 0 && decision->now->kind != UMX_KIND_DEVICE &&
           !decision->now->prefetches;
}

/* Copies that fault share those faults, where their blocks are neighbours. */
static bool overlaps(const struct umx_decision *decision, const struct umx_node *node)
{
    return shares_kernels(decision) ||
           (decision->overhead > 0 && node->xnack && decision->now->host_kind == UMX_KIND_SYSTEM);
}

static bool is_as_traced(const struct umx_given *given)
{
    const umx_workload *work = &given->work;
    return !given->stated && given->scale == 1 && !work->target && !work->profile && !work->xnack &&
           !work->device_memory && !work->shared;
}

static double traced_launches(const json_t *trace)
{
    double launches = 0;
    size_t i;
    const json_t *kernel;
    json_array_foreach (json_object_get(trace, "kernels"), i, kernel)
        launches += umx_json_get_number(kernel, "launches");
    return launches;
}

/** What the run took, beyond starting its kernels. */
static double traced_overhead(const json_t *trace, const struct umx_node *node)
{
    return umx_trace_seconds(trace, "kernels") + umx_trace_seconds(trace, "transfers") -
           fmax(traced_launches(trace) * umx_curve_seconds(&node->rates[UMX_RATE_LAUNCH], 1), 0);
}

/** Of the launches that the sites are charged for, the share that is charged more than once. */
static double repeated_launches(const struct umx_sites *sites, const json_t *trace)
{
    double charged = 0;
    for (size_t i = 0; i < sites->count; i++)
        charged += sites->items[i].seen.launches * umx_seen_weight(&sites->items[i].seen);
    return fmax(1 - traced_launches(trace) / fmax(charged, 1), 0);
}

/** The fraction of the sites' summed overheads that the run really took. It is never less than the
 *  largest single overhead, since at best all the others run at the same time as that one. */
static double share_of(const struct umx_sites *sites, const json_t *trace)
{
    double whole = traced_overhead(trace, &sites->node), left = whole, sum = 0, largest = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct umx_decision *decision = &sites->items[i].decision;
        if (overlaps(decision, &sites->node)) {
            sum += decision->overhead;
            largest = fmax(largest, decision->overhead);
        } else {
            left -= decision->overhead;
        }
    }
    return sum > 0 && whole > 0 ? fmax(left, fmin(largest, whole)) / sum : 1;
}

static double saved_by_advice(const struct umx_decision *decision)
{
    return decision->verdict == UMX_RULING_CHANGE ? umx_decision_saves(decision) : 0;
}

static double saved_by_trial(const struct umx_decision *decision)
{
    return decision->verdict == UMX_RULING_CHANGE && decision->trial
               ? decision->now_seconds - decision->trial_seconds
               : 0;
}

/* Whether the changes still gain when made together. The overhead of the unchanged sites used to
 * overlap that of the changed ones, and afterwards counts in full. */
static bool gains_together(const struct umx_sites *sites, double share,
                           double (*saved_by)(const struct umx_decision *))
{
    double saved = 0, all = 0, rest_now = 0, rest_alone = 0, slow_starts = 0;
    for (size_t i = 0; i < sites->count; i++) {
        const struct umx_decision *decision = &sites->items[i].decision;
        if (!shares_kernels(decision))
            continue;
        all += share * decision->overhead;
        saved += saved_by(decision);
        if (saved_by(decision) > 0)
            continue;
        rest_now += share * decision->overhead;
        rest_alone += decision->overhead - decision->slow_starts;
        slow_starts = fmax(slow_starts, decision->slow_starts);
    }
    return fmin(rest_alone + slow_starts, all) - rest_now < MOST_GIVEN_BACK * saved;
}

static void withdraw_changes(struct umx_sites *sites, double share)
{
    bool advice_gains = gains_together(sites, share, saved_by_advice);
    bool trial_gains = advice_gains && gains_together(sites, share, saved_by_trial);
    for (size_t i = 0; i < sites->count; i++) {
        struct umx_decision *decision = &sites->items[i].decision;
        if (!shares_kernels(decision) || decision->verdict != UMX_RULING_CHANGE)
            continue;
        if (!advice_gains)
            decision->verdict = UMX_RULING_KEEP;
        if (!trial_gains)
            decision->trial = NULL;
    }
}

/** The time of the kernels that were bound by what the emulator has no rate for. */
static double unpriced_seconds(const json_t *trace)
{
    double seconds = 0;
    size_t i;
    const json_t *kernel;
    json_array_foreach (json_object_get(trace, "kernels"), i, kernel)
        seconds += umx_json_get_number(kernel, "modelled_seconds") *
                   fmin(umx_json_get_number(kernel, "unpriced") /
                            fmax(umx_json_get_number(kernel, "launches"), 1),
                        1);
    return seconds;
}

/* A kernel that waits for chains of loads hides the link's time, so that taking the link away may
 * gain nothing. Only a saving that is large beside such kernels is sure. */
static void doubt_small_gains(struct umx_sites *sites, const json_t *trace, double share)
{
    double saved = 0;
    for (size_t i = 0; i < sites->count; i++)
        saved += saved_by_advice(&sites->items[i].decision);
    for (size_t i = 0; i < sites->count && 2 * saved < unpriced_seconds(trace); i++) {
        struct umx_decision *decision = &sites->items[i].decision;
        if (decision->verdict != UMX_RULING_CHANGE || !(decision->slow_starts > 0))
            continue;
        decision->verdict = UMX_RULING_UNSURE;
        decision->doubts |= UMX_DOUBT_LATENCY;
        decision->saved_span.least -= share * decision->overhead;
    }
}

void umx_allow_for_overlap(struct umx_sites *sites, const json_t *trace)
{
    if (!is_as_traced(&sites->given) || !(umx_trace_seconds(trace, "kernels") > 0))
        return;
    double share = fmin(share_of(sites, trace), 1), launches = repeated_launches(sites, trace);
    for (size_t i = 0; i < sites->count; i++) {
        struct umx_call_site *site = &sites->items[i];
        struct umx_overlap hidden = {overlaps(&site->decision, &sites->node) ? 1 - share : 0,
                                     launches};
        if (hidden.overhead > 0 || hidden.launches > 0)
            umx_site_decide(site, &sites->given, &sites->node, hidden);
    }
    withdraw_changes(sites, share);
    doubt_small_gains(sites, trace, share);
}
