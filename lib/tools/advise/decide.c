#include "tools/advise/decide.h"

#include "base/util.h"
#include "core/choose/rank.h"

#include <math.h>

/* A gain below WORTH_CHANGING is within the model's own error, and so is a loss below NOISE. */
#define WORTH_CHANGING 1.1
#define NOISE 1.02

/* A corner is one possible workload: the likeliest one, or one at an end of a range that the trace
 * leaves open. */
enum { MOST_CORNERS = 6 };

/** A strategy's time in each corner. */
struct times {
    double seconds[MOST_CORNERS];
};

struct study {
    const struct umx_case *site;
    umx_workload corners[MOST_CORNERS];
    size_t count;
    struct umx_ranking ranking;
    size_t timed;                       /**< The candidates with a time, which come first. */
    struct times times[UMX_STRATEGIES]; /**< Theirs. */
    struct times fastest;
    struct times now, now_penalised;
    struct times now_at_best; /**< What a change has to beat. */
    struct times overhead;    /**< As in a decision, for one block and before any sharing. */
    struct times common;      /**< What no choice changes: the CPU's pass, and others' launches. */
};

static umx_workload with_traffic(umx_workload work, double factor)
{
    double bytes = ceil((double)work.bytes * work.fraction * factor);
    work.read_bytes = work.gpu & UMX_USE_READ ? bytes : 0;
    work.written_bytes = work.gpu & UMX_USE_WRITE ? bytes : 0;
    return work;
}

static void add_corners(struct study *study, umx_workload work)
{
    const struct umx_case *site = study->site;
    study->corners[study->count++] = work;
    if (site->least_traffic < 1)
        study->corners[study->count++] = with_traffic(work, site->least_traffic);
    if (site->most_traffic > 1)
        study->corners[study->count++] = with_traffic(work, site->most_traffic);
}

static bool doubts_steps(const struct umx_case *site)
{
    return site->work.cpu && site->most_steps > (double)site->work.steps;
}

static void find_corners(struct study *study)
{
    umx_workload work = study->site->work;
    add_corners(study, work);
    if (!doubts_steps(study->site))
        return;
    work.passes *= (double)work.steps / study->site->most_steps;
    work.steps = (uint64_t)study->site->most_steps;
    add_corners(study, work);
}

static struct umx_cost cost_in(const struct study *study, const umx_workload *work,
                               const struct umx_strategy *strategy)
{
    struct umx_route route = umx_route_of(&study->site->node, work, strategy);
    return umx_cost_of(&route, study->site->node.rates);
}

static struct times times_of(const struct study *study, const struct umx_strategy *strategy)
{
    struct times times = {0};
    for (size_t i = 0; i < study->count; i++)
        times.seconds[i] = cost_in(study, &study->corners[i], strategy).seconds;
    return times;
}

static double seconds_in_part(struct umx_cost cost, enum umx_part part)
{
    double seconds = 0;
    for (const struct umx_term *term = cost.terms; term < cost.terms + cost.count; term++)
        seconds += term->part == part ? term->count * term->each : 0;
    return seconds;
}

static double count_tiny(umx_copies copies, const umx_workload *work)
{
    return (work->bytes < UMX_PAGE_BYTES ? copies.whole : 0) +
           (copies.part_bytes < UMX_PAGE_BYTES ? copies.parts : 0);
}

/* HIP can make a copy of less than a page with the CPU's own loads and stores, which is quicker
 * than the smallest copy that is published. A copy that faults is no quicker for being small. */
static double seconds_in_tiny_copies(const struct study *study, const umx_workload *work)
{
    double count = count_tiny(work->copies_in, work) + count_tiny(work->copies_out, work);
    bool pageable = study->site->now->host_kind == UMX_KIND_SYSTEM;
    const struct umx_curve *rates = study->site->node.rates;
    double each = umx_curve_seconds(&rates[UMX_RATE_PINNED_IN], 1);
    if (pageable)
        each = fmin(each, umx_curve_seconds(&rates[UMX_RATE_PAGEABLE_IN], 1));
    return count > 0 ? count * each : 0;
}

/* A block that is too large for the cache may still be used a piece at a time, as by a stencil. */
static bool may_be_cached(const struct umx_case *site)
{
    const umx_workload *work = &site->work;
    struct umx_route route = umx_route_of(&site->node, work, site->now);
    double most = fmax(work->read_bytes, work->written_bytes) * site->most_traffic;
    return route.on_host && !route.cached && umx_is_cacheable(&route) &&
           (site->most_traffic > 1 || most > WORTH_CHANGING * (double)work->bytes * work->fraction);
}

static umx_workload at_its_kindest(const struct umx_case *site, umx_workload work)
{
    work.atomics = 0;
    if (may_be_cached(site)) {
        work.read_bytes = fmin(work.read_bytes, (double)work.bytes * work.fraction);
        work.written_bytes = fmin(work.written_bytes, (double)work.bytes * work.fraction);
    }
    return work;
}

static double overhead_of(const struct study *study, const umx_workload *work)
{
    struct umx_cost now = cost_in(study, work, study->site->now);
    struct umx_cost local = cost_in(study, work, umx_strategy_named("device"));
    return fmax(
        now.seconds - seconds_in_part(now, UMX_PART_CPU) - seconds_in_part(local, UMX_PART_GPU), 0);
}

/* A kernel that uses any host memory takes longer to start, however little it uses. */
static double slow_starts_of(const struct umx_case *site)
{
    const struct umx_curve *rates = site->node.rates;
    double delay = umx_curve_seconds(&rates[UMX_RATE_HOST_READ], 1) -
                   umx_curve_seconds(&rates[UMX_RATE_LAUNCH], 1);
    bool on_host = umx_route_of(&site->node, &site->work, site->now).on_host;
    return on_host ? fmax((double)site->work.steps * site->work.passes * delay, 0) : 0;
}

static double shared_launch_seconds(const struct umx_case *site, const umx_workload *work)
{
    double each = umx_curve_seconds(&site->node.rates[UMX_RATE_LAUNCH], 1);
    return fmax(site->hidden.launches * (double)work->steps * work->passes * each, 0);
}

/* A penalty is a high price for something that has no known rate. It stops a strategy from being
 * advised on a guess. The present strategy is also priced without it, so that no change is advised
 * because of the penalty alone. */
static void time_present(struct study *study)
{
    study->now_penalised = times_of(study, study->site->now);
    for (size_t i = 0; i < study->count; i++) {
        umx_workload work = at_its_kindest(study->site, study->corners[i]);
        study->overhead.seconds[i] = overhead_of(study, &work);
        double hidden = study->site->hidden.overhead * study->overhead.seconds[i];
        study->now_penalised.seconds[i] -= hidden;
        study->now.seconds[i] = cost_in(study, &work, study->site->now).seconds - hidden;
        study->now_at_best.seconds[i] =
            study->now.seconds[i] - seconds_in_tiny_copies(study, &work);
        double cpu =
            seconds_in_part(cost_in(study, &work, umx_strategy_named("zero-copy")), UMX_PART_CPU);
        study->common.seconds[i] = isnan(cpu) ? 0 : cpu;
        study->common.seconds[i] += shared_launch_seconds(study->site, &work);
    }
}

static void time_all(struct study *study)
{
    for (size_t i = 0; i < MOST_CORNERS; i++)
        study->fastest.seconds[i] = INFINITY;
    for (; study->timed < UMX_STRATEGIES && study->ranking.candidates[study->timed].timed;
         study->timed++) {
        struct times *times = &study->times[study->timed];
        *times = times_of(study, study->ranking.candidates[study->timed].route.strategy);
        for (size_t i = 0; i < study->count; i++)
            study->fastest.seconds[i] = fmin(study->fastest.seconds[i], times->seconds[i]);
    }
    time_present(study);
}

/** How many times as long @p a takes as @p b in one corner, apart from what all have in common. */
static double ratio(const struct study *study, const struct times *a, const struct times *b,
                    size_t corner)
{
    double common = study->common.seconds[corner];
    if (!(common < a->seconds[corner] && common < b->seconds[corner]))
        common = 0;
    return (a->seconds[corner] - common) / (b->seconds[corner] - common);
}

static double worst_ratio(const struct study *study, const struct times *a, const struct times *b)
{
    double worst = 0;
    for (size_t i = 0; i < study->count; i++)
        worst = fmax(worst, ratio(study, a, b, i));
    return worst;
}

/* Only bytes are priced, and a kernel that is bound by latency runs several times slower once its
 * data is on the host. So leaving device memory has to save more than the kernels take now. Where
 * the cache keeps the block, only the part of their time that its bytes do not explain is at risk.
 */
static bool risks_slower_kernels(const struct study *study, size_t index)
{
    const struct umx_case *site = study->site;
    double saved = site->weight * (study->now.seconds[0] - study->times[index].seconds[0]);
    const struct umx_route *route = &study->ranking.candidates[index].route;
    if (site->now->kind != UMX_KIND_DEVICE || !route->on_host || !(site->kernel_seconds > 0))
        return false;
    double explained =
        route->cached ? seconds_in_part(cost_in(study, &site->work, site->now), UMX_PART_GPU) : 0;
    return saved < site->kernel_seconds - site->weight * explained;
}

/* What a candidate has to meet. */
enum demand { SURE_GAIN = 1 << 0, ONE_POINTER = 1 << 1 };

static bool meets(const struct study *study, size_t index, unsigned demands)
{
    const struct umx_route *route = &study->ranking.candidates[index].route;
    const struct times *times = &study->times[index];
    bool cpu_crosses_link = route->strategy->host_kind == UMX_KIND_DEVICE && route->work->cpu &&
                            !umx_node_is_apu(route->node);
    /* A small pageable copy is published to gain a few microseconds, which the emulator does not
     * show. Pinned or registered memory is as good otherwise, and has no cliff. */
    if (umx_strategy_copies(route->strategy) && route->strategy->host_kind == UMX_KIND_SYSTEM)
        return false;
    if ((demands & ONE_POINTER) && (umx_strategy_copies(route->strategy) || cpu_crosses_link))
        return false;
    if ((demands & SURE_GAIN) && risks_slower_kernels(study, index))
        return false;
    return !(demands & SURE_GAIN) || (worst_ratio(study, &study->now, times) > WORTH_CHANGING &&
                                      worst_ratio(study, times, &study->now_at_best) <= NOISE);
}

/** The timed candidate that is never far from the fastest, or @c timed if none meets the demands.
 */
static size_t safest(const struct study *study, unsigned demands)
{
    size_t best = study->timed;
    double least = INFINITY;
    for (size_t i = 0; i < study->timed; i++) {
        double regret = worst_ratio(study, &study->times[i], &study->fastest);
        if (meets(study, i, demands) && regret < least) {
            least = regret;
            best = i;
        }
    }
    return best;
}

/* No strategy has fine-grained device memory, which loses what other fine-grained memory does. */
static const char *fault_of_present(const struct umx_case *site)
{
    struct umx_node node = site->node;
    node.has_peers = false;
    if (site->kind != site->now->kind)
        node.kinds[site->now->kind].grain = node.kinds[site->kind].grain;
    umx_workload work = site->work;
    work.possible_atomics = 0;
    struct umx_route route = umx_route_of(&node, &work, site->now);
    return umx_rules_apply(&route).reason;
}

static unsigned doubts_of(const struct study *study)
{
    const struct umx_case *site = study->site;
    return (site->most_traffic > 1 ? UMX_DOUBT_TRAFFIC : 0u) |
           (doubts_steps(site) ? UMX_DOUBT_STEPS : 0u) |
           (site->work.atomics && study->now_penalised.seconds[0] > study->now.seconds[0]
                ? UMX_DOUBT_ATOMICS
                : 0u) |
           (may_be_cached(site) ? UMX_DOUBT_CACHE : 0u) | (site->is_crowded ? UMX_DOUBT_ROOM : 0u);
}

/** @param pick  Set to the index of the candidate that the verdict is about. */
static enum umx_ruling weigh(const struct study *study, size_t *pick)
{
    *pick = safest(study, SURE_GAIN);
    if (*pick < study->timed)
        return study->site->is_crowded ? UMX_RULING_UNSURE : UMX_RULING_CHANGE;
    *pick = safest(study, 0);
    double regret_now = worst_ratio(study, &study->now_penalised, &study->fastest);
    if (!doubts_of(study) ||
        regret_now <= WORTH_CHANGING * worst_ratio(study, &study->times[*pick], &study->fastest)) {
        *pick = 0;
        return UMX_RULING_KEEP;
    }
    return UMX_RULING_UNSURE;
}

static void widen(struct umx_span *span, double least, double most, bool is_first)
{
    span->least = is_first ? least : fmin(span->least, least);
    span->most = is_first ? most : fmax(span->most, most);
}

static void take_spans(struct umx_decision *decision, const struct study *study, size_t pick)
{
    double weight = study->site->weight;
    for (size_t i = 0; i < study->count; i++) {
        double least = weight * study->now.seconds[i],
               most = weight * study->now_penalised.seconds[i],
               best = weight * study->times[pick].seconds[i];
        widen(&decision->now_span, least, most, i == 0);
        widen(&decision->saved_span, least - best, most - best, i == 0);
    }
}

/** The index of the candidate for `umx try` to run in place of the pick, or @c timed. */
static size_t trial_for(const struct study *study, size_t pick, enum umx_ruling verdict)
{
    if (meets(study, pick, ONE_POINTER))
        return pick;
    return safest(study, ONE_POINTER | (verdict == UMX_RULING_CHANGE ? SURE_GAIN : 0u));
}

static void take_trial(struct umx_decision *decision, const struct study *study, size_t pick)
{
    /* The program already copies to and from the block. Moving the block to device memory therefore
     * gives the strategy with copies. */
    bool as_device = study->site->keeps_copies && umx_strategy_copies(decision->best);
    size_t trial = as_device ? pick : trial_for(study, pick, decision->verdict);
    if (trial == study->timed ||
        study->ranking.candidates[trial].route.strategy == study->site->now)
        return;
    const struct times *times = &study->times[trial];
    if (decision->verdict == UMX_RULING_UNSURE) {
        if (worst_ratio(study, &study->now_penalised, times) <= WORTH_CHANGING)
            return;
        decision->trial_needs_gpu = (decision->doubts & UMX_DOUBT_ATOMICS) &&
                                    worst_ratio(study, &study->now, times) <= WORTH_CHANGING;
    }
    decision->trial =
        as_device ? umx_strategy_named("device") : study->ranking.candidates[trial].route.strategy;
    decision->trial_seconds = study->site->weight * times->seconds[0];
}

/* Where the CPU and the GPU have one memory, `umx try` can take the copies out. Elsewhere it leaves
 * them in, and so cannot show what is gained without them. */
static void plan_trial(struct umx_decision *decision, const struct study *study, size_t pick)
{
    const struct umx_case *site = study->site;
    if (decision->verdict > UMX_RULING_UNSURE)
        return;
    if (umx_node_is_apu(&site->node) && site->node.platform->specs.is_emulated &&
        site->has_copies && decision->best->host_kind == UMX_KIND_DEVICE) {
        decision->trial = &umx_no_copies;
        decision->trial_seconds = decision->best_seconds;
    } else if (decision->verdict == UMX_RULING_FIX || !umx_strategy_copies(site->now)) {
        take_trial(decision, study, pick);
    }
}

static bool may_bounce(const struct umx_case *site)
{
    return site->users.may_bounce && !umx_node_is_apu(&site->node) &&
           (site->now->prefetches || umx_route_of(&site->node, &site->work, site->now).migrates);
}

/* The model has one GPU, and a trace does not tell how the work is divided among several. */
static const char *sharing_of(const struct umx_case *site)
{
    if (may_bounce(site))
        return "Several GPUs use one block, whose pages can move to each in turn. The adviser "
               "cannot "
               "price that. Give each GPU a block of its own, or try zero-copy, which never moves.";
    if (site->users.is_shared)
        return "Several GPUs use one block, which the adviser cannot price.";
    if (site->users.is_remote)
        return "The block is in one GPU's memory and another GPU uses it, which the adviser cannot "
               "price. "
               "To make it local, call hipSetDevice before hipMalloc.";
    return site->users.is_lent ? "Another process uses it too, so it has to stay hipMalloc memory."
                               : NULL;
}

struct umx_decision umx_decide(const struct umx_case *site)
{
    struct study study = {.site = site};
    struct umx_decision decision = {.now = site->now, .fault = fault_of_present(site)};
    umx_rank_strategies(&site->node, &site->work, &study.ranking);
    find_corners(&study);
    time_all(&study);
    decision.verdict =
        decision.fault || !study.ranking.valid ? UMX_RULING_FIX : UMX_RULING_UNPRICED;
    decision.best = study.ranking.valid ? study.ranking.candidates[0].route.strategy : NULL;
    if (!decision.fault && sharing_of(site)) {
        decision.verdict = UMX_RULING_UNPRICED;
        decision.sharing = sharing_of(site);
        decision.best = site->now;
        if (may_bounce(site) && !(site->work.atomics & UMX_UPDATES_FP))
            decision.trial = umx_strategy_named("zero-copy");
        return decision;
    }
    size_t pick = safest(&study, 0);
    if (pick == study.timed)
        return decision;
    if (!decision.fault && !isnan(study.now.seconds[0])) {
        decision.verdict = weigh(&study, &pick);
        decision.now_seconds = site->weight * study.now.seconds[0];
        decision.shared_seconds = site->weight * shared_launch_seconds(site, &site->work);
        decision.slow_starts = site->weight * slow_starts_of(site);
        decision.overhead = site->weight * study.overhead.seconds[0];
        decision.doubts = doubts_of(&study);
        take_spans(&decision, &study, pick);
    }
    decision.best = study.ranking.candidates[pick].route.strategy;
    decision.best_seconds = site->weight * study.times[pick].seconds[0];
    plan_trial(&decision, &study, pick);
    return decision;
}

double umx_decision_saves(const struct umx_decision *decision)
{
    if (decision->verdict == UMX_RULING_UNSURE)
        return decision->saved_span.most;
    return decision->verdict == UMX_RULING_CHANGE
               ? fmax(decision->now_seconds - decision->best_seconds, 0)
               : 0;
}

const char *umx_ruling_name(enum umx_ruling verdict)
{
    static const char *const names[UMX_RULINGS] = {"fix",      "change", "unsure",
                                                   "unpriced", "keep",   "skipped"};
    return names[verdict];
}

const char *umx_doubt_words(enum umx_doubt doubt)
{
    static const struct {
        enum umx_doubt doubt;
        const char *words;
    } rows[] = {
        {UMX_DOUBT_TRAFFIC, "The trace does not show how many bytes kernels move, so the range "
                            "allows for up to 100 passes in each. To settle it, trace a small "
                            "run with --emulate and give --scale, or state --passes."},
        {UMX_DOUBT_STEPS, "The trace does not show whether the CPU uses a buffer only before and "
                          "after its kernels, or after every wait for them. To settle it, trace "
                          "a short run with --emulate, or state --steps."},
        {UMX_DOUBT_ATOMICS, "Atomics on host memory have no known rate. To settle it, measure "
                            "with umx try on a GPU."},
        {UMX_DOUBT_CACHE, "The GPU's cache serves some of the repeated accesses to coarse-grained "
                          "host memory, and it is not known how many. To settle it, run umx try."},
        {UMX_DOUBT_LATENCY,
         "The traced kernels were bound by something that has no published "
         "rate, such as latency, and not by the link. To settle it, run umx try."},
        {UMX_DOUBT_NOISE, "The profile's figures are too unstable to tell. To settle it, survey "
                          "again when the machine is quiet, or run umx try."},
        {UMX_DOUBT_ROOM, "The GPU's memory was full at times, so a change can push other buffers "
                         "out. To settle it, run umx try."},
    };
    for (size_t i = 0; i < UMX_COUNT(rows); i++)
        if (rows[i].doubt == doubt)
            return rows[i].words;
    return "";
}
