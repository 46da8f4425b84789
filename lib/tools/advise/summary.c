#include "tools/advise/summary.h"

#include "base/json.h"
#include "base/text.h"
#include "core/choose/route.h"
#include "tools/advise/answer.h"
#include "tools/advise/commands.h"
#include "tools/advise/port.h"
#include "tools/advise/words.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 5 };

/* A change that saves less than this share of the largest saving is not listed. */
#define MATTERS 0.01

struct totals {
    uint64_t gpus; /**< A bit for each one that uses any site. */
    size_t verdicts[UMX_RULINGS], pools, shared;
    bool drops_copies; /**< In one memory. */
    double now, saved, pooled, largest;
    double repeated; /**< The launches that are in several sites' times, and in @c now only once. */
    double resident; /**< Bytes in the GPU's memory, if the advice is followed. */
};

static bool is_advised(const struct umx_decision *decision)
{
    return decision->verdict <= UMX_RULING_CHANGE && decision->best;
}

static bool fills_gpu(const struct umx_strategy *strategy, const struct umx_node *node)
{
    return strategy->kind == UMX_KIND_DEVICE || strategy->prefetches ||
           node->kinds[strategy->kind].behaviour.gpu == UMX_ACCESS_MIGRATE;
}

static void add_up(struct totals *totals, const struct umx_call_site *site,
                   const struct umx_node *node)
{
    const struct umx_decision *decision = &site->decision;
    const struct umx_strategy *then = is_advised(decision) ? decision->best : decision->now;
    totals->verdicts[decision->verdict]++;
    totals->shared += decision->sharing != NULL;
    totals->gpus |= site->seen.users.gpus;
    totals->pools += site->pool != NULL;
    totals->now += decision->now_seconds - decision->shared_seconds;
    totals->repeated += decision->shared_seconds;
    totals->pooled += umx_json_get_number(site->pool, "seconds");
    if (decision->verdict == UMX_RULING_CHANGE) {
        totals->saved += umx_decision_saves(decision);
        totals->largest = fmax(totals->largest, umx_decision_saves(decision));
    }
    totals->drops_copies |= is_advised(decision) && decision->trial == &umx_no_copies;
    if (then && fills_gpu(then, node))
        totals->resident += site->bytes * (site->seen.most.blocks - site->seen.most.reborn) /
                            fmax(__builtin_popcountll(site->seen.users.gpus), 1);
}

static struct umx_text headline(const struct totals *totals)
{
    const size_t *verdicts = totals->verdicts;
    const struct {
        size_t count;
        const char *before, *after;
    } parts[] = {
        {verdicts[UMX_RULING_FIX], "Fix", ", where the present strategy is not valid"},
        {verdicts[UMX_RULING_CHANGE], "Change", ""},
        {totals->pools, "Stop allocating in a loop at", ""},
        {verdicts[UMX_RULING_UNSURE], "The trace cannot tell whether to change", ""},
        {verdicts[UMX_RULING_UNPRICED] - totals->shared, "This GPU has no figures to time", ""},
        {totals->shared, "The adviser cannot price", ", whose blocks cross GPUs or processes"},
    };
    struct umx_text text = {""};
    for (size_t i = 0; i < UMX_COUNT(parts); i++)
        if (parts[i].count)
            umx_text_list(&text, " ",
                          umx_text("%s %s%s.", parts[i].before,
                                   umx_text_count(parts[i].count, "call site").text, parts[i].after)
                              .text);
    if (totals->saved + totals->pooled > 0)
        umx_text_add(&text, " In all, the changes save about %s of %s [modelled].",
                     umx_text_seconds(totals->saved + totals->pooled).text,
                     umx_text_seconds(totals->now + totals->pooled).text);
    if (totals->drops_copies)
        umx_text_add(&text, " The CPU and the GPU have one memory: let the CPU work in the "
                            "hipMalloc block, and wait for the kernels where a copy did.");
    if (totals->drops_copies && __builtin_popcountll(totals->gpus) > 1)
        umx_text_add(&text, " But data that goes from one GPU to another through the host still "
                            "needs one copy, with "
                            "hipMemcpyPeer. A trace does not show which data that is, and its "
                            "saving is less than this.");
    if (text.text[0])
        return text;
    return umx_text(
        verdicts[UMX_RULING_KEEP]
            ? "Keep every allocation as it is: no change is sure to gain 10%% [modelled]."
            : "There is no advice: no kernel was seen to use an allocation.");
}

static struct umx_text signed_seconds(double seconds)
{
    return umx_text("%s %s", seconds < 0 ? "lose" : "save",
                    seconds == 0 ? "nothing" : umx_text_seconds(fabs(seconds)).text);
}

static struct umx_text advice_words(const struct umx_call_site *site)
{
    const struct umx_decision *decision = &site->decision;
    const struct umx_strategy *best = decision->best;
    if (decision->sharing)
        return umx_text("%s", decision->sharing);
    if (!best)
        return umx_text("%s No strategy is valid.", decision->fault ? decision->fault : "");
    if (decision->fault)
        return umx_text("Use %s (%s). The present strategy is not valid: %s", best->name,
                        best->summary, decision->fault);
    struct umx_text range = umx_text("%s, or %s", signed_seconds(decision->saved_span.least).text,
                                     signed_seconds(decision->saved_span.most).text);
    if (decision->verdict == UMX_RULING_UNSURE)
        return umx_text("Measure before you change it. %s in place of %s may %s.", best->name,
                        decision->now->name, range.text);
    bool is_one_memory = decision->trial == &umx_no_copies;
    bool drops_copies =
        is_one_memory || (umx_strategy_copies(decision->now) && !umx_strategy_copies(best));
    struct umx_text text = umx_text("Use %s (%s) in place of %s%s.", best->name, best->summary,
                                    decision->now->name, drops_copies ? ", with no copies" : "");
    if (decision->doubts && decision->saved_span.least > 0)
        umx_text_add(&text, " It saves from %s to %s.",
                     umx_text_seconds(decision->saved_span.least).text,
                     umx_text_seconds(decision->saved_span.most).text);
    else if (decision->doubts)
        umx_text_add(&text, " It may %s.", range.text);
    else
        umx_text_add(&text, " It saves %s of %s.",
                     umx_text_seconds(umx_decision_saves(decision)).text,
                     umx_text_seconds(decision->now_seconds).text);
    if (is_one_memory)
        return text;
    if (drops_copies)
        umx_text_add(&text, " The CPU has to work directly in that block. umx try leaves the "
                            "copies in, so it shows no gain.");
    if (decision->trial && decision->trial->kind == UMX_KIND_DEVICE && umx_strategy_copies(best))
        umx_text_add(
            &text,
            site->seen.pageable
                ? " The program makes those copies already, but with malloc memory: pin that too."
                : " The program makes those copies already.");
    else if (decision->trial && decision->trial != best &&
             decision->trial_seconds < decision->now_seconds)
        umx_text_add(&text, " With one pointer, %s saves %s.", decision->trial->name,
                     umx_text_seconds(decision->now_seconds - decision->trial_seconds).text);
    return text;
}

static void list_change(json_t *changes, const struct umx_call_site *site, const char *strategy,
                        const char *text, double saved)
{
    json_t *change = json_object();
    umx_json_set_text(change, "name", umx_site_label(site));
    if (strategy)
        umx_json_set_text(change, "strategy", strategy);
    if (saved > 0)
        json_object_set_new(change, "saved_seconds", json_real(saved));
    umx_json_set_text(change, "text", text);
    json_array_append_new(changes, change);
}

static bool matters(const struct umx_decision *decision, const struct totals *totals)
{
    return decision->verdict == UMX_RULING_FIX || decision->sharing ||
           (decision->verdict <= UMX_RULING_UNSURE &&
            umx_decision_saves(decision) >= MATTERS * totals->largest);
}

static void add_home(struct umx_text *text, struct umx_users users)
{
    bool is_one = __builtin_popcountll(users.gpus) == 1;
    if (users.is_shared)
        umx_text_add(text, " %s use it.", umx_users_text(users).text);
    else if (users.gpus > 1)
        umx_text_add(text,
                     is_one ? " %s uses it, so call hipSetDevice for that GPU before these calls."
                            : " %s each use a block of their own, so call hipSetDevice for a "
                              "block's GPU before these calls.",
                     umx_users_text(users).text);
}

static void list_strategies(json_t *changes, const struct umx_call_site *const *sites, size_t count,
                            const struct totals *totals)
{
    for (size_t i = 0; i < count && json_array_size(changes) < MOST_LISTED; i++) {
        const struct umx_decision *decision = &sites[i]->decision;
        if (!matters(decision, totals))
            continue;
        struct umx_text text = advice_words(sites[i]);
        if (is_advised(decision))
            add_home(&text, sites[i]->seen.users);
        list_change(changes, sites[i],
                    decision->best && !decision->sharing ? decision->best->name : NULL, text.text,
                    decision->verdict == UMX_RULING_CHANGE ? umx_decision_saves(decision) : 0);
    }
}

static void list_pools(json_t *changes, const struct umx_call_site *const *sites, size_t count)
{
    for (size_t i = 0, listed = 0; i < count && listed < MOST_LISTED; i++) {
        const json_t *pool = sites[i]->pool;
        if (!pool)
            continue;
        list_change(changes, sites[i], NULL, umx_json_get_text(pool, "summary"),
                    umx_json_get_number(pool, "seconds"));
        listed++;
    }
}

static void note_overfill(json_t *document, double resident, const struct umx_node *node)
{
    if (umx_overfills(resident, node->device_bytes))
        umx_adviser_say(document, "notes",
                        umx_text("Each site is judged alone. Together they would keep up to %s in "
                                 "the GPU, which has %s, so some may have to stay on the host.",
                                 umx_text_bytes(resident).text,
                                 umx_text_bytes((double)node->device_bytes).text)
                            .text);
}

/** Says why the headline's total is not the sum of the sites' times, if it is not. */
static void note_total(json_t *document, const struct totals *totals)
{
    struct umx_text total = umx_text_seconds(totals->now + totals->pooled);
    struct umx_text sum = umx_text_seconds(totals->now + totals->repeated);
    if (!(totals->saved + totals->pooled > 0) || strcmp(total.text, sum.text) == 0)
        return;
    struct umx_text text =
        umx_text("The times of all the sites add up to %s, but the total is %s [modelled].",
                 sum.text, total.text);
    if (totals->repeated > 0)
        umx_text_add(&text,
                     " A kernel that uses several sites starts only once. Its start is in the time "
                     "of each of them, so the total takes off %s.",
                     umx_text_seconds(totals->repeated).text);
    if (totals->pooled > 0)
        umx_text_add(&text,
                     " The total adds %s for allocating in a loop, which is in no site's time.",
                     umx_text_seconds(totals->pooled).text);
    umx_adviser_say(document, "notes", text.text);
}

static void note_overstatement(json_t *document, double saved, const json_t *trace)
{
    double whole = umx_trace_seconds(trace, "kernels") + umx_trace_seconds(trace, "transfers");
    if (whole > 0 && saved > whole &&
        umx_json_get_number(json_object_get(document, "trace"), "scale") == 1)
        umx_adviser_say(document, "notes",
                        umx_text("All the GPU work of the traced run took %s [modelled], so such a "
                                 "run gains less than is stated. Each site is priced alone, and "
                                 "one fault or kernel can serve several.",
                                 umx_text_seconds(whole).text)
                            .text);
}

void umx_summary_add(json_t *document, const struct umx_call_site *const *sites, size_t count,
                     const struct umx_node *node, const json_t *trace)
{
    struct totals totals = {0};
    json_t *summary = json_object(), *changes = json_array();
    for (size_t i = 0; i < count; i++)
        add_up(&totals, sites[i], node);
    list_strategies(changes, sites, count, &totals);
    list_pools(changes, sites, count);
    umx_json_set_text(summary, "text", headline(&totals).text);
    if (totals.now + totals.pooled > 0) {
        json_object_set_new(summary, "seconds", json_real(totals.now + totals.pooled));
        json_object_set_new(summary, "saved_seconds", json_real(totals.saved + totals.pooled));
    }
    json_object_set_new(summary, "changes", changes);
    json_object_set_new(summary, "commands", umx_try_commands(sites, count, node, trace));
    umx_command_add_needs(summary, node, trace);
    umx_port_add(summary, sites, count, node, trace);
    json_object_set_new(document, "summary", summary);
    note_total(document, &totals);
    if (umx_command_cannot_pin(sites, count, node))
        umx_adviser_say(
            document, "notes",
            "Much of the saving can come from pinning the malloc blocks that are copied. "
            "The trace does not say where they were allocated, so no umx try command "
            "checks that. Allocate them with hipHostMalloc, and trace again.");
    note_overfill(document, totals.resident, node);
    if (!umx_is_port(node, trace))
        note_overstatement(document, totals.saved, trace);
    if (umx_trace_gpus(trace) > 1)
        umx_adviser_say(document, "notes",
                        "A site's times are the sum over its GPUs. Where they work side by side, "
                        "the run gains less.");
}
