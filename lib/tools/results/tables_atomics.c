/* The tables of atomics: whether the updates arrive, and what they cost. */
#include "tools/results/cells.h"
#include "tools/results/stability.h"
#include "tools/results/tables.h"

#include <string.h>

static void add_sums(struct umx_table *table, struct umx_rows rows)
{
    enum umx_sums sums = umx_sums_of(rows);
    umx_table_put(table, (struct umx_cell){.text = umx_sums_text(sums),
                                           .tone = sums == UMX_SUMS_LOST ? UMX_LOST : UMX_PLAIN});
}

static void add_outcomes(struct umx_page *page, const struct umx_survey *survey)
{
    static const char *const promises[] = {
        [UMX_UNSET] = "", [UMX_NO] = "lost", [UMX_YES] = "right"};
    static const struct umx_column columns[] = {
        {.title = "kind"},
        {.title = "grain"},
        {.title = "u32"},
        {.above = "CAS", .title = "f32"},
        {.above = "CAS", .title = "f64"},
        {.above = "hardware", .title = "f32"},
        {.above = "hardware", .title = "f64"},
        {.above = "hardware FP,", .title = "documented"},
        {.above = "method", .title = "unknown"},
    };
    struct umx_table table = UMX_TABLE_OF("Atomic add: is the sum right?", survey->basis, columns);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        struct umx_rows rows =
            WHERE(survey->main, .probe = "atomics", .space = "global", .kind = umx_kind_name(kind));
        struct umx_rows hardware_f32 = WHERE(rows, .type = "f32", .method = "hardware");
        if (umx_rows_count(rows) == 0)
            continue;
        umx_table_cell(&table, umx_kind_name(kind));
        umx_table_cell(&table,
                       umx_grain_text(umx_rows_last(WHERE(rows, .status = UMX_ROW_OK))->grain));
        add_sums(&table, WHERE(rows, .type = "u32"));
        add_sums(&table, WHERE(rows, .type = "f32", .method = "cas"));
        add_sums(&table, WHERE(rows, .type = "f64", .method = "cas"));
        add_sums(&table, hardware_f32);
        add_sums(&table, WHERE(rows, .type = "f64", .method = "hardware"));
        umx_table_cell(&table, promises[umx_rows_last(hardware_f32)->documented.correct]);
        add_sums(&table, WHERE(rows, .method = ""));
    }
    umx_page_table(page, table);
}

static struct umx_text rate(const struct umx_row *row)
{
    if (row->updates_per_s == 0)
        return umx_text("%s", "");
    return umx_text("%s/s%s", umx_marked(row, umx_text_scaled(row->updates_per_s)).text,
                    row->correct == UMX_NO ? " WRONG" : "");
}

static struct umx_text instructions(const struct umx_row *row)
{
    double count = row->instructions_per_update;
    return umx_tally_text((struct umx_number){count > 0, count});
}

static struct umx_text retries(const struct umx_row *row)
{
    if (!row->cas_retries_per_update.known || strcmp(row->method, "cas") != 0)
        return umx_text("%s", "");
    return umx_text("%.1f", row->cas_retries_per_update.value);
}

typedef struct umx_text cost(const struct umx_row *row);

static void add_cost_row(struct umx_table *table, cost *cell, struct umx_rows alike)
{
    static const struct umx_row contentions[] = {{.contended = UMX_YES, .addresses = 1},
                                                 {.contended = UMX_YES, .addresses = 4},
                                                 {.contended = UMX_YES, .addresses = 64},
                                                 {.contended = UMX_NO}};
    const struct umx_row *example = umx_rows_last(alike);
    const char *names[] = {example->space, example->operation, example->type, example->method,
                           example->form};
    bool any = false;
    EACH_ROW (row, alike)
        any |= cell(row).text[0] != '\0';
    for (size_t i = 0; any && i < UMX_COUNT(names); i++)
        umx_table_cell(table, names[i]);
    for (size_t i = 0; any && i < UMX_COUNT(contentions); i++)
        umx_table_cell(table, cell(umx_rows_last(umx_rows_like(alike, &contentions[i]))).text);
}

/* If several forms compile to one instruction, only the first is shown. Maximum costs the same as
 * minimum, and is left out. */
static void add_costs(struct umx_page *page, const struct umx_survey *survey, const char *title,
                      cost *cell)
{
    static const struct umx_column columns[] = {
        {.title = "space"},
        {.title = "op"},
        {.title = "type"},
        {.title = "method"},
        {.title = "written as"},
        {.title = "1 address", .right = true},
        {.title = "4", .right = true},
        {.title = "64", .right = true},
        {.title = "uncontended", .right = true},
    };
    struct umx_rows ok = WHERE(survey->main, .probe = "atomics", .status = UMX_ROW_OK);
    const struct umx_row *example = umx_rows_last(WHERE(ok, .kind = "device"));
    if (!example->known)
        example = umx_rows_last(ok);
    struct umx_rows rows = WHERE(ok, .kind = example->kind, .xnack = example->xnack);
    struct umx_table table = UMX_TABLE_OF(
        umx_text("%s on %s memory and in LDS", title, example->kind).text, survey->basis, columns);
    EACH_ROW (row, rows) {
        struct umx_rows alike = WHERE(rows, .space = row->space, .operation = row->operation,
                                      .type = row->type, .method = row->method);
        if (row == umx_rows_next(&alike, NULL) && strcmp(row->operation, "max") != 0)
            add_cost_row(&table, cell, WHERE(alike, .form = row->form));
    }
    umx_page_table(page, table);
}

/* The emulator counts instructions and retries, and models a rate only where one is published. */
void umx_atomics_tables(struct umx_page *page, const struct umx_survey *survey)
{
    add_outcomes(page, survey);
    add_costs(page, survey, "Atomic updates", rate);
    add_costs(page, survey, "Instructions for each atomic update", instructions);
    add_costs(page, survey, "Retries for each update by CAS", retries);
}
