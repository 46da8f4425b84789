#include "tools/advise/answer.h"

#include "base/json.h"
#include "base/text.h"
#include "core/choose/rank.h"
#include "tools/advise/noise.h"
#include "tools/advise/recipe.h"

#include <math.h>
#include <string.h>

static const char *const use_names[] = {"none", "read", "write", "readwrite", NULL};
static const char *const update_names[] = {"int-add", "int", "f32", "f64", NULL}; /* By bit. */

static int index_in(const char *const *names, const char *word)
{
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], word) == 0)
            return i;
    return -1;
}

int umx_use_parse(const char *word)
{
    return index_in(use_names, word);
}

int umx_update_parse(const char *word)
{
    int bit = index_in(update_names, word);
    return bit >= 0 ? 1 << bit : strcmp(word, "none") == 0 ? 0 : -1;
}

void umx_adviser_say(json_t *object, const char *key, const char *sentence)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), umx_json_text(sentence));
}

const json_t *umx_adviser_strategy(const json_t *object, const char *name)
{
    size_t i;
    const json_t *strategy;
    json_array_foreach (json_object_get(object, "strategies"), i, strategy)
        if (strcmp(umx_json_get_text(strategy, "name"), name) == 0)
            return strategy;
    return NULL;
}

static void mention_choice(json_t *document, const char *name)
{
    struct umx_gpu_choice choice;
    if (name && umx_target_choose(name, &choice) == UMX_OK && !choice.exact)
        umx_adviser_say(document, "notes",
                        umx_text("'%.100s' is taken as %s. The targets are %s.", name,
                                 choice.chosen, umx_list_targets("|", "|").text)
                            .text);
}

json_t *umx_adviser_new(const struct umx_node *node, const umx_workload *work)
{
    umx_xnack xnack = !node->has_xnack ? UMX_XNACK_UNSUPPORTED
                      : node->xnack    ? UMX_XNACK_ON
                                       : UMX_XNACK_OFF;
    json_t *target =
        json_pack("{ss ss ss ss}", "name", node->platform->name, "processor", node->processor,
                  "xnack", umx_xnack_name(xnack), "basis",
                  umx_basis_name(node->survey_basis ? node->survey_basis : UMX_BASIS_DOCUMENTED));
    if (node->device_bytes)
        umx_json_set_count(target, "memory_bytes", node->device_bytes);
    if (work->profile)
        umx_json_set_text(target, "profile", work->profile);

    json_t *document = umx_json_document("umx-advice", 1);
    json_object_update_new(
        document, json_pack("{ss so s[]}", "basis", "modelled", "target", target, "notes"));
    mention_choice(document, work->target);
    if (umx_worst_noise(node) > 0)
        umx_adviser_say(document, "notes",
                        umx_text("Some figures in the profile are unstable: they varied by up to "
                                 "%.0f%%. Where that could change the advice, the answer says so.",
                                 100 * umx_worst_noise(node))
                            .text);
    if (node->xnack_refused)
        umx_adviser_say(document, "notes",
                        "XNACK on conflicts with this GPU, which has no XNACK and ignores "
                        "HSA_XNACK=1. This advice is for the GPU as it is.");
    if (node->xnack && node->platform->caveats.xnack)
        umx_adviser_say(document, "notes", node->platform->caveats.xnack);
    return document;
}

static json_t *updates_json(unsigned updates)
{
    json_t *names = json_array();
    for (unsigned bit = 0; update_names[bit]; bit++)
        if (updates & 1u << bit)
            json_array_append_new(names, json_string(update_names[bit]));
    return names;
}

static void add_counted(json_t *object, const umx_workload *work)
{
    if (work->read_bytes + work->written_bytes > 0) {
        umx_json_set_count(object, "read_bytes", (uint64_t)round(work->read_bytes));
        umx_json_set_count(object, "written_bytes", (uint64_t)round(work->written_bytes));
    }
    if (work->cpu_fraction > 0)
        json_object_set_new(object, "cpu_fraction", json_real(work->cpu_fraction));
}

static json_t *workload_json(const umx_workload *work)
{
    json_t *object = json_pack("{sI sI ss ss sf sf so so sb sb}", "bytes", (json_int_t)work->bytes,
                               "steps", (json_int_t)work->steps, "cpu", use_names[work->cpu], "gpu",
                               use_names[work->gpu], "passes", work->passes, "fraction",
                               work->fraction, "atomics", updates_json(work->atomics),
                               "possible_atomics", updates_json(work->possible_atomics), "shared",
                               work->shared, "keep_allocator", work->keep_allocator);
    add_counted(object, work);
    return object;
}

static json_t *term_json(const struct umx_term *term)
{
    static const char *const parts[UMX_PARTS] = {"cpu", "gpu", "moves"};
    json_t *object = json_pack(
        "{ss ss sf sf sf ss ss ss*}", "what", term->what, "part", parts[term->part], "count",
        term->count, "seconds_each", term->each, "seconds", term->count * term->each, "basis",
        umx_basis_name(term->basis), "source", term->source, "assumption", term->assumption);
    if (term->bytes > 0)
        umx_json_set_count(object, "bytes", (uint64_t)term->bytes);
    if (term->penalty)
        json_object_set_new(object, "penalty", json_true());
    return object;
}

static void add_cost(json_t *object, const struct umx_candidate *candidate)
{
    const struct umx_cost *cost = &candidate->cost;
    if (candidate->timed)
        json_object_update_new(object, json_pack("{sf ss s[]}", "seconds", cost->seconds, "basis",
                                                 "modelled", "terms"));
    for (const struct umx_term *term = cost->terms; term < cost->terms + cost->count; term++)
        if (candidate->timed)
            json_array_append_new(json_object_get(object, "terms"), term_json(term));
        else if (isnan(term->each))
            umx_adviser_say(object, "no_figure_for", term->what);
}

static json_t *candidate_json(const struct umx_candidate *candidate)
{
    const struct umx_strategy *strategy = candidate->route.strategy;
    const struct umx_rejection *rejection = &candidate->rejection;
    json_t *object =
        json_pack("{ss sb ss ss ss}", "name", strategy->name, "valid", !rejection->cause, "summary",
                  strategy->summary, "kind", umx_kind_name(strategy->kind), "host_kind",
                  umx_kind_name(strategy->host_kind));
    if (rejection->cause) {
        json_object_update_new(object, json_pack("{ss ss ss}", "cause", rejection->cause, "reason",
                                                 rejection->reason, "basis",
                                                 umx_basis_name(rejection->basis)));
        return object;
    }
    if (candidate->same_as)
        umx_json_set_text(object, "same_as", candidate->same_as->name);
    add_cost(object, candidate);
    json_object_update_new(object, umx_recipe(&candidate->route));
    return object;
}

static struct umx_text way_out(enum umx_need need, const umx_workload *work, const char *strategy)
{
    static const char *const ways[UMX_NEEDS] = {
        [UMX_NEED_SHARING] =
            "Do not let the CPU use it while a kernel runs (put any flags in a separate block)",
        [UMX_NEED_ATOMICS] = "Write the atomics as CAS loops (which --atomics int-add stands for)",
        [UMX_NEED_MALLOC] = "Change the allocator",
        [UMX_NEED_SIZE] = "Work on it in pieces",
    };
    struct umx_slowdown cas = umx_slowdown_of_cas();
    if (need != UMX_NEED_ATOMICS || !(work->atomics & UMX_UPDATES_FP))
        return umx_text("%s, and use %s.", ways[need], strategy);
    return umx_text("%s, and use %s. Under contention they were %.0f times slower on an MI250X "
                    "[documented: %s].",
                    ways[need], strategy, cas.times, cas.source);
}

static json_t *conflict_json(const struct umx_node *node, const umx_workload *work)
{
    struct umx_conflict conflict = umx_conflict_of(node, work);
    json_t *object = json_pack("{sb ss s[]}", "conflicting", conflict.conflicting, "summary",
                               conflict.summary, "ways_out");
    for (enum umx_need need = 0; need < UMX_NEEDS; need++)
        if (conflict.without[need])
            umx_adviser_say(object, "ways_out",
                            way_out(need, work, conflict.without[need]->name).text);
    return object;
}

void umx_adviser_add(json_t *object, const struct umx_node *node, const umx_workload *work)
{
    struct umx_ranking ranking;
    umx_rank_strategies(node, work, &ranking);
    json_object_set_new(object, "workload", workload_json(work));
    if (ranking.valid)
        umx_json_set_text(object, "best", ranking.candidates[0].route.strategy->name);
    else
        json_object_set_new(object, "conflict", conflict_json(node, work));
    json_t *strategies = json_array();
    for (size_t i = 0; i < UMX_STRATEGIES; i++)
        json_array_append_new(strategies, candidate_json(&ranking.candidates[i]));
    json_object_set_new(object, "strategies", strategies);
}

/* XNACK is a choice for the whole process, so the other mode is mentioned if it is much better. */
static void mention_other_mode(json_t *document, const struct umx_node *node, umx_workload work)
{
    struct umx_node other;
    struct umx_ranking here, there;
    work.xnack = node->xnack ? UMX_XNACK_OFF : UMX_XNACK_ON;
    if (!work.target || !node->has_xnack)
        return;
    work.target = node->platform->name; /* Without the mode that its name may have had. */
    if (umx_node_of(&work, &other))
        return;
    umx_rank_strategies(node, &work, &here);
    umx_rank_strategies(&other, &work, &there);
    const struct umx_candidate *best = here.candidates, *rival = there.candidates;
    bool faster = best->timed && rival->timed && best->order > 1.25 * rival->order;
    if (there.valid && (faster || !here.valid))
        umx_adviser_say(
            document, "notes",
            umx_text("With XNACK %s, %s would be %s.", umx_xnack_name(work.xnack),
                     rival->route.strategy->name,
                     faster ? umx_text("%.1f times as fast", best->order / rival->order).text
                            : "valid")
                .text);
}

umx_status umx_adviser_of_buffer(umx_workload work, json_t **document)
{
    struct umx_node node;
    umx_status status = umx_workload_settle(&work);
    if (!status)
        status = umx_node_of(&work, &node);
    if (status)
        return status;
    *document = umx_adviser_new(&node, &work);
    umx_adviser_add(*document, &node, &work);
    json_t *rivals = umx_rivals_within_noise(&node, &work);
    if (json_array_size(rivals) > 0)
        json_object_set(*document, "within_noise", rivals);
    json_decref(rivals);
    mention_other_mode(*document, &node, work);
    return UMX_OK;
}
