#include "tools/advise/omp_decide.h"

#include "base/util.h"
#include "core/choose/route.h"

#include <math.h>
#include <string.h>

#define WORTH_A_CHANGE 1.10
#define TIE 1.05
#define NEAR_THE_BEST 1.15

struct umx_text umx_omp_array_name(const struct umx_omp_array *array)
{
    if (array->variable[0] && array->site[0])
        return umx_text("%.100s (%.100s)", array->variable, array->site);
    if (array->variable[0])
        return umx_text("%.100s", array->variable);
    return array->site[0] ? umx_text("the array at %.100s", array->site)
                          : umx_text("data on the stack, static data or small blocks");
}

static void note_array(struct umx_omp_facts *facts, const struct umx_omp_array *array)
{
    facts->has_needless |= array->needless_in.known || array->needless_out.known ||
                           array->doubtful_in.known || array->doubtful_out.known;
    if (!facts->unmapped && array->needs_maps && array->unmapped == UMX_YES)
        facts->unmapped = array;
    if (!facts->fp_atomics && array->fp_atomics == UMX_YES && strcmp(array->place, "pinned") != 0)
        facts->fp_atomics = array;
    if (!facts->several_gpus && array->several_gpus == UMX_YES &&
        strcmp(array->place, "fixed") != 0)
        facts->several_gpus = array;
}

static struct umx_omp_facts facts_of(const struct umx_omp_job *job)
{
    struct umx_omp_facts facts = {0};
    OMP_RANKS (rank, job) {
        facts.requires_unified |= strcmp(rank->mode, "unified") == 0;
        facts.is_automatic |= strcmp(rank->mode, "automatic") == 0;
        facts.has_wrong_maps |= rank->wrong_maps == UMX_YES;
        facts.has_faulted |= rank->faulted == UMX_YES;
        facts.has_declared |= rank->declared_copies.count > 0;
        facts.is_unchecked |= !rank->is_checked;
        facts.is_unwitnessed |= !rank->is_witnessed;
        OMP_ARRAYS (array, rank)
            note_array(&facts, array);
    }
    return facts;
}

/** The way that the program takes on the target if nothing is changed. */
static enum umx_way present_way(const struct umx_omp_job *job, const struct umx_omp_facts *facts)
{
    if (facts->requires_unified)
        return UMX_WAY_UNIFIED;
    if (!job->target.xnack)
        return UMX_WAY_MAPS;
    return facts->is_automatic || umx_node_is_apu(&job->target) ? UMX_WAY_AUTOMATIC
                                                                : UMX_WAY_MAPS_XNACK;
}

/* ---- Validity -------------------------------------------------------------------------------- */

struct asked {
    const struct umx_omp_job *job;
    const struct umx_omp_facts *facts;
    enum umx_way way, now;
};

/* Each rule gives its reason, or "". */

static struct umx_text lacks_xnack(struct asked at)
{
    const umx_workload *work = &at.job->given->work;
    bool is_off = work->xnack == UMX_XNACK_OFF || umx_target_mode(work->target) == UMX_XNACK_OFF;
    if (umx_way_copies(at.way) || (at.job->target.has_xnack && !is_off))
        return umx_text("%s", "");
    return umx_text("It needs XNACK, which %s.",
                    at.job->target.has_xnack ? "is stated to be off" : "this GPU does not have");
}

static struct umx_text lacks_maps(struct asked at)
{
    if (!at.facts->unmapped || at.way == UMX_WAY_UNIFIED || at.way == UMX_WAY_TARGET_DATA)
        return umx_text("%s", "");
    return umx_text(
        "Kernels use %s with no map. Only requires unified_shared_memory allows that%s.",
        umx_omp_array_name(at.facts->unmapped).text,
        at.way == UMX_WAY_MAPS ? ", and with XNACK off it is a fatal fault" : "");
}

/* A run under zero-copy shows what the program means, so new maps can follow from it. */
static struct umx_text has_wrong_maps(struct asked at)
{
    bool was_zero_copy = at.facts->requires_unified || at.facts->is_automatic;
    if (!at.facts->has_wrong_maps ||
        (was_zero_copy && (at.way == UMX_WAY_UNIFIED || at.way == UMX_WAY_TARGET_DATA)))
        return umx_text("%s", "");
    return umx_text("The trace found a wrong map, so the results depend on whether maps copy.");
}

/* A build for another processor may have CAS loops in their place, but that is not known. */
static struct umx_text loses_atomics(struct asked at)
{
    const struct umx_given *given = at.job->given;
    bool is_stated = given->stated & UMX_STATED_ATOMICS;
    const char *why;
    if (umx_way_copies(at.way) ||
        !(is_stated ? given->work.atomics & UMX_UPDATES_FP : at.facts->fp_atomics != NULL) ||
        umx_fp_atomics_rule(at.job->target.platform, UMX_GRAIN_FINE, &why) == UMX_ATOMICS_SAFE)
        return umx_text("%s", "");
    struct umx_text text = umx_text(
        "Kernels make hardware FP atomics on %s. The host's memory is fine-grained, where this GPU "
        "silently loses them.",
        is_stated ? "some array" : umx_omp_array_name(at.facts->fp_atomics).text);
    if (!is_stated && at.job->traced.platform != at.job->target.platform)
        umx_text_add(&text,
                     " A build for this GPU may have CAS loops instead; trace that to tell.");
    return text;
}

static struct umx_text is_shared(struct asked at)
{
    return umx_text("%s",
                    at.job->given->work.shared && umx_way_copies(at.way)
                        ? "Each side has its own copy, so during a kernel one reads stale data."
                        : "");
}

static struct umx_text does_not_fit(struct asked at)
{
    const struct umx_node *node = &at.job->target;
    double room = 0;
    OMP_RANKS (rank, at.job)
        room = fmax(room, umx_omp_room_of((struct umx_omp_case){at.job, rank, at.way, 0}));
    if (!umx_overfills(room, node->device_bytes))
        return umx_text("%s", "");
    return umx_text("It needs %s of the GPU's memory, which has %s.", umx_text_bytes(room).text,
                    umx_text_bytes((double)node->device_bytes).text);
}

static void judge(struct asked at, struct umx_omp_option *option)
{
    static const struct {
        const char *cause;
        struct umx_text (*reason)(struct asked at);
    } rules[] = {{"fault", lacks_xnack},        {"unmapped", lacks_maps},
                 {"wrong-map", has_wrong_maps}, {"lost-atomics", loses_atomics},
                 {"stale-data", is_shared},     {"does-not-fit", does_not_fit}};
    for (size_t i = 0; i < UMX_COUNT(rules) && !option->cause; i++) {
        option->reason = rules[i].reason(at);
        option->cause = option->reason.text[0] ? rules[i].cause : NULL;
    }
    if (option->cause || umx_way_copies(at.way))
        return;
    if (at.job->borrows_rates)
        option->reason = umx_text("No rates are published for faults and the link on this GPU.");
    else if (at.facts->several_gpus)
        option->reason = umx_text("Several GPUs use %s, and the model has one.",
                                  umx_omp_array_name(at.facts->several_gpus).text);
    option->is_unpriced = option->reason.text[0];
}

/* ---- Times ----------------------------------------------------------------------------------- */

static bool is_candidate(const struct umx_omp_option *option)
{
    return option->is_listed && !option->cause && !option->is_unpriced;
}

/** The ranks run side by side, so the slowest counts. @p busiest can be NULL. */
static struct umx_omp_cost job_cost(const struct umx_omp_job *job, enum umx_way way, unsigned ends,
                                    const struct umx_omp_rank **busiest)
{
    struct umx_omp_cost most = {0};
    OMP_RANKS (rank, job) {
        struct umx_omp_cost cost = umx_omp_cost_of((struct umx_omp_case){job, rank, way, ends});
        if (cost.seconds < most.seconds)
            continue;
        most = cost;
        if (busiest)
            *busiest = rank;
    }
    return most;
}

static bool changes_time(const struct umx_omp_job *job, enum umx_way way, unsigned doubt)
{
    for (unsigned others = 0; others <= UMX_OMP_DOUBTS; others += UMX_OMP_DOUBTS) {
        double low = job_cost(job, way, others & ~doubt, NULL).seconds;
        double high = job_cost(job, way, others | doubt, NULL).seconds;
        if (fmax(low, high) > TIE * fmin(low, high))
            return true;
    }
    return false;
}

static unsigned doubts_of(const struct umx_omp_job *job, const struct umx_omp_decision *decision)
{
    unsigned doubts = 0;
    for (unsigned doubt = 1; doubt < UMX_OMP_DOUBTS; doubt <<= 1)
        for (enum umx_way way = 0; way < UMX_WAYS && !(doubts & doubt); way++)
            if ((is_candidate(&decision->ways[way]) || way == decision->now) &&
                changes_time(job, way, doubt))
                doubts |= doubt;
    return doubts;
}

static void widen(struct umx_span *span, double value, bool is_first)
{
    *span = is_first ? (struct umx_span){value, value}
                     : (struct umx_span){fmin(span->least, value), fmax(span->most, value)};
}

static double ratio(double a, double b)
{
    return b > 0 ? a / b : 1;
}

static void price_at(const struct umx_omp_job *job, struct umx_omp_decision *decision,
                     unsigned ends, bool is_first)
{
    struct umx_omp_cost costs[UMX_WAYS];
    double best = INFINITY;
    for (enum umx_way way = 0; way < UMX_WAYS; way++) {
        costs[way] = job_cost(job, way, ends, NULL);
        best = is_candidate(&decision->ways[way]) ? fmin(best, costs[way].seconds) : best;
    }
    double now = costs[decision->now].seconds;
    for (enum umx_way way = 0; way < UMX_WAYS; way++) {
        struct umx_omp_option *option = &decision->ways[way];
        double seconds = costs[way].seconds;
        widen(&option->seconds, seconds, is_first);
        widen(&option->saved, now - seconds, is_first);
        option->slowest = seconds >= option->seconds.most ? costs[way] : option->slowest;
        option->regret = fmax(option->regret, ratio(seconds, best));
        for (enum umx_way other = 0; other < UMX_WAYS; other++)
            option->behind[other] =
                fmax(option->behind[other], ratio(seconds, costs[other].seconds));
    }
}

/* An open question that does not change the time is settled by assuming more work. */
static void price(const struct umx_omp_job *job, struct umx_omp_decision *decision)
{
    unsigned doubts = decision->doubts = doubts_of(job, decision);
    for (unsigned faster = 0; faster <= doubts; faster++)
        if (!(faster & ~doubts))
            price_at(job, decision, UMX_OMP_DOUBTS & ~faster, faster == 0);
    job_cost(job, decision->now, UMX_OMP_DOUBTS, &decision->busiest);
}

/* ---- The choice ------------------------------------------------------------------------------ */

static bool may_be_advised(const struct umx_omp_decision *decision, enum umx_way way)
{
    const struct umx_omp_option *option = &decision->ways[way],
                                *now = &decision->ways[decision->now];
    bool gains = option->behind[decision->now] <= TIE && now->behind[way] > WORTH_A_CHANGE;
    return is_candidate(option) && (now->cause || gains);
}

/** Of those that may be advised, the one that can fall least behind the best; or UMX_WAYS. */
static enum umx_way safest_change(const struct umx_omp_decision *decision)
{
    double least = INFINITY;
    enum umx_way way;
    for (way = 0; way < UMX_WAYS; way++)
        least = may_be_advised(decision, way) ? fmin(least, decision->ways[way].regret) : least;
    for (way = 0; way < UMX_WAYS; way++)
        if (may_be_advised(decision, way) && decision->ways[way].regret <= TIE * least)
            break;
    return way;
}

static enum umx_way first_valid(const struct umx_omp_decision *decision)
{
    enum umx_way way = 0;
    while (way < UMX_WAYS && (!decision->ways[way].is_listed || decision->ways[way].cause))
        way++;
    return way;
}

static enum umx_way rival_of(const struct umx_omp_decision *decision)
{
    if (decision->best == UMX_WAYS || !is_candidate(&decision->ways[decision->best]))
        return UMX_WAYS;
    const struct umx_omp_option *best = &decision->ways[decision->best];
    for (enum umx_way way = 0; way < UMX_WAYS && best->regret > NEAR_THE_BEST; way++)
        if (is_candidate(&decision->ways[way]) && TIE * best->behind[way] >= best->regret)
            return way;
    return UMX_WAYS;
}

static void choose(struct umx_omp_decision *decision)
{
    const struct umx_omp_option *now = &decision->ways[decision->now];
    enum umx_way change = now->is_unpriced ? UMX_WAYS : safest_change(decision);
    decision->best = change < UMX_WAYS ? change
                     : now->cause      ? first_valid(decision)
                                       : decision->now;
    decision->rival = rival_of(decision);
    if (now->cause)
        decision->verdict = UMX_RULING_FIX;
    else if (now->is_unpriced)
        decision->verdict = UMX_RULING_UNPRICED;
    else if (change < UMX_WAYS)
        decision->verdict = UMX_RULING_CHANGE;
    else
        decision->verdict = decision->rival < UMX_WAYS ? UMX_RULING_UNSURE : UMX_RULING_KEEP;
}

/* A run that ended in a fault has shown too little to price. */
static void choose_after_fault(const struct umx_omp_job *job, struct umx_omp_decision *decision)
{
    bool needs_xnack = decision->facts.requires_unified && !job->had_xnack;
    for (enum umx_way way = 0; way < UMX_WAYS; way++)
        decision->ways[way].is_listed = false;
    decision->verdict = UMX_RULING_FIX;
    decision->best =
        needs_xnack && !decision->ways[UMX_WAY_UNIFIED].cause ? UMX_WAY_UNIFIED : UMX_WAYS;
    decision->rival = UMX_WAYS;
    decision->busiest = job->ranks;
}

void umx_omp_decide(const struct umx_omp_job *job, struct umx_omp_decision *decision)
{
    *decision = (struct umx_omp_decision){.facts = facts_of(job)};
    const struct umx_omp_facts *facts = &decision->facts;
    decision->now = present_way(job, facts);
    for (enum umx_way way = 0; way < UMX_WAYS; way++) {
        decision->ways[way].is_listed = way != UMX_WAY_MAPS_XNACK || way == decision->now;
        judge((struct asked){job, facts, way, decision->now}, &decision->ways[way]);
    }
    decision->ways[UMX_WAY_TARGET_DATA].is_listed =
        facts->has_needless || facts->unmapped || facts->has_wrong_maps;
    if (facts->has_faulted) {
        choose_after_fault(job, decision);
        return;
    }
    price(job, decision);
    choose(decision);
}
