/* Chooses the machines and rows that a page shows, puts its sections in order, and writes it. */
#include "base/list.h"
#include "tools/render/markup.h"
#include "tools/render/terminal.h"
#include "tools/report/draft.h"
#include "tools/results/probes.h"

#include <stdlib.h>

struct kept {
    struct umx_row *rows;
    size_t count;
};

/* A build that only failed to load has rows, but none of them has a kind. */
static bool has_a_kind(struct umx_rows rows)
{
    EACH_ROW (row, rows)
        if (row->kind[0] && !row->numa_node.known)
            return true;
    return false;
}

static void keep_fullest_build(struct kept *kept, struct umx_rows rows)
{
    const char *const *build = umx_builds_by_coverage;
    while (build[1] && !has_a_kind(WHERE(rows, .build = *build)))
        build++;
    struct umx_rows of_build = WHERE(rows, .build = *build);
    EACH_ROW (row, of_build)
        if (!row->numa_node.known)
            *UMX_APPEND(kept->rows, kept->count) = *row;
}

/* Updates that only some other build loses are too grave to leave off. */
static void keep_other_losses(struct kept *kept, struct umx_rows all)
{
    struct umx_rows losses = WHERE(all, .correct = UMX_NO);
    size_t before = kept->count;
    EACH_ROW (row, losses) {
        struct umx_rows alike =
            WHERE(umx_rows_of(kept->rows, before), .correct = UMX_NO, .probe = row->probe,
                  .kind = row->kind, .space = row->space, .type = row->type, .method = row->method);
        if (!umx_rows_next(&alike, NULL))
            *UMX_APPEND(kept->rows, kept->count) = *row;
    }
}

static struct umx_rows rows_to_show(struct umx_rows all)
{
    struct kept kept = {0};
    for (const struct umx_probe *probe = umx_probes; probe->name; probe++) {
        keep_fullest_build(&kept, WHERE(all, .probe = probe->name, .xnack = UMX_NO));
        keep_fullest_build(&kept, WHERE(all, .probe = probe->name, .xnack = UMX_YES));
    }
    keep_other_losses(&kept, all);
    return umx_rows_of(kept.rows, kept.count);
}

static struct umx_shown show(const json_t *merged)
{
    struct umx_survey survey = umx_survey_read(merged);
    return (struct umx_shown){
        .survey = survey,
        .rows = rows_to_show(survey.all),
        .name = umx_json_get_text(merged, "name"),
        .basis = umx_json_get_text(merged, "basis"),
        .gpus = umx_json_get_number(merged, "gpus"),
        .group = umx_json_get_number(merged, "group"),
        .has_xnack = survey.has_xnack || umx_rows_count(WHERE(survey.all, .xnack = UMX_YES)),
    };
}

/* Keeps the machines in the order of their files. If there are too many, it drops the one with the
 * fewest GPUs, or with --separate the last one. */
static void choose_machines(struct umx_draft *draft)
{
    json_t *chosen = json_array(), *machine;
    size_t i;
    json_array_foreach (json_object_get(draft->report, "machines"), i, machine) {
        json_array_append(chosen, machine);
        size_t smallest = UMX_REPORT_COLUMNS;
        for (size_t at = json_object_get(draft->report, "separate") ? 0 : smallest; at-- > 0;)
            if (umx_json_get_number(json_array_get(chosen, at), "gpus") <
                umx_json_get_number(json_array_get(chosen, smallest), "gpus"))
                smallest = at;
        json_array_remove(chosen, smallest);
    }
    json_array_foreach (chosen, i, machine)
        draft->machines[draft->count++] = show(machine);
    json_decref(chosen);
}

static struct umx_page page_of(const json_t *report, bool whole)
{
    static void (*const sections[])(struct umx_draft *) = {
        umx_draft_conclusions, umx_draft_machines,  umx_draft_peers,   umx_draft_allocators,
        umx_draft_builds,      umx_draft_bandwidth, umx_draft_latency, umx_draft_break_even,
        umx_draft_atomics,     umx_draft_links,     umx_draft_traces,  umx_draft_terms,
    };
    struct umx_page page = {0};
    struct umx_draft draft = {.report = report, .page = &page, .whole = whole};
    choose_machines(&draft);
    for (size_t i = 0; i < (whole ? UMX_COUNT(sections) : 1); i++)
        sections[i](&draft);
    if (!whole)
        umx_draft_links(&draft);
    umx_page_finish(&page);
    for (size_t i = 0; i < draft.count; i++) {
        free((void *)draft.machines[i].rows.all);
        umx_survey_free(&draft.machines[i].survey);
    }
    return page;
}

/* "2 surveys and 1 trace" */
static struct umx_text sources_of(const json_t *report)
{
    size_t surveys = umx_report_count(report, "gpus"), traces = umx_report_count(report, "traces");
    struct umx_text text = {""};
    if (surveys)
        text = umx_text_count(surveys, "survey");
    if (traces)
        umx_text_list(&text, " and ", umx_text_count(traces, "trace").text);
    return text;
}

/* "AMD Instinct MI250X; trace of ./app" */
static struct umx_text subject_of(const json_t *report)
{
    enum { MOST_IN_TITLE = 3 };
    const json_t *machines = json_object_get(report, "machines");
    const json_t *trace = json_array_get(json_object_get(report, "traces"), 0);
    const json_t *command = json_object_get(json_object_get(trace, "program"), "command");
    const char *program = json_string_value(json_array_get(command, 0));
    struct umx_text text = {""};
    for (size_t i = 0; i < json_array_size(machines) && i < MOST_IN_TITLE; i++)
        umx_text_list(&text, "; ", umx_json_get_text(json_array_get(machines, i), "name"));
    if (json_array_size(machines) > MOST_IN_TITLE)
        umx_text_add(&text, " and %zu more", json_array_size(machines) - MOST_IN_TITLE);
    if (trace)
        umx_text_list(
            &text, "; ",
            umx_text("trace of %.80s", program ? program : umx_json_get_text(trace, "file")).text);
    return text;
}

static void write_whole(const json_t *report, FILE *stream,
                        void (*write)(const struct umx_page *, struct umx_cover, FILE *))
{
    struct umx_page page = page_of(report, true);
    write(&page, (struct umx_cover){"umx report", subject_of(report).text, sources_of(report).text},
          stream);
    umx_page_free(&page);
}

void umx_report_html(const json_t *report, FILE *stream)
{
    write_whole(report, stream, umx_page_html);
}

void umx_report_markdown(const json_t *report, FILE *stream)
{
    write_whole(report, stream, umx_page_markdown);
}

void umx_report_print(const json_t *report, FILE *stream)
{
    struct umx_page page = page_of(report, false);
    fprintf(stream, "Read %s.\n", sources_of(report).text);
    umx_page_print(&page, stream);
    umx_page_free(&page);
}
