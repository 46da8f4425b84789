/* Which GPUs do something other than what most of their peers do. */
#include "base/text.h"
#include "base/util.h"
#include "tools/report/fleet.h"
#include "tools/results/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REASONS = 24, MOST_KINDS = 16 };

/* In the order in which they explain a difference. */
static const struct trait {
    const char *key, *type, *subject, *if_false, *if_true;
} traits[] = {
    {"gpu_access", "different", "GPU access is", NULL, NULL},
    {"cpu_access", "different", "CPU access is", NULL, NULL},
    {"status", "different", "the status is", NULL, NULL},
    {"outcome", "different", "the run's outcome is", NULL, NULL},
    {"grain", "different", "the grain is", NULL, NULL},
    {"initial", "different", "the pages start on the", NULL, NULL},
    {"correct", "different", "updates are", "LOST", "kept"},
    {"coherent", "different", "the memory is", "not coherent", "coherent"},
    {"pages_on", "different", "the pages end on the", NULL, NULL},
    {"migrated", "different", "the pages", "stay", "migrate"},
    {"method", "different", "the atomic's method is", NULL, NULL},
    {"link", "different", "the link is", NULL, NULL},
    {"compute_units", "different", "the number of compute units is", NULL, NULL},
    {"memory", "different", "the memory size is", NULL, NULL},
    {"host_link", "different", "the host link is", NULL, NULL},
    {"xnack_on", "different", "XNACK on is", "refused", "available"},
    {"interrupted", "note", "the survey was", "finished", "interrupted"},
    {"ran", "note", "the probe was", "not run", "run"},
    {"runtime_version", "note", "the runtime is", NULL, NULL},
    {"kernel_version", "note", "Linux is", NULL, NULL},
};

static int by_behaviour(const void *left, const void *right)
{
    const struct umx_sample *a = left, *b = right;
    return a->behaviour != b->behaviour ? (a->behaviour > b->behaviour ? 1 : -1)
                                        : (a->gpu > b->gpu) - (a->gpu < b->gpu);
}

struct umx_run umx_item_sort(struct umx_item *item)
{
    qsort(item->samples, item->count, sizeof *item->samples, by_behaviour);
    return (struct umx_run){item->samples, item->count};
}

struct umx_run umx_run_at(struct umx_sample *from, const struct umx_sample *end)
{
    struct umx_run run = {from, 0};
    while (from + run.count < end && from[run.count].behaviour == from->behaviour)
        run.count++;
    return run;
}

/* 0 for a skipped row; else 1, and more for each way in which the row is as it should be. */
static size_t health(const json_t *row)
{
    if (umx_json_says(row, "status", "skipped"))
        return 0;
    static const char *const good_if_true[] = {"correct", "coherent", "xnack_on", "ran"};
    size_t score = 1u + umx_json_says(row, "status", "ok") + umx_json_says(row, "outcome", "ok") +
                   json_is_false(json_object_get(row, "interrupted"));
    for (size_t i = 0; i < UMX_COUNT(good_if_true); i++)
        score += json_is_true(json_object_get(row, good_if_true[i]));
    const json_t *documented = json_object_get(row, "documented");
    for (size_t i = 0; i < UMX_COUNT(traits); i++)
        score += 2 * (size_t)json_equal(json_object_get(documented, traits[i].key),
                                        json_object_get(row, traits[i].key));
    return score;
}

/* Numbers count first, and health settles a tie. */
static size_t standing(const struct umx_fleet *fleet, const struct umx_item *item,
                       struct umx_run run)
{
    size_t score = health(umx_fleet_example(fleet, item, run.samples));
    return score ? 64 * run.count + score : 0;
}

static struct umx_run best_but(const struct umx_fleet *fleet, const struct umx_item *item,
                               struct umx_run all, const struct umx_sample *left_out)
{
    const struct umx_sample *end = all.samples + all.count;
    struct umx_run best = {0};
    for (struct umx_run run = umx_run_at(all.samples, end); run.count;
         run = umx_run_at(run.samples + run.count, end))
        if (run.samples != left_out &&
            (!best.count || standing(fleet, item, run) > standing(fleet, item, best)))
            best = run;
    return best;
}

struct umx_run umx_run_prevailing(const struct umx_fleet *fleet, const struct umx_item *item,
                                  struct umx_run all)
{
    return best_but(fleet, item, all, NULL);
}

/* Coarse grain promises no coherence, nor that two GPUs' atomics add up. Where the pages of an
 * oversized block end is chance. */
static bool is_luck(const json_t *row, const char *key)
{
    if (strcmp(key, "coherent") == 0)
        return umx_json_says(row, "grain", "coarse");
    if (strcmp(key, "correct") == 0)
        return umx_json_says(row, "case", "shared-atomics") && !umx_json_says(row, "grain", "fine");
    bool oversized = strstr(umx_json_get_text(row, "case"), "oversubscribed");
    if (strcmp(key, "migrated") == 0)
        return oversized;
    return strcmp(key, "pages_on") == 0 &&
           (oversized ||
            !(umx_json_says(row, "pages_on", "host") || umx_json_says(row, "pages_on", "device")));
}

static const struct trait *first_difference(const json_t *row, const json_t *usual)
{
    for (const struct trait *trait = traits; trait < traits + UMX_COUNT(traits); trait++) {
        const json_t *own = json_object_get(row, trait->key);
        const json_t *theirs = json_object_get(usual, trait->key);
        if (own && theirs && !json_equal(own, theirs) && !is_luck(row, trait->key) &&
            !is_luck(usual, trait->key))
            return trait;
    }
    return NULL;
}

static struct umx_text value_words(const struct trait *trait, const json_t *value)
{
    if (trait->if_true)
        return umx_text("%s", json_is_true(value) ? trait->if_true : trait->if_false);
    return umx_value_text(value);
}

static void describe(json_t *reason, const struct trait *trait)
{
    struct umx_text where = umx_text("%s", umx_json_get_text(reason, "probe")), kinds = {""};
    if (json_is_true(json_object_get(reason, "xnack")))
        umx_text_list(&where, ", ", "XNACK on");
    size_t i;
    json_t *kind;
    json_array_foreach (json_object_get(reason, "kinds"), i, kind)
        umx_text_add(&kinds, "%s%s", i ? ", " : " for ", json_string_value(kind));
    json_array_foreach (json_object_get(reason, "pairs"), i, kind)
        umx_text_add(&kinds, "%s%s", i ? ", " : " between GPUs ", json_string_value(kind));
    struct umx_text text =
        umx_text("%s%s%s %s%s, but %s on %s.", where.text, where.text[0] ? ": " : "",
                 trait->subject, value_words(trait, json_object_get(reason, "value")).text,
                 kinds.text, value_words(trait, json_object_get(reason, "peers_value")).text,
                 umx_text_count((size_t)umx_json_get_number(reason, "peers"), "peer").text);
    text.text[0] = (char)toupper((unsigned char)text.text[0]);
    umx_json_set_text(reason, "text", text.text);
}

static bool has(const json_t *array, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_equal(json_array_get(array, i), value))
            return true;
    return false;
}

static bool say_the_same(const json_t *reason, const json_t *other)
{
    static const char *const keys[] = {"key", "probe", "xnack", "value", "peers_value"};
    for (size_t i = 0; i < UMX_COUNT(keys); i++) {
        const json_t *a = json_object_get(reason, keys[i]), *b = json_object_get(other, keys[i]);
        if (a != b && !json_equal(a, b))
            return false;
    }
    return true;
}

/* @return Whether the list now has one more. */
static bool extend(json_t *list, json_t *value)
{
    bool is_new = value && json_array_size(list) < MOST_KINDS && !has(list, value);
    return is_new && json_array_append(list, value) == 0;
}

static bool add_pair(json_t *reason, const json_t *row)
{
    if (!reason || !json_object_get(row, "peer"))
        return false;
    if (!json_object_get(reason, "pairs"))
        json_object_set_new(reason, "pairs", json_array());
    double gpu = umx_json_get_number(row, "gpu"), peer = umx_json_get_number(row, "peer");
    json_t *pair = json_sprintf("%.0f-%.0f", fmin(gpu, peer), fmax(gpu, peer));
    bool added = extend(json_object_get(reason, "pairs"), pair);
    json_decref(pair);
    return added;
}

/* Rows that differ in one way make one reason, which lists their kinds and pairs of GPUs. */
static void add_reason(json_t *reasons, const struct trait *trait, const json_t *row,
                       const json_t *usual, size_t peers)
{
    json_t *reason =
        json_pack("{ss ss sO* sO* sO sO sI s[]}", "type", trait->type, "key", trait->key, "probe",
                  json_object_get(row, "probe"), "xnack", json_object_get(row, "xnack"), "value",
                  json_object_get(row, trait->key), "peers_value",
                  json_object_get(usual, trait->key), "peers", (json_int_t)peers, "kinds");
    size_t at = 0;
    while (at < json_array_size(reasons) && !say_the_same(json_array_get(reasons, at), reason))
        at++;
    if (at == json_array_size(reasons) && at < MOST_REASONS)
        json_array_append(reasons, reason);
    json_decref(reason);
    reason = json_array_get(reasons, at);
    bool of_any_kind = strcmp(trait->key, "link") == 0;
    bool grew =
        !of_any_kind && extend(json_object_get(reason, "kinds"), json_object_get(row, "kind"));
    grew |= add_pair(reason, row);
    if (grew || !json_object_get(reason, "text"))
        describe(reason, trait);
}

static void compare_item(struct umx_fleet *fleet, struct umx_item *item)
{
    struct umx_run all = umx_item_sort(item), best = umx_run_prevailing(fleet, item, all);
    const struct umx_sample *end = all.samples + all.count;
    if (!best.samples || best.count == all.count)
        return;
    for (struct umx_run run = umx_run_at(all.samples, end); run.count;
         run = umx_run_at(run.samples + run.count, end)) {
        /* If it is not known which of two groups is right, both are flagged. */
        struct umx_run rival =
            run.samples == best.samples ? best_but(fleet, item, all, run.samples) : best;
        size_t own = standing(fleet, item, run);
        const json_t *row = umx_fleet_example(fleet, item, run.samples);
        const json_t *usual = umx_fleet_example(fleet, item, rival.samples);
        const struct trait *trait = first_difference(row, usual);
        if (!trait || own == 0 || own > standing(fleet, item, rival))
            continue;
        for (size_t i = 0; i < run.count; i++)
            add_reason(json_object_get(fleet->gpus[run.samples[i].gpu].entry, "reasons"), trait,
                       row, usual, rival.count);
    }
}

void umx_fleet_compare_behaviour(struct umx_fleet *fleet)
{
    for (size_t i = 0; i < fleet->item_count; i++)
        compare_item(fleet, &fleet->items[i]);
}

bool umx_gpu_is_flagged(const json_t *entry)
{
    size_t i;
    json_t *reason;
    json_array_foreach (json_object_get(entry, "reasons"), i, reason)
        if (!umx_json_says(reason, "type", "note"))
            return true;
    return false;
}

json_t *umx_fleet_flagged(const struct umx_fleet *fleet)
{
    json_t *flagged = json_array();
    for (size_t i = 0; i < fleet->gpu_count; i++)
        if (umx_gpu_is_flagged(fleet->gpus[i].entry))
            json_array_append(flagged, fleet->gpus[i].entry);
    return flagged;
}
