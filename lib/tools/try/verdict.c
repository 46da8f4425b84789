#include "tools/try/verdict.h"

#include "base/shape.h"
#include "tools/render/terminal.h"
#include "tools/results/cells.h"

#include <math.h>
#include <stdlib.h>

enum { TRY_VERSION = 1, MOST_SITES = 15 };

/* An entry of `runs`. */
struct standing {
    const char *strategy, *basis, *reason;
    enum umx_flag valid, ran;
    double seconds, samples, speed_up, unpriced;
    double dropped_copies;
    struct umx_number spread, blocks;
    size_t order;
};

static const struct umx_shape standing_keys[] = {
    {MEMBER(standing, strategy, UMX_TEXT)},
    {MEMBER(standing, valid, UMX_FLAG)},
    {MEMBER(standing, ran, UMX_FLAG)},
    {MEMBER(standing, seconds, UMX_AMOUNT)},
    {MEMBER(standing, basis, UMX_TEXT)},
    {MEMBER(standing, samples, UMX_WHOLE)},
    {MEMBER(standing, spread, UMX_MEASURE)},
    {MEMBER(standing, speed_up, UMX_AMOUNT)},
    {MEMBER(standing, unpriced, UMX_WHOLE)},
    {MEMBER(standing, blocks, UMX_TALLY)},
    {MEMBER(standing, reason, UMX_TEXT)},
    {MEMBER(standing, dropped_copies, UMX_WHOLE)},
    {0},
};

/* The valid come first, and of them the fastest. */
struct ranking {
    struct standing items[1 + UMX_STRATEGIES];
    size_t count, valid;
    struct standing as_is;
};

static const char *basis_of(const struct trial *trial)
{
    return umx_basis_name(trial->modelled ? UMX_BASIS_MODELLED : UMX_BASIS_MEASURED);
}

static struct standing standing_of(const struct trial *trial, size_t index)
{
    const struct contender *contender = &trial->contenders[index];
    struct standing standing = {
        .strategy = contender_name(contender),
        .basis = basis_of(trial),
        .reason = contender->reason.text,
        .valid = umx_flag_of(!contender->reason.text[0]),
        .ran = umx_flag_of(contender->ran),
        .blocks = {contender->ran && contender->strategy, contender->blocks},
        .order = index,
    };
    if (standing.valid == UMX_NO)
        return standing;
    double seconds[MAX_SAMPLES];
    int count = contender->samples;
    memcpy(seconds, contender->seconds, sizeof seconds);
    qsort(seconds, (size_t)count, sizeof *seconds, umx_ascending);
    standing.seconds = (seconds[(count - 1) / 2] + seconds[count / 2]) / 2;
    standing.spread =
        (struct umx_number){count > 1, (seconds[count - 1] - seconds[0]) / standing.seconds};
    standing.samples = count;
    standing.unpriced = contender->unpriced;
    standing.dropped_copies = contender->dropped;
    return standing;
}

static int better_first(const void *left, const void *right)
{
    const struct standing *a = left, *b = right;
    if (a->valid != b->valid)
        return a->valid == UMX_YES ? -1 : 1;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static struct ranking rank(const struct trial *trial)
{
    struct ranking ranking = {.count = trial->count, .as_is = standing_of(trial, 0)};
    for (size_t i = 0; i < trial->count; i++) {
        struct standing *standing = &ranking.items[i];
        *standing = standing_of(trial, i);
        if (standing->valid == UMX_NO)
            continue;
        standing->speed_up = ranking.as_is.seconds / standing->seconds;
        ranking.valid++;
    }
    qsort(ranking.items, ranking.count, sizeof *ranking.items, better_first);
    return ranking;
}

/* One run counts as faster only if it leads by more than the margin, and by more than the spread of
 * both times. */
static bool beats(const struct standing *winner, const struct standing *other)
{
    double margin =
        fmax(UMX_WINNING_MARGIN / 100.0, fmax(winner->spread.value, other->spread.value));
    return other->valid == UMX_NO || winner->seconds < (1 - margin) * other->seconds;
}

/* The emulator gives the CPU's accesses to device memory no time, and cannot tell if there are any.
 * In one memory they cost no more than others. */
static bool hides_a_cost(const struct trial *trial, const struct standing *standing)
{
    const struct umx_strategy *tried = trial->contenders[standing->order].strategy;
    for (size_t i = 0; trial->modelled && !trial->one_memory && i < trial->sites.count; i++) {
        const struct chosen_site *site = &trial->sites.items[i];
        const struct umx_strategy *own = site_strategy(site, tried);
        if (!site->is_device && own && own->kind == UMX_KIND_DEVICE)
            return true;
    }
    return false;
}

/* NULL if none is valid. */
static const struct standing *best_of(const struct trial *trial, const struct ranking *ranking)
{
    if (ranking->valid == 0)
        return NULL;
    const struct standing *best = ranking->items;
    if (ranking->valid > 1 && hides_a_cost(trial, best))
        best++;
    return beats(best, &ranking->as_is) ? best : &ranking->as_is;
}

static struct umx_text advice_of(const struct trial *trial, const struct ranking *ranking)
{
    const struct standing *best = best_of(trial, ranking), *as_is = &ranking->as_is;
    if (trial->is_own_mistake)
        return umx_text("The program has a fault of its own, which a strategy could only hide. "
                        "Mend it first; `umx trace` shows where it is.");
    if (!best && trial->count == 1)
        return umx_text("The program has a fault, and no allocation that can be replaced.");
    if (!best)
        return umx_text("No run is valid.");
    struct umx_text time = umx_text_seconds(best->seconds);
    if (best == as_is && ranking->valid == 1)
        return umx_text("Keep it as it is, at %s [%s]: no strategy that was tried is valid.",
                        time.text, best->basis);
    if (best == as_is)
        return umx_text("Keep it as it is, at %s [%s]: no strategy is %s faster.", time.text,
                        best->basis,
                        hides_a_cost(trial, ranking->items) ? "known to be" : "clearly");
    struct umx_text text =
        umx_text("Use %s (%s)", best->strategy, trial->contenders[best->order].strategy->summary);
    if (as_is->valid == UMX_NO)
        umx_text_add(&text, ", at %s [%s]. The program as it is has a fault.", time.text,
                     best->basis);
    else
        umx_text_add(&text, ": %s in place of %s, which is %s times as fast [%s].", time.text,
                     umx_text_seconds(as_is->seconds).text, umx_text_number(best->speed_up).text,
                     best->basis);
    if (trial->contenders[best->order].dropped > 0)
        umx_text_add(&text, " That needs an edit: the CPU has to work in the kernels' blocks, and "
                            "wait for the kernels where a copy did.");
    return text;
}

/** The options that have left no line of the result to compare, or NULL. */
static const char *emptying_options(const struct trial *trial)
{
    const struct result_rules *rules = &trial->settings->result;
    if (!trial->reference || trial->has_result)
        return NULL;
    if (rules->match.given)
        return rules->ignore.given ? "--match and --ignore leave" : "--match leaves";
    return rules->ignore.given ? "--ignore leaves" : NULL;
}

static struct umx_text choice_of(const struct trial *trial, const struct ranking *ranking)
{
    const struct standing *first = ranking->items, *best = best_of(trial, ranking);
    struct umx_text advice = advice_of(trial, ranking);
    if (!best || !hides_a_cost(trial, first) || !beats(first, best))
        return advice;
    return umx_text("If the CPU reaches the blocks in device memory only through copies, use %s, "
                    "at %s [%s]. If not: %s",
                    first->strategy, umx_text_seconds(first->seconds).text, first->basis,
                    advice.text);
}

static struct umx_text summary_of(const struct trial *trial, const struct ranking *ranking)
{
    const char *options = emptying_options(trial);
    struct umx_text choice = choice_of(trial, ranking);
    if (!options)
        return choice;
    return umx_text("The results were NOT checked: %s no line of the program's result to compare. "
                    "So any strategy may give a wrong answer. Correct the pattern, and run this "
                    "again. Without that check: %s",
                    options, choice.text);
}

static void add_note(json_t *notes, bool applies, const char *sentence)
{
    if (applies)
        json_array_append_new(notes, umx_json_text(sentence));
}

static json_t *notes_of(const struct trial *trial, const struct ranking *ranking)
{
    json_t *notes = json_array(), *unused;
    bool hidden_cost = false, unpriced = false, differs = false, cpu_copies = false;
    double dropped = 0;
    for (size_t i = 0; i < ranking->count; i++) {
        dropped += trial->contenders[i].samples > 0 ? trial->contenders[i].dropped : 0;
        hidden_cost |= i < ranking->valid && hides_a_cost(trial, &ranking->items[i]);
        unpriced |= ranking->items[i].unpriced > 0;
        differs |= trial->contenders[i].differs;
        cpu_copies |= trial->contenders[i].samples > 0 && trial->contenders[i].cpu_bytes > 0;
    }
    add_note(notes, trial->modelled && ranking->valid > 0,
             "A modelled time is that of kernels, copies and page moves. The CPU's own work, and "
             "allocating, take no time.");
    add_note(
        notes, cpu_copies,
        "The program's copies still take place. Those that now stay in host memory are charged "
        "at the rate of writing that is published for an MI250X node's CPU. Without them it could "
        "be faster.");
    add_note(
        notes, trial->processes > 1 && ranking->valid > 0,
        umx_text("%.0f processes used the GPU. A time is %s.", trial->processes,
                 trial->modelled ? "the sum of theirs" : "from the first start to the last exit")
            .text);
    add_note(
        notes, dropped > 0,
        umx_text(
            "Under no-copies, %.0f %s between the host and these blocks took no time. That shows "
            "what a single block for the CPU and the GPU would save. It does not show that the "
            "program would still be correct: it may need the old values in the host's block.",
            dropped, dropped == 1 ? "copy" : "copies")
            .text);
    add_note(
        notes, trial->not_offered.text[0],
        umx_text("Not run, since each adds a prefetch or coarse grain that buys nothing on this "
                 "GPU: %s. --as runs them.",
                 trial->not_offered.text)
            .text);
    add_note(notes, hidden_cost,
             "Under device, each CPU access to these blocks crosses the link, which the model does "
             "not price. Choose it only if the CPU hardly touches them.");
    add_note(notes, unpriced,
             "A time with * is rough: no rate is published for what bounds a part of that run.");
    add_note(notes, trial->reference && !trial->has_result,
             "There was no result to compare, so a run can be valid and yet wrong.");
    if (trial->reference && trial->reference->strategy)
        add_note(notes, trial->has_result,
                 umx_text("Results were compared with that of %s, the first valid run.",
                          contender_name(trial->reference))
                     .text);
    add_note(notes, differs,
             "If a result differs only in a time or in its last digits, --match, --ignore and "
             "--tolerance say what counts.");
    add_note(notes, differs && ranking->valid == 1 && ranking->as_is.valid == UMX_YES,
             "No strategy gave the result of the program as it is. So check that result: it may "
             "vary from run to run, or come from memory that was never set.");
    const char *sentence;
    json_object_foreach (trial->sites.left, sentence, unused)
        add_note(notes, true, sentence);
    return notes;
}

json_t *verdict_json(const struct trial *trial)
{
    struct ranking ranking = rank(trial);
    const struct standing *best = best_of(trial, &ranking);
    json_t *document = umx_json_document("umx-try", TRY_VERSION), *site;
    json_t *runs = json_array(), *sites = json_array();
    const char *key;
    for (size_t i = 0; i < ranking.count; i++)
        json_array_append_new(runs, umx_shape_write(&ranking.items[i], standing_keys));
    json_object_foreach (trial->sites.listed, key, site)
        json_array_append(sites, site);
    json_object_set(document, "date", json_object_get(trial->trace, "date"));
    json_object_set(document, "machine", json_object_get(trial->trace, "machine"));
    json_object_set(document, "command",
                    json_object_get(json_object_get(trial->trace, "program"), "command"));
    umx_json_set_text(document, "basis", basis_of(trial));
    umx_json_set_text(document, "summary", summary_of(trial, &ranking).text);
    if (best)
        umx_json_set_text(document, "best", best->strategy);
    json_object_set_new(document, "results_compared", json_boolean(trial->has_result));
    json_object_set_new(document, "sites", sites);
    json_object_set_new(document, "runs", runs);
    json_object_set_new(document, "notes", notes_of(trial, &ranking));
    return document;
}

static void add_valid(struct umx_page *page, const struct trial *trial,
                      const struct ranking *ranking)
{
    static const struct umx_column columns[] = {
        {.title = "strategy"},
        {.title = "time", .right = true},
        {.title = "spread", .right = true},
        {.title = "speed-up", .right = true},
    };
    const char *title =
        emptying_options(trial) ? "Ran, but not checked; fastest first" : "Valid, fastest first";
    struct umx_table table = UMX_TABLE_OF(title, basis_of(trial), columns);
    for (const struct standing *run = ranking->items; run < ranking->items + ranking->valid;
         run++) {
        umx_table_cell(&table, umx_text("%s%s", run->strategy, run->unpriced > 0 ? " *" : "").text);
        umx_table_cell(&table, umx_text_seconds(run->seconds).text);
        umx_table_cell(&table,
                       run->spread.known ? umx_text("%.0f%%", 100 * run->spread.value).text : "");
        umx_table_cell(&table, umx_text_number(run->speed_up).text);
    }
    umx_page_table(page, table);
}

/* Runs that fail in one way share a sentence. */
static void add_not_valid(struct umx_page *page, const struct ranking *ranking)
{
    if (ranking->valid == ranking->count)
        return;
    struct umx_card *card = umx_page_card(page, (struct umx_card){.title = "Not valid"});
    for (size_t i = ranking->valid; i < ranking->count; i++) {
        struct umx_text names = {""};
        bool told = false;
        for (size_t j = ranking->valid; j < ranking->count; j++) {
            if (strcmp(ranking->items[i].reason, ranking->items[j].reason) != 0)
                continue;
            told |= j < i;
            umx_text_list(&names, ", ", ranking->items[j].strategy);
        }
        if (!told)
            umx_card_add(card, (struct umx_remark){names.text, .text = ranking->items[i].reason});
    }
}

static void add_sites(struct umx_page *page, json_t *sites)
{
    static const struct umx_column columns[] = {
        {.title = "site"},
        {.title = "call"},
        {.title = "blocks", .right = true},
        {.title = "largest", .right = true},
        {.title = "strategy"},
    };
    struct umx_table table =
        UMX_TABLE_OF("The sites that were replaced, all together", NULL, columns);
    const char *key;
    json_t *site;
    json_object_foreach (sites, key, site) {
        if (umx_table_rows(&table) == MOST_SITES)
            break;
        umx_table_cell(&table, umx_json_get_text(site, "site"));
        umx_table_cell(&table, umx_json_get_text(site, "call"));
        umx_table_cell(&table, umx_value_text(json_object_get(site, "blocks")).text);
        umx_table_cell(&table, umx_text_bytes(umx_json_get_number(site, "bytes")).text);
        umx_table_cell(&table, umx_json_get_text(site, "strategy"));
    }
    umx_page_table(page, table);
    if (json_object_size(sites) > MOST_SITES)
        umx_page_note(page, umx_text("And %zu more; -o FILE keeps them all.",
                                     json_object_size(sites) - MOST_SITES)
                                .text);
}

void verdict_print(const struct trial *trial, FILE *stream)
{
    struct ranking ranking = rank(trial);
    struct umx_page page = {0};
    json_t *notes = notes_of(trial, &ranking);
    add_valid(&page, trial, &ranking);
    add_not_valid(&page, &ranking);
    add_sites(&page, trial->sites.listed);
    struct umx_card *card =
        json_array_size(notes) ? umx_page_card(&page, (struct umx_card){.title = "Notes"}) : NULL;
    for (size_t i = 0; i < json_array_size(notes); i++)
        umx_card_say(card, json_string_value(json_array_get(notes, i)));
    umx_paragraph(stream, "", summary_of(trial, &ranking).text);
    umx_page_print(&page, stream);
    umx_page_free(&page);
    json_decref(notes);
}
