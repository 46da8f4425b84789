/* The tables of rates: migration, bandwidth in place, copies and NUMA nodes. */
#include "core/platform/kinds.h"
#include "tools/results/cells.h"
#include "tools/results/stability.h"
#include "tools/results/tables.h"

#include <string.h>

/* Adds a figure of a row, or its status if that is not ok. */
static void add_figure(struct umx_table *table, const struct umx_row *row, struct umx_text figure)
{
    umx_table_cell(table,
                   row->status == UMX_ROW_OK ? umx_marked(row, figure).text : umx_status_text(row));
}

static void add_rate(struct umx_table *table, const struct umx_row *row)
{
    add_figure(table, row, umx_text_number(row->gb_per_s));
}

static void add_documented_rate(struct umx_table *table, const struct umx_row *row)
{
    umx_table_cell(table, umx_text_number(row->documented.gb_per_s).text);
}

/* The screen has room for one kind: managed, or else the last that can move. */
static const struct umx_row *migration_example(struct umx_rows rows)
{
    struct umx_rows touches = WHERE(rows, .name = "gpu-first-touch", .status = UMX_ROW_OK);
    const struct umx_row *row = umx_rows_last(WHERE(touches, .kind = "managed"));
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT && !row->known; kind++)
        if (umx_kind_can_move(kind))
            row = umx_rows_last(WHERE(touches, .kind = umx_kind_name(kind)));
    return row->known ? row
                      : umx_rows_last(WHERE(rows, .probe = "migration", .status = UMX_ROW_OK));
}

/* Where events were dropped, only the driver's counter is left, which also counts retries. */
static struct umx_text faults_of(const struct umx_row *row)
{
    if (row->faults.known || !row->faults_with_retries.known)
        return umx_tally_text(row->faults);
    return umx_text("<=%s", umx_tally_text(row->faults_with_retries).text);
}

static void add_migration_case(struct umx_table *table, struct umx_rows rows)
{
    const struct umx_row *with_source = umx_no_row();
    umx_table_cell(table, umx_rows_last(rows)->name);
    for (int mode = 0; mode < 2; mode++) {
        const struct umx_row *row = umx_rows_last(WHERE(rows, .xnack = umx_flag_of(mode)));
        const struct umx_row *ok = row->status == UMX_ROW_OK ? row : umx_no_row();
        add_rate(table, row);
        umx_table_cell(table, faults_of(ok).text);
        umx_table_cell(table, umx_tally_text(ok->pages_moved).text);
        with_source = row->documented.known ? row : with_source;
    }
    add_documented_rate(table, with_source);
}

void umx_migration_tables(struct umx_page *page, const struct umx_survey *survey)
{
    const char *off = survey->has_xnack ? "XNACK off" : "",
               *on = survey->has_xnack ? "XNACK on" : "";
    const struct umx_column columns[] = {
        {.title = "case"},
        {.title = "GB/s", .group = off, .right = true},
        {.title = "faults", .group = off, .right = true},
        {.title = "pages moved", .group = off, .right = true},
        {.title = "GB/s", .group = on, .right = true},
        {.title = "faults", .group = on, .right = true},
        {.title = "pages moved", .group = on, .right = true},
        {.above = "documented", .title = "GB/s", .right = true},
    };
    const struct umx_row *example = migration_example(survey->main);
    bool is_managed = strncmp(example->kind, "managed", strlen("managed")) == 0;
    if (!example->known || (!survey->has_xnack && !example->pages_moved.known && !is_managed))
        return;
    struct umx_rows rows =
        WHERE(survey->main, .probe = "migration", .kind = example->kind, .bytes = example->bytes);
    struct umx_text title = umx_text("Migration of %s of %s memory that the CPU has filled",
                                     umx_text_bytes(example->bytes).text, example->kind);
    struct umx_table table = UMX_TABLE_OF(title.text, survey->basis, columns);
    EACH_ROW (row, rows)
        if (row == umx_rows_last(WHERE(rows, .name = row->name)))
            add_migration_case(&table, WHERE(rows, .name = row->name));
    umx_page_table(page, table);
}

/* A case that does not apply to the kind is left empty. */
static const struct umx_row *case_of(struct umx_rows rows, const char *name)
{
    const struct umx_row *row = umx_rows_last(WHERE(rows, .name = name));
    bool applies = row->status != UMX_ROW_UNSUPPORTED && row->status != UMX_ROW_SKIPPED;
    return applies ? row : umx_no_row();
}

static void add_in_place_row(struct umx_table *table, struct umx_rows rows)
{
    const struct umx_row *read = umx_rows_last(WHERE(rows, .name = "read"));
    const struct umx_row *latency = case_of(rows, "latency"), *even = case_of(rows, "break-even");
    umx_table_cell(table, umx_place_text(read->pages_on));
    umx_table_cell(table, umx_text_bytes(read->bytes).text);
    add_rate(table, case_of(rows, "read"));
    add_documented_rate(table, read);
    add_rate(table, case_of(rows, "write"));
    add_rate(table, case_of(rows, "triad"));
    add_figure(table, latency, umx_text_number(latency->latency_ns));
    add_rate(table, case_of(rows, "cpu-read"));
    add_figure(table, even, umx_tally_text((struct umx_number){even->reuses > 0, even->reuses}));
}

static void add_copies_row(struct umx_table *table, struct umx_rows rows)
{
    struct umx_rows ok = WHERE(rows, .status = UMX_ROW_OK);
    const struct umx_row *in = umx_rows_last(WHERE(ok, .name = "copy-to-device"));
    const struct umx_row *out = umx_rows_last(WHERE(ok, .name = "copy-to-host"));
    umx_table_cell(table, umx_text_bytes(in->bytes).text);
    add_rate(table, in);
    add_documented_rate(table, in);
    add_rate(table, out);
    add_documented_rate(table, out);
}

/* Adds a row for each kind and mode in which the case @p needed worked. A kind that cannot move is
 * shown in the first such mode. */
static void add_kinds(struct umx_table *table, const struct umx_survey *survey, const char *needed,
                      void (*add_rest)(struct umx_table *, struct umx_rows))
{
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        for (int mode = 0; mode < 2; mode++) {
            struct umx_rows rows = WHERE(survey->main, .probe = "zero-copy",
                                         .kind = umx_kind_name(kind), .xnack = umx_flag_of(mode));
            if (!umx_rows_count(WHERE(rows, .name = needed, .status = UMX_ROW_OK)))
                continue;
            umx_table_cell(table, umx_kind_name(kind));
            umx_table_cell(table, survey->has_xnack ? umx_mode_names[mode] : "");
            add_rest(table, rows);
            if (!umx_kind_can_move(kind))
                break;
        }
    }
}

static void add_in_place(struct umx_page *page, const struct umx_survey *survey)
{
    static const struct umx_column columns[] = {
        {.title = "kind"},
        {.title = "XNACK"},
        {.above = "pages", .title = "on"},
        {.title = "size", .right = true},
        {.above = "GPU", .title = "read", .right = true},
        {.above = "documented", .title = "read", .right = true},
        {.above = "GPU", .title = "write", .right = true},
        {.above = "GPU", .title = "triad", .right = true},
        {.above = "latency", .title = "ns", .right = true},
        {.above = "CPU", .title = "read", .right = true},
        {.above = "copy wins", .title = "at read", .right = true},
    };
    struct umx_table table = UMX_TABLE_OF(
        "Use in place, steady state, GB/s with the launch included", survey->basis, columns);
    add_kinds(&table, survey, "read", add_in_place_row);
    umx_page_table(page, table);
}

static void add_copies(struct umx_page *page, const struct umx_survey *survey)
{
    static const struct umx_column columns[] = {
        {.title = "host kind"},
        {.title = "XNACK"},
        {.title = "size", .right = true},
        {.title = "to device", .right = true},
        {.title = "documented", .right = true},
        {.title = "to host", .right = true},
        {.title = "documented", .right = true},
    };
    struct umx_table table = UMX_TABLE_OF("Explicit copies, GB/s", survey->basis, columns);
    add_kinds(&table, survey, "copy-to-device", add_copies_row);
    umx_page_table(page, table);
}

static void add_node(struct umx_table *table, const struct umx_survey *survey, double node)
{
    static const char *const cases[] = {"read", "write", "copy-to-device", "copy-to-host"};
    struct umx_rows rows = WHERE(survey->all, .numa_node = umx_known(node));
    const struct umx_row *example = umx_rows_last(WHERE(rows, .kind = "pinned"));
    if (!example->known)
        example = umx_rows_last(WHERE(rows, .name = "read"));
    umx_table_cell(table, umx_text("%.0f", node).text);
    umx_table_cell(table, example->kind);
    for (size_t i = 0; i < UMX_COUNT(cases); i++)
        add_rate(table, umx_rows_last(WHERE(rows, .name = cases[i], .kind = example->kind)));
    add_rate(table, umx_rows_last(WHERE(rows, .name = "gpu-first-touch", .kind = "managed")));
}

static void add_nodes(struct umx_page *page, const struct umx_survey *survey)
{
    static const struct umx_column columns[] = {
        {.title = "node"},
        {.title = "kind"},
        {.title = "read", .right = true},
        {.title = "write", .right = true},
        {.title = "copy in", .right = true},
        {.title = "copy out", .right = true},
        {.title = "managed first touch", .right = true},
    };
    struct umx_table table = UMX_TABLE_OF("Host memory by NUMA node, GB/s", survey->basis, columns);
    const json_t *nodes = json_object_get(survey->document, "numa_nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++)
        add_node(&table, survey, json_number_value(json_array_get(nodes, i)));
    umx_page_table(page, table);
}

void umx_zero_copy_tables(struct umx_page *page, const struct umx_survey *survey)
{
    add_in_place(page, survey);
    add_copies(page, survey);
    add_nodes(page, survey);
}
