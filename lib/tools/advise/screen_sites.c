/* The advice for a trace: the answer, a line for each site, the sites to change, what to write. */
#include "base/json.h"
#include "tools/advise/answer.h"
#include "tools/advise/commands.h"
#include "tools/advise/omp_screen.h"
#include "tools/advise/screen.h"
#include "tools/advise/words.h"
#include "tools/render/terminal.h"

#include <stdlib.h>

static void print_port(const json_t *port, FILE *stream)
{
    size_t i;
    const json_t *step;
    if (port)
        fprintf(stream, "\nFor the port from %s to %s\n", umx_json_get_text(port, "from"),
                umx_json_get_text(port, "to"));
    json_array_foreach (json_object_get(port, "steps"), i, step)
        umx_paragraph(stream, "  - ", json_string_value(step));
}

/* Commands are not folded, so that they can be pasted. */
static void print_answer(const json_t *summary, FILE *stream)
{
    const json_t *changes = json_object_get(summary, "changes"), *item;
    const json_t *commands = json_object_get(summary, "commands");
    size_t i;
    umx_paragraph(stream, "", umx_json_get_text(summary, "text"));
    if (json_array_size(changes) > 0) {
        struct umx_page page = {0};
        struct umx_card *card = umx_page_card(
            &page, (struct umx_card){.title = "What matters most", .basis = "modelled"});
        json_array_foreach (changes, i, item)
            umx_card_add(card, (struct umx_remark){.lead = umx_json_get_text(item, "name"),
                                                   .text = umx_json_get_text(item, "text")});
        umx_page_print(&page, stream);
        umx_page_free(&page);
    }
    print_port(json_object_get(summary, "port"), stream);
    json_array_foreach (commands, i, item)
        fprintf(stream, "%s    %s\n", i ? "" : "\nTo check it without editing the program\n",
                json_string_value(item));
    umx_command_print_needs(summary, stream);
    fputc('\n', stream);
}

static struct umx_text site_title(const struct umx_call_site *site)
{
    const char *call = site->variable               ? "__managed__"
                       : json_is_string(site->call) ? json_string_value(site->call)
                                                    : "";
    return umx_text("%.300s: %.40s%s%s", umx_site_label(site), call, call[0] ? ", " : "",
                    umx_words_counted(site->seen.blocks, "block", "blocks").text);
}

static struct umx_text now_words(const struct umx_call_site *site)
{
    umx_kind kind = site->seen.kind;
    return kind == UMX_KIND_DEVICE_FINE || kind == UMX_KIND_DEVICE_UNCACHED
               ? umx_text("%s memory", umx_kind_name(kind))
               : umx_text("%s", site->decision.now->name);
}

static struct umx_text now_time(const struct umx_decision *decision)
{
    struct umx_span span = decision->now_span;
    if (decision->fault)
        return umx_text("not valid");
    if (!(span.most > span.least))
        return umx_text_seconds(decision->now_seconds);
    return umx_text("%s to %s", umx_text_seconds(span.least).text,
                    umx_text_seconds(span.most).text);
}

static const char *advice_word(const struct umx_decision *decision)
{
    static const char *const words[UMX_RULINGS] = {[UMX_RULING_UNSURE] = "cannot tell",
                                                   [UMX_RULING_UNPRICED] = "no figures",
                                                   [UMX_RULING_KEEP] = "keep it"};
    if (decision->sharing)
        return "cannot price";
    if (words[decision->verdict])
        return words[decision->verdict];
    return decision->best ? decision->best->name : "none is valid";
}

static void add_row(struct umx_table *table, const struct umx_call_site *site)
{
    const struct umx_decision *decision = &site->decision;
    bool has_time = decision->verdict <= UMX_RULING_CHANGE && !decision->doubts;
    umx_table_cell(table, umx_site_label(site));
    umx_table_cell(table, umx_text_bytes(site->bytes).text);
    umx_table_cell(table, now_words(site).text);
    umx_table_cell(table, now_time(decision).text);
    umx_table_cell(table, advice_word(decision));
    umx_table_cell(table, umx_text_seconds(has_time ? decision->best_seconds : 0).text);
    umx_table_cell(table, site->pool ? "yes" : "");
}

static void print_overview(const struct umx_sites *sites, FILE *stream)
{
    static const struct umx_column columns[] = {
        {.title = "site"},     {.title = "size", .right = true},
        {.title = "now"},      {.title = "time", .right = true},
        {.title = "advice"},   {.title = "time", .right = true},
        {.title = "in a loop"}};
    struct umx_table table =
        UMX_TABLE_OF("Call sites, the most to gain first", "modelled", columns);
    for (size_t i = 0; i < sites->count; i++)
        if (sites->urgent[i]->decision.verdict != UMX_RULING_SKIPPED)
            add_row(&table, sites->urgent[i]);
    umx_table_show(table, stream);
}

/* Every site with a range has one of a few reasons for it, so each is given once. */
static void print_doubts(const struct umx_sites *sites, FILE *stream)
{
    unsigned doubts = 0;
    for (size_t i = 0; i < sites->count; i++)
        doubts |= sites->items[i].decision.doubts;
    for (unsigned doubt = 1; doubt <= doubts; doubt <<= 1)
        if (doubts & doubt)
            umx_paragraph(stream, "  Range: ", umx_doubt_words(doubt));
}

static void print_current(const struct umx_call_site *site, FILE *stream)
{
    const struct umx_decision *decision = &site->decision;
    struct umx_text words = now_words(site);
    if (decision->fault)
        umx_text_add(&words, ", which is not valid. %s", decision->fault);
    else if (decision->sharing)
        umx_text_add(&words, ". %s", decision->sharing);
    else if (decision->verdict == UMX_RULING_UNPRICED)
        umx_text_add(&words, ", which has no time on this GPU, so no change is advised");
    else if (decision->doubts)
        umx_text_add(&words, ", from %s [modelled]", now_time(decision).text);
    else if (decision->verdict == UMX_RULING_KEEP)
        umx_text_add(&words, ", which is %s",
                     decision->now == decision->best ? "the best"
                                                     : "close enough to the best to keep");
    else if (decision->now_seconds > 0)
        umx_text_add(&words, ", about %s: %s times the best [modelled]", now_time(decision).text,
                     umx_text_number(decision->now_seconds / decision->best_seconds).text);
    umx_paragraph(stream, "Now:      ", words.text);
}

static void print_site(const struct umx_call_site *site, const json_t *entry,
                       struct umx_adviser_detail detail, FILE *stream)
{
    fputc('\n', stream);
    umx_paragraph(stream, "== ", site_title(site).text);
    umx_adviser_print_workload(json_object_get(entry, "workload"), detail, stream);
    umx_paragraph_joined(stream, "Assumed:  ", json_object_get(entry, "assumed"), "; ");
    print_current(site, stream);
    if (site->seen.blocks > 1 && site->decision.verdict <= UMX_RULING_CHANGE)
        umx_paragraph(
            stream, "          ",
            "That time is for all the site's blocks. The figures below are for one block.");
    if (site->pool)
        umx_paragraph(stream, "Loop:     ", umx_json_get_text(site->pool, "summary"));
    if (site->decision.verdict <= UMX_RULING_CHANGE)
        umx_adviser_print_verdict(entry, stream);
    if (detail.all)
        umx_adviser_print_reasons(entry, detail, stream);
}

/* Sites often get the same calls, so each set of them is shown once. */
static void add_recipe(json_t *by_recipe, const char *label, const json_t *site,
                       struct umx_adviser_detail detail)
{
    const json_t *shown = umx_adviser_shown(site, detail);
    if (!json_object_get(shown, "calls"))
        return;
    json_t *recipe =
        json_pack("[OOOO]", json_object_get(shown, "name"), json_object_get(shown, "calls"),
                  json_object_get(shown, "compiler_flags"), json_object_get(shown, "caveats"));
    char *key = json_dumps(recipe, 0);
    if (!json_object_get(by_recipe, key))
        json_object_set_new(by_recipe, key, json_pack("{sO}", "strategy", shown));
    umx_adviser_say(json_object_get(by_recipe, key), "sites", label);
    free(key);
    json_decref(recipe);
}

static void print_details(const struct umx_sites *sites, struct umx_adviser_detail detail,
                          FILE *stream)
{
    json_t *by_recipe = json_object(), *group;
    enum umx_ruling last = detail.all || detail.strategy ? UMX_RULING_KEEP : UMX_RULING_CHANGE;
    for (size_t i = 0; i < sites->count && sites->urgent[i]->decision.verdict <= last; i++) {
        const struct umx_call_site *site = sites->urgent[i];
        json_t *entry = umx_site_advice(site, &sites->given, &sites->node);
        print_site(site, entry, detail, stream);
        if (!detail.all)
            add_recipe(by_recipe, umx_site_label(site), entry, detail);
        json_decref(entry);
    }
    const char *key;
    json_object_foreach (by_recipe, key, group) {
        fputc('\n', stream);
        umx_paragraph_joined(stream, "== For ", json_object_get(group, "sites"), ", ");
        umx_adviser_print_recipe(json_object_get(group, "strategy"), stream);
    }
    json_decref(by_recipe);
}

static void print_skipped(const struct umx_sites *sites, FILE *stream)
{
    for (size_t i = 0, shown = 0; i < sites->count; i++) {
        const struct umx_call_site *site = &sites->items[i];
        if (site->decision.verdict != UMX_RULING_SKIPPED)
            continue;
        json_t *entry = umx_site_advice(site, &sites->given, &sites->node);
        fputs(shown++ ? "" : "\nNo advice\n", stream);
        umx_paragraph(
            stream, "  - ",
            umx_text("%s: %s", site_title(site).text, umx_json_get_text(entry, "skipped")).text);
        json_decref(entry);
    }
}

void umx_adviser_print_sites(const struct umx_sites *sites, struct umx_adviser_detail detail,
                             FILE *stream)
{
    const json_t *summary = json_object_get(sites->document, "summary");
    const json_t *openmp = json_object_get(sites->document, "openmp");
    if (umx_omp_job_is_all(&sites->openmp)) {
        umx_omp_print(openmp, "", detail.all, stream);
        print_port(json_object_get(summary, "port"), stream);
        fputc('\n', stream);
        umx_adviser_print_target(sites->document, stream);
        return;
    }
    print_answer(summary, stream);
    if (openmp) {
        umx_omp_print(openmp, "For OpenMP: ", detail.all, stream);
        fputc('\n', stream);
    }
    umx_adviser_print_target(sites->document, stream);
    print_overview(sites, stream);
    print_doubts(sites, stream);
    print_details(sites, detail, stream);
    print_skipped(sites, stream);
    if (sites->count == 0)
        fputs("\nThe trace has no allocations.\n", stream);
    else if (!detail.all && sites->urgent[0]->decision.verdict != UMX_RULING_SKIPPED)
        fputs("\n--all adds every site's assumptions, ranking and arithmetic.\n", stream);
}
