#include "tools/advise/omp_answer.h"

#include "base/util.h"
#include "tools/advise/commands.h"
#include "tools/advise/despite_noise.h"
#include "tools/advise/omp_words.h"

#include <math.h>
#include <stdlib.h>

/* An array that makes less than this share of the largest difference is not listed. */
#define MATTERS 0.01

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static json_t *way_json(struct umx_omp_advice advice, enum umx_way way)
{
    const struct umx_omp_option *option = &advice.decision->ways[way];
    json_t *json = json_object();
    umx_json_set_text(json, "name", umx_way_name(way));
    umx_json_set_text(json, "summary", umx_way_summary(way));
    umx_json_set_text(json, "environment", umx_way_environment(advice.job, way));
    json_object_set_new(json, "valid", json_boolean(!option->cause));
    if (option->cause)
        umx_json_set_text(json, "cause", option->cause);
    if (option->reason.text[0])
        umx_json_set_text(json, "reason", option->reason.text);
    if (option->is_unpriced || (option->cause && way != advice.decision->now))
        return json;
    set_real(json, "least_seconds", option->seconds.least);
    set_real(json, "most_seconds", option->seconds.most);
    set_real(json, "kernel_seconds", option->slowest.kernels);
    set_real(json, "copy_seconds", option->slowest.copies);
    set_real(json, "page_seconds", option->slowest.pages);
    return json;
}

static double order_of(const struct umx_omp_decision *decision, enum umx_way way)
{
    const struct umx_omp_option *option = &decision->ways[way];
    if (option->cause || option->is_unpriced)
        return INFINITY;
    return way == decision->best ? -1 : option->seconds.most;
}

static json_t *ways_json(struct umx_omp_advice advice)
{
    const struct umx_omp_decision *decision = advice.decision;
    json_t *list = json_array();
    for (enum umx_way way = 0; way < UMX_WAYS; way++) {
        size_t place = 0;
        for (enum umx_way earlier = 0; earlier < way; earlier++)
            place += decision->ways[earlier].is_listed &&
                     order_of(decision, earlier) <= order_of(decision, way);
        if (decision->ways[way].is_listed)
            json_array_insert_new(list, place, way_json(advice, way));
    }
    return list;
}

/** The way that the best is set against: the present one, or else the fastest of the other sort. */
static enum umx_way contrast_of(const struct umx_omp_decision *decision)
{
    if (decision->best != decision->now)
        return decision->now;
    if (umx_way_copies(decision->best))
        return UMX_WAY_AUTOMATIC;
    return decision->ways[UMX_WAY_TARGET_DATA].is_listed ? UMX_WAY_TARGET_DATA : UMX_WAY_MAPS;
}

struct weighed {
    const struct umx_omp_array *array;
    double seconds;
};

static int heavier_first(const void *left, const void *right)
{
    const struct weighed *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds > b->seconds ? -1 : 1;
    return a->array < b->array ? -1 : 1;
}

/** The most that the best way gains on one array. */
static double gain_on(struct umx_omp_advice advice, const struct umx_omp_array *array)
{
    const struct umx_omp_decision *decision = advice.decision;
    double most = 0;
    for (unsigned ends = 0; ends <= UMX_OMP_DOUBTS; ends += UMX_OMP_DOUBTS) {
        struct umx_omp_case best = {advice.job, decision->busiest, decision->best, ends};
        struct umx_omp_case other = {advice.job, decision->busiest, contrast_of(decision), ends};
        most = fmax(most, umx_omp_array_seconds(other, array) - umx_omp_array_seconds(best, array));
    }
    return most;
}

static json_t *array_json(struct umx_omp_advice advice, const struct umx_omp_array *array)
{
    const struct umx_omp_decision *decision = advice.decision;
    json_t *json = json_object();
    umx_json_set_text(json, "name", umx_omp_array_name(array).text);
    if (array->variable[0])
        umx_json_set_text(json, "variable", array->variable);
    set_real(json, "bytes", round(umx_omp_size_of(advice.job, array)));
    umx_json_set_text(
        json, "text",
        umx_omp_array_words(advice, array, decision->best, contrast_of(decision)).text);
    return json;
}

/* An array that needs a map is listed whatever it gains, since the program fails without it. */
static json_t *arrays_json(struct umx_omp_advice advice)
{
    const struct umx_omp_decision *decision = advice.decision;
    const struct umx_omp_rank *rank = decision->busiest;
    json_t *list = json_array();
    if (decision->best == UMX_WAYS || decision->facts.has_faulted ||
        decision->verdict == UMX_RULING_UNPRICED)
        return list;
    const struct umx_omp_option *other = &decision->ways[contrast_of(decision)];
    if (decision->best == decision->now && (other->cause || other->is_unpriced))
        return list;
    struct weighed *all = calloc(rank->array_count + 1, sizeof *all);
    for (size_t i = 0; i < rank->array_count; i++)
        all[i] = (struct weighed){&rank->arrays[i], gain_on(advice, &rank->arrays[i])};
    qsort(all, rank->array_count, sizeof *all, heavier_first);
    for (const struct weighed *at = all; at < all + rank->array_count; at++)
        if (at->seconds > MATTERS * all->seconds ||
            (decision->best == UMX_WAY_TARGET_DATA && at->array->needs_maps &&
             at->array->used.known))
            json_array_append_new(list, array_json(advice, at->array));
    free(all);
    return list;
}

static bool needs_edit(const struct umx_omp_decision *decision, enum umx_way way)
{
    return way == UMX_WAY_TARGET_DATA ||
           (way == UMX_WAY_UNIFIED) != decision->facts.requires_unified;
}

static void add_command(json_t *commands, struct umx_omp_advice advice, enum umx_way way,
                        const json_t *trace)
{
    const char *environment = umx_way_environment(advice.job, way);
    struct umx_text text = umx_text("%s%sumx trace%s -- %s", environment, environment[0] ? " " : "",
                                    umx_command_emulator(&advice.job->target, trace).text,
                                    umx_command_program(trace).text);
    if (needs_edit(advice.decision, way))
        umx_text_add(&text, "  # after the edit");
    json_array_append_new(commands, umx_json_text(text.text));
}

static json_t *commands_json(struct umx_omp_advice advice, const json_t *trace)
{
    const struct umx_omp_decision *decision = advice.decision;
    const enum umx_way others[] = {decision->best, decision->rival};
    json_t *commands = json_array();
    if (decision->best == UMX_WAYS)
        return commands;
    add_command(commands, advice, decision->now, trace);
    for (size_t i = 0; i < UMX_COUNT(others); i++)
        if (others[i] < UMX_WAYS && others[i] != decision->now)
            add_command(commands, advice, others[i], trace);
    if (json_array_size(commands) == 1 && !decision->facts.has_faulted &&
        !decision->ways[contrast_of(decision)].cause &&
        !needs_edit(decision, contrast_of(decision)))
        add_command(commands, advice, contrast_of(decision), trace);
    return commands;
}

static json_t *answer_json(struct umx_omp_advice advice, const json_t *trace)
{
    const struct umx_omp_decision *decision = advice.decision;
    bool changes = decision->best < UMX_WAYS && decision->best != decision->now;
    json_t *json = json_object();
    umx_json_set_text(json, "text", umx_omp_headline(advice).text);
    umx_json_set_text(json, "verdict", umx_ruling_name(decision->verdict));
    umx_json_set_text(json, "current", umx_way_name(decision->now));
    if (decision->best < UMX_WAYS)
        umx_json_set_text(json, "best", umx_way_name(decision->best));
    if (decision->rival < UMX_WAYS)
        umx_json_set_text(json, "rival", umx_way_name(decision->rival));
    if (decision->verdict == UMX_RULING_CHANGE) {
        set_real(json, "least_saved", decision->ways[decision->best].saved.least);
        set_real(json, "most_saved", decision->ways[decision->best].saved.most);
    }
    json_object_set_new(json, "steps",
                        changes ? umx_omp_steps(advice, decision->best) : json_array());
    json_object_set_new(json, "arrays", arrays_json(advice));
    json_object_set_new(json, "ways", ways_json(advice));
    json_object_set_new(json, "settle", umx_omp_doubt_words(decision->doubts));
    json_object_set_new(json, "caveats", umx_omp_caveats(advice));
    json_object_set_new(json, "commands", commands_json(advice, trace));
    umx_command_add_needs(json, &advice.job->target, trace);
    return json;
}

bool umx_omp_answer(json_t *document, const struct umx_omp_job *job, const json_t *trace)
{
    if (job->count == 0)
        return true;
    struct umx_omp_decision *decision = malloc(sizeof *decision);
    umx_omp_decide_despite_noise(job, decision);
    json_t *answer = answer_json((struct umx_omp_advice){job, decision}, trace);
    json_object_set_new(document, "openmp", answer);
    if (umx_omp_job_is_all(job))
        json_object_set(json_object_get(document, "summary"), "text",
                        json_object_get(answer, "text"));
    bool has_way = decision->best < UMX_WAYS;
    free(decision);
    return has_way;
}
