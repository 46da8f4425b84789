#include "tools/report/page.h"

#include "base/util.h"

#include <ctype.h>
#include <string.h>

struct umx_text umx_page_safe(const char *text)
{
    struct umx_text safe = umx_text("%s", text);
    safe.text[umx_whole_characters(safe.text, strlen(safe.text))] = '\0';
    safe = umx_text_escape(safe.text);
    safe.text[umx_whole_characters(safe.text, strlen(safe.text))] = '\0';
    return safe;
}

json_t *umx_page_set(json_t *object, const char *key, const char *text)
{
    if (!text || !text[0])
        return object;
    struct umx_text line = umx_text("%s", text);
    for (char *at = line.text; *at; at++)
        if (isspace((unsigned char)*at))
            *at = ' ';
    umx_json_set_text(object, key, umx_page_safe(line.text).text);
    return object;
}

json_t *umx_page_text(const char *text)
{
    return umx_page_set(json_object(), "text", text);
}

json_t *umx_page_append(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_array_append_new(json_object_get(object, key), item) == 0 ? item : NULL;
}

json_t *umx_page_add(struct umx_page *page, const char *block, const char *text)
{
    json_t *added = umx_page_set(umx_page_text(text), "block", block);
    return json_array_append_new(page->blocks, added) == 0 ? added : NULL;
}

static void drop_empty_section(struct umx_page *page)
{
    size_t last = json_array_size(page->blocks) - 1;
    if (umx_row_matches(json_array_get(page->blocks, last), "block=section"))
        json_array_remove(page->blocks, last);
}

void umx_page_section(struct umx_page *page, const char *id, const char *title)
{
    drop_empty_section(page);
    umx_page_set(umx_page_add(page, "section", title), "id", id);
}

json_t *umx_card_add(json_t *card, const char *lead, const char *text)
{
    return umx_page_append(card, "items", umx_page_set(umx_page_text(text), "lead", lead));
}

void umx_page_rest(struct umx_page *page, json_t *card, size_t count, size_t shown,
                   const char *what)
{
    if (count <= shown)
        return;
    struct umx_words text = umx_words("And %zu more %s%s; --json and --format csv have all.",
                                      count - shown, what, count - shown > 1 ? "s" : "");
    if (card)
        umx_card_add(card, NULL, text.text);
    else
        umx_page_add(page, "note", text.text);
}

json_t *umx_page_column(json_t *table, const char *title, const struct umx_shown *machine)
{
    json_t *column = umx_page_text(title + (title[0] == '>'));
    json_object_set_new(column, "right", json_boolean(title[0] == '>'));
    if (machine)
        umx_page_set(umx_page_set(column, "group", machine->name), "basis", machine->basis);
    return umx_page_append(table, "columns", column);
}

json_t *umx_page_cell(json_t *table, const char *text)
{
    json_t *rows = json_object_get(table, "rows"), *cell = umx_page_text(text);
    json_t *row = json_array_get(rows, json_array_size(rows) - 1);
    return json_array_append_new(row, cell) == 0 ? cell : NULL;
}

json_t *umx_page_row(json_t *table, const char *text)
{
    umx_page_append(table, "rows", json_array());
    return umx_page_cell(table, text);
}

const json_t *umx_largest(const json_t *rows, const char *filter, const char *key)
{
    const json_t *largest = NULL;
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row)
        if (umx_json_get_number(row, key) > 0 && umx_row_matches(row, filter) &&
            umx_json_get_number(row, "bytes") >= umx_json_get_number(largest, "bytes"))
            largest = row;
    return largest;
}

struct umx_words umx_rate_words(const json_t *row)
{
    if (!row)
        return umx_words("%s", "");
    return umx_words("%s GB/s at %s", umx_words_number(umx_json_get_number(row, "gb_per_s")).text,
                     umx_words_bytes(umx_json_get_number(row, "bytes")).text);
}

static struct umx_words loss_of(const json_t *row)
{
    return umx_words("%.40s %.40s %.40s %.40s", umx_json_get_text(row, "kind"),
                     umx_json_get_text(row, "space"), umx_json_get_text(row, "type"),
                     umx_json_get_text(row, "method"));
}

/* Updates that only some other build loses are too grave to leave off. */
static void add_other_losses(json_t *shown, const json_t *results)
{
    json_t *known = json_object(), *row;
    size_t i;
    json_array_foreach (shown, i, row)
        if (umx_row_matches(row, "correct=false"))
            json_object_set_nocheck(known, loss_of(row).text, row);
    json_array_foreach (results, i, row)
        if (umx_row_matches(row, "correct=false") && !json_object_get(known, loss_of(row).text))
            json_array_append(shown, row);
    json_decref(known);
}

static json_t *rows_to_show(const json_t *results)
{
    const char *const *probes = umx_probe_names;
    const char *const *builds = umx_builds_by_coverage;
    json_t *shown = json_array();
    for (size_t run = 0; probes[run / 2]; run++) {
        json_t *rows = umx_rows_select(results, "probe=%s xnack=%s numa_node=", probes[run / 2],
                                       umx_mode_filters[run % 2]);
        size_t build = 0;
        while (builds[build + 1] && umx_rows_count(rows, "build=%s", builds[build]) ==
                                        umx_rows_count(rows, "build=%s kind=", builds[build]))
            build++;
        json_t *chosen = umx_rows_select(rows, "build=%s", builds[build]);
        json_array_extend(shown, chosen);
        json_decref(chosen);
        json_decref(rows);
    }
    add_other_losses(shown, results);
    return shown;
}

static struct umx_shown show(const json_t *survey)
{
    const json_t *machine = json_object_get(survey, "machine");
    const json_t *gpu = json_object_get(machine, "gpu"),
                 *results = json_object_get(survey, "results");
    return (struct umx_shown){
        .survey = survey,
        .machine = machine,
        .gpu = gpu,
        .rows = rows_to_show(results),
        .name = umx_json_get_text(survey, "name"),
        .basis = umx_json_get_text(survey, "basis"),
        .has_xnack = strstr(umx_json_get_text(gpu, "target"), "xnack") ||
                     umx_rows_count(results, "xnack=true"),
    };
}

/* Keeps the machines in the order of their files; past the limit, the smallest makes way. */
static void choose_machines(struct umx_page *page)
{
    json_t *chosen = json_array(), *machine;
    size_t i;
    json_array_foreach (json_object_get(page->report, "machines"), i, machine) {
        json_array_append(chosen, machine);
        size_t smallest = UMX_REPORT_COLUMNS;
        for (size_t at = smallest; at-- > 0;)
            if (umx_json_get_number(json_array_get(chosen, at), "gpus") <
                umx_json_get_number(json_array_get(chosen, smallest), "gpus"))
                smallest = at;
        json_array_remove(chosen, smallest);
    }
    json_array_foreach (chosen, i, machine)
        page->machines[page->count++] = show(machine);
    json_decref(chosen);
}

json_t *umx_page_blocks(const json_t *report, bool whole)
{
    static void (*const sections[])(struct umx_page *) = {
        umx_page_conclusions, umx_page_machines, umx_page_peers,
        umx_page_allocators,  umx_page_builds,   umx_page_bandwidth,
        umx_page_break_even,  umx_page_atomics,  umx_page_traces,
    };
    struct umx_page page = {.report = report, .blocks = json_array(), .whole = whole};
    choose_machines(&page);
    for (size_t i = 0; i < (whole ? UMX_COUNT(sections) : 1); i++)
        sections[i](&page);
    drop_empty_section(&page);
    for (size_t i = 0; i < page.count; i++)
        json_decref(page.machines[i].rows);
    return page.blocks;
}
