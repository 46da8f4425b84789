#include "tools/advise/site.h"

#include "base/json.h"
#include "base/text.h"
#include "tools/advise/answer.h"
#include "tools/advise/despite_noise.h"
#include "tools/advise/pool.h"

#include <math.h>

/* Why it gets no advice, or NULL. */
static const char *reason_to_skip(const struct umx_seen *seen)
{
    if (seen->is_of_kokkos)
        return "Kokkos allocates it for its own use";
    if (seen->users.is_borrowed)
        return "it maps memory that was allocated elsewhere";
    return seen->used ? NULL : "no kernel was seen to use it";
}

void umx_site_decide(struct umx_call_site *site, const struct umx_given *given,
                     const struct umx_node *node, struct umx_overlap hidden)
{
    struct umx_case judged;
    site->decision.verdict = UMX_RULING_SKIPPED;
    if (reason_to_skip(&site->seen) || umx_case_of(&judged, &site->seen, given, node))
        return;
    judged.hidden = hidden;
    site->bytes = (double)judged.work.bytes;
    site->decision = umx_decide_despite_noise(&judged);
}

void umx_site_judge(struct umx_call_site *site, const struct umx_given *given,
                    const struct umx_node *node)
{
    const char *call = json_is_string(site->call) ? json_string_value(site->call) : "";
    umx_site_decide(site, given, node, (struct umx_overlap){0});
    if (!site->seen.is_of_kokkos && !site->seen.users.is_borrowed)
        site->pool = umx_pool_advice(&site->seen, call, given, node, site->decision.now);
}

static void set_seconds(json_t *object, const char *key, double seconds)
{
    if (seconds > 0)
        json_object_set_new(object, key, json_real(seconds));
}

static json_t *range_json(const struct umx_decision *decision)
{
    json_t *range = json_object();
    json_object_set_new(range, "least_seconds", json_real(decision->now_span.least));
    json_object_set_new(range, "most_seconds", json_real(decision->now_span.most));
    if (decision->verdict != UMX_RULING_KEEP) {
        json_object_set_new(range, "least_saved", json_real(decision->saved_span.least));
        json_object_set_new(range, "most_saved", json_real(decision->saved_span.most));
    }
    for (unsigned doubt = 1; doubt <= decision->doubts; doubt <<= 1)
        if (decision->doubts & doubt)
            umx_adviser_say(range, "settle", umx_doubt_words(doubt));
    return range;
}

static void add_decision(json_t *entry, const struct umx_decision *decision)
{
    bool is_listed =
        !decision->fault ||
        json_is_false(json_object_get(umx_adviser_strategy(entry, decision->now->name), "valid"));
    if (decision->best)
        umx_json_set_text(entry, "best", decision->best->name);
    if (is_listed)
        umx_json_set_text(entry, "current", decision->now->name);
    json_object_set_new(entry, "keep", json_boolean(decision->verdict > UMX_RULING_CHANGE));
    if (decision->fault)
        umx_json_set_text(entry, "fault", decision->fault);
    if (decision->sharing)
        umx_json_set_text(entry, "sharing", decision->sharing);
    set_seconds(entry, "seconds", decision->now_seconds);
    if (decision->verdict == UMX_RULING_CHANGE)
        set_seconds(entry, "saved_seconds", umx_decision_saves(decision));
    if (decision->doubts)
        json_object_set_new(entry, "range", range_json(decision));
    if (decision->trial)
        umx_json_set_text(entry, "try_as", decision->trial->name);
}

static void add_advice(json_t *entry, const struct umx_call_site *site,
                       const struct umx_given *given, const struct umx_node *node)
{
    struct umx_case judged;
    umx_status status = umx_case_of(&judged, &site->seen, given, node);
    for (size_t i = 0; i < judged.assumptions; i++)
        umx_adviser_say(entry, "assumed", judged.assumed[i]);
    if (status) {
        umx_json_set_text(entry, "skipped", umx_last_error());
        return;
    }
    umx_adviser_add(entry, &judged.node, &judged.work);
    add_decision(entry, &site->decision);
}

static void set_if_any(json_t *object, const char *key, json_t *value)
{
    if (value)
        json_object_set(object, key, value);
}

json_t *umx_site_advice(const struct umx_call_site *site, const struct umx_given *given,
                        const struct umx_node *node)
{
    json_t *entry = json_object();
    set_if_any(entry, "site", site->site);
    set_if_any(entry, "name", site->name);
    set_if_any(entry, "call", site->call);
    set_if_any(entry, "variable", site->variable);
    umx_json_set_text(entry, "kind", umx_kind_name(site->seen.kind));
    umx_json_set_count(entry, "blocks", (uint64_t)fmin(site->seen.blocks, 1e18));
    umx_json_set_count(entry, "bytes", site->seen.work.bytes);
    umx_json_set_text(entry, "verdict", umx_ruling_name(site->decision.verdict));
    json_object_set_new(entry, "assumed", json_array());
    set_if_any(entry, "pool", site->pool);
    if (site->seen.users.gpus)
        json_object_set_new(entry, "gpus", umx_users_json(site->seen.users));
    if (reason_to_skip(&site->seen))
        umx_json_set_text(entry, "skipped", reason_to_skip(&site->seen));
    else
        add_advice(entry, site, given, node);
    return entry;
}

const char *umx_site_label(const struct umx_call_site *site)
{
    if (json_string_length(site->variable) > 0)
        return json_string_value(site->variable);
    return json_string_length(site->name) > 0 ? json_string_value(site->name) : "system memory";
}

double umx_site_saves(const struct umx_call_site *site)
{
    return umx_decision_saves(&site->decision) + umx_json_get_number(site->pool, "seconds");
}

void umx_site_free(struct umx_call_site *site)
{
    json_decref(site->first);
    json_decref(site->name);
    json_decref(site->pool);
}
