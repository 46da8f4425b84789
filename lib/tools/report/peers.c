/* What the page says of GPUs against their peers. */
#include "tools/report/draft.h"
#include "tools/results/probes.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 10, MOST_LISTED = 200 };

/* An entry of the report's `gpus`. */
struct peer {
    const char *file, *host, *pci, *basis;
    struct umx_number index;
    struct job {
        bool known;
        struct umx_number rank;
    } job;
    double group;
    const json_t *reasons;
};

static struct peer peer_at(const json_t *list, size_t i)
{
    static const struct umx_shape job_keys[] = {{MEMBER(job, rank, UMX_TALLY)}, {0}};
    static const struct umx_shape keys[] = {
        {MEMBER(peer, file, UMX_TEXT)},
        {MEMBER(peer, host, UMX_TEXT)},
        {MEMBER(peer, pci, UMX_TEXT)},
        {MEMBER(peer, basis, UMX_TEXT)},
        {MEMBER(peer, index, UMX_TALLY)},
        {MEMBER(peer, job, UMX_OBJECT), .parts = job_keys},
        {MEMBER(peer, group, UMX_WHOLE)},
        {MEMBER(peer, reasons, UMX_LIST)},
        {0},
    };
    struct peer peer;
    umx_shape_read(json_array_get(list, i), keys, &peer);
    return peer;
}

/* One way in which a GPU differs from its peers. */
struct reason {
    const char *type, *key, *probe, *measure, *text, *peer_pci;
    enum umx_flag value;
};

static struct reason reason_at(const struct peer *gpu, size_t i)
{
    static const struct umx_shape keys[] = {
        {MEMBER(reason, type, UMX_TEXT)},     {MEMBER(reason, key, UMX_TEXT)},
        {MEMBER(reason, probe, UMX_TEXT)},    {MEMBER(reason, measure, UMX_TEXT)},
        {MEMBER(reason, text, UMX_TEXT)},     {MEMBER(reason, value, UMX_FLAG)},
        {MEMBER(reason, peer_pci, UMX_TEXT)}, {0},
    };
    struct reason reason;
    umx_shape_read(json_array_get(gpu->reasons, i), keys, &reason);
    return reason;
}

static bool has_type(const struct peer *gpu, const char *type)
{
    for (size_t i = 0; i < json_array_size(gpu->reasons); i++)
        if (strcmp(reason_at(gpu, i).type, type) == 0)
            return true;
    return false;
}

static bool has_fact(const struct peer *gpu, const char *probe, const char *key,
                     enum umx_flag value)
{
    for (size_t i = 0; i < json_array_size(gpu->reasons); i++) {
        struct reason reason = reason_at(gpu, i);
        if (strcmp(reason.probe, probe) == 0 && strcmp(reason.key, key) == 0 &&
            reason.value == value)
            return true;
    }
    return false;
}

/* If so, the node is at fault, and not the GPU that the survey was about. */
static bool has_only_slow_links(const struct peer *gpu)
{
    for (size_t i = 0; i < json_array_size(gpu->reasons); i++)
        if (!reason_at(gpu, i).peer_pci[0] && strcmp(reason_at(gpu, i).type, "note") != 0)
            return false;
    return has_type(gpu, "slower");
}

static struct umx_text name_of(const struct peer *gpu)
{
    if (has_only_slow_links(gpu) && gpu->host[0])
        return umx_text("%s", gpu->host);
    struct umx_text text = umx_text("%s", gpu->host);
    if (gpu->index.known)
        umx_text_list(&text, ", ", umx_text("GPU %.0f", gpu->index.value).text);
    if (gpu->pci[0])
        umx_text_add(&text, " (%s)", gpu->pci);
    if (gpu->job.rank.known)
        umx_text_list(&text, ", ", umx_text("rank %.0f", gpu->job.rank.value).text);
    return text.text[0] ? text : umx_text("%s", gpu->file);
}

/* How many GPUs have a peer, or are flagged without one. Groups are numbered from 0 with no gaps.
 */
static size_t count_compared(const json_t *gpus)
{
    size_t count = 0, *sizes = calloc(json_array_size(gpus) + 1, sizeof *sizes);
    for (size_t i = 0; i < json_array_size(gpus); i++)
        sizes[(size_t)peer_at(gpus, i).group]++;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        struct peer gpu = peer_at(gpus, i);
        count += sizes[(size_t)gpu.group] > 1 || json_array_size(gpu.reasons) > 0;
    }
    free(sizes);
    return count;
}

/* What is slower comes first, and notes last. */
static struct umx_text reasons_of(const struct peer *gpu, size_t most)
{
    static const char *const types[] = {"slower", "different", "note"};
    struct umx_text text = {""};
    size_t told = 0;
    for (size_t type = 0; type < UMX_COUNT(types); type++)
        for (size_t i = 0; i < json_array_size(gpu->reasons); i++)
            if (strcmp(reason_at(gpu, i).type, types[type]) == 0 && told++ < most)
                umx_text_list(&text, " ", reason_at(gpu, i).text);
    if (told > most)
        umx_text_add(&text, " (And %zu more.)", told - most);
    return text;
}

static bool is_flagged(const struct peer *gpu)
{
    return has_type(gpu, "slower") || has_type(gpu, "different");
}

static const char *verdict_of(const struct peer *gpu)
{
    static const char *const verdicts[2][2] = {{"note", "DIFFERENT"},
                                               {"SLOWER", "SLOWER and DIFFERENT"}};
    if (has_only_slow_links(gpu))
        return "SLOWER BETWEEN GPUS";
    return verdicts[has_type(gpu, "slower")][has_type(gpu, "different")];
}

static void add_missing(struct umx_page *page, const json_t *job)
{
    struct umx_text title =
        umx_text("Job %s had %.0f ranks, and there is no survey from %.0f of them",
                 umx_json_get_text(job, "job"), umx_json_get_number(job, "ranks"),
                 umx_json_get_number(job, "count"));
    struct umx_text ranks = {""};
    size_t i;
    json_t *rank;
    json_array_foreach (json_object_get(job, "first"), i, rank)
        umx_text_list(&ranks, ", ", umx_value_text(rank).text);
    umx_text_add(&ranks, (double)i < umx_json_get_number(job, "count") ? " and more." : ".");
    umx_card_add(umx_page_card(page, (struct umx_card){title.text, .tone = UMX_WARN}),
                 (struct umx_remark){"Missing", .text = ranks.text});
}

/* Why a GPU had too little to compare, or "". */
static struct umx_text why_partial(const struct peer *gpu)
{
    struct umx_text lacks = {""}, unstable = {""}, text = {""};
    for (const struct umx_probe *probe = umx_probes; probe->name; probe++)
        if (has_fact(gpu, probe->name, "ran", UMX_NO))
            umx_text_list(&lacks, ", ", probe->name);
    for (size_t i = 0; i < json_array_size(gpu->reasons); i++)
        if (strcmp(reason_at(gpu, i).key, "stable") == 0)
            umx_text_list(&unstable, "; ", reason_at(gpu, i).measure);
    if (has_fact(gpu, "", "interrupted", UMX_YES))
        text = umx_text("Its survey was interrupted. ");
    if (lacks.text[0])
        umx_text_add(&text, "It has no rows from: %s. ", lacks.text);
    if (unstable.text[0])
        umx_text_add(&text, "Its figures are too unstable to tell whether it is slower in: %s. ",
                     unstable.text);
    return text;
}

/* A GPU that was not flagged may only have had too little to compare. */
static void add_partial(struct umx_draft *draft, struct umx_card *card)
{
    const json_t *gpus = json_object_get(draft->report, "gpus");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(gpus); i++) {
        struct peer gpu = peer_at(gpus, i);
        struct umx_text text = why_partial(&gpu);
        if (!text.text[0] || count++ >= MOST_NAMED)
            continue;
        struct umx_text lead = umx_text("%s was not fully compared", name_of(&gpu).text);
        umx_text_add(&text, "[%s]", gpu.file);
        umx_card_add(card, (struct umx_remark){lead.text, .text = text.text});
    }
    umx_draft_rest(draft, card, count, MOST_NAMED, "partial survey");
}

/* A job that was given no GPUs emulates on every rank, and its ranks then agree perfectly. */
static void add_emulated(const struct umx_draft *draft, struct umx_card *card)
{
    const json_t *gpus = json_object_get(draft->report, "gpus");
    for (size_t i = 0; i < json_array_size(gpus); i++)
        if (strcmp(peer_at(gpus, i).basis, "modelled") != 0)
            return;
    const char *why = draft->machines[0].survey.machine.why_emulated;
    struct umx_text text =
        umx_text("%s%sThis says nothing of any real GPU.", why, why[0] ? ". " : "");
    umx_card_add(card, (struct umx_remark){"All are emulated", .text = text.text});
}

static void add_flagged_gpu(struct umx_card *card, struct peer gpu)
{
    struct umx_text lead = umx_text("%s is %s", name_of(&gpu).text, verdict_of(&gpu));
    struct umx_text text = umx_text("%s [%s; %s]", reasons_of(&gpu, 2).text, gpu.basis, gpu.file);
    umx_card_add(card, (struct umx_remark){lead.text, .text = text.text});
}

static void add_flagged(struct umx_draft *draft)
{
    const json_t *flagged = json_object_get(draft->report, "flagged");
    size_t compared = count_compared(json_object_get(draft->report, "gpus"));
    size_t count = json_array_size(flagged), most = draft->whole ? MOST_NAMED : MOST_LISTED;
    if (compared == 0)
        return;
    struct umx_text title =
        count ? umx_text("%zu of %zu GPUs %s out from %s peers", count, compared,
                         count == 1 ? "stands" : "stand", count == 1 ? "its" : "their")
              : umx_text("None of %zu GPUs stands out from its peers", compared);
    struct umx_card *card = umx_page_card(draft->page, (struct umx_card){.title = title.text});
    for (size_t i = 0; i < count && i < most; i++)
        add_flagged_gpu(card, peer_at(flagged, i));
    umx_draft_rest(draft, card, count, most, "GPU");
    add_partial(draft, card);
    umx_draft_lone_links(draft, card);
    add_emulated(draft, card);
    if (count == 0 && umx_report_count(draft->report, "speeds") == 0)
        umx_card_say(card, "They have no timed row in common, so speed was not compared.");
    card->tone = count ? UMX_BAD : card->count ? UMX_WARN : UMX_GOOD;
}

void umx_draft_verdict(struct umx_draft *draft)
{
    add_flagged(draft);
    const json_t *jobs = json_object_get(draft->report, "missing");
    for (size_t i = 0; i < json_array_size(jobs) && i < MOST_NAMED; i++)
        add_missing(draft->page, json_array_get(jobs, i));
}

static void add_percent(struct umx_table *table, double share, enum umx_tone tone)
{
    umx_table_put(table, (struct umx_cell){umx_text("%.0f%%", 100 * share).text, .tone = tone});
}

static void add_speed(struct umx_table *table, const json_t *speed)
{
    double slowest = umx_json_get_number(speed, "slowest");
    double limit = umx_json_get_number(speed, "limit");
    umx_table_cell(table, umx_json_get_text(speed, "measure"));
    umx_table_cell(table, umx_value_text(json_object_get(speed, "gpus")).text);
    add_percent(table, slowest, slowest < limit ? UMX_BAD : UMX_PLAIN);
    add_percent(table, umx_json_get_number(speed, "fastest"), UMX_PLAIN);
    add_percent(table, limit, UMX_PLAIN);
}

static void add_speeds(struct umx_draft *draft, const struct umx_shown *machine)
{
    static const char *const titles[] = {"GPUs", "slowest", "fastest", "flagged below"};
    struct umx_table table = umx_table_new("Speed as a share of the peers' median.", NULL,
                                           &(struct umx_column){.title = "measure"}, 1);
    /* The machine's own name may be that of just one of the peers. */
    for (size_t i = 0; i < UMX_COUNT(titles); i++)
        umx_table_column(&table,
                         (struct umx_column){titles[i], .group = machine->survey.machine.gpu.name,
                                             .basis = machine->basis, .right = true});
    size_t i;
    json_t *speed;
    json_array_foreach (json_object_get(draft->report, "speeds"), i, speed)
        if (umx_json_get_number(speed, "group") == machine->group)
            add_speed(&table, speed);
    umx_page_table(draft->page, table);
}

static void add_gpu_card(struct umx_page *page, const struct peer *gpu)
{
    struct umx_card *card = umx_page_card(
        page, (struct umx_card){name_of(gpu).text, .badge = verdict_of(gpu), .basis = gpu->basis,
                                .tone = is_flagged(gpu) ? UMX_BAD : UMX_PLAIN});
    for (size_t i = 0; i < json_array_size(gpu->reasons); i++)
        umx_card_say(card, reason_at(gpu, i).text);
    umx_card_add(card, (struct umx_remark){"File", gpu->file, .tone = UMX_CODE});
}

void umx_draft_peers(struct umx_draft *draft)
{
    umx_page_section(draft->page, "peers", "Peers");
    for (size_t i = 0; i < draft->count; i++) {
        size_t first = 0;
        while (draft->machines[first].group != draft->machines[i].group)
            first++;
        if (first == i)
            add_speeds(draft, &draft->machines[i]);
    }
    const json_t *gpus = json_object_get(draft->report, "gpus");
    size_t listed = 0;
    for (int flagged = 1; flagged >= 0; flagged--) {
        for (size_t i = 0; i < json_array_size(gpus); i++) {
            struct peer gpu = peer_at(gpus, i);
            if (json_array_size(gpu.reasons) && is_flagged(&gpu) == flagged &&
                listed++ < MOST_LISTED)
                add_gpu_card(draft->page, &gpu);
        }
    }
    umx_draft_rest(draft, NULL, listed, MOST_LISTED, "GPU");
}
