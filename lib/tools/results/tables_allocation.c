/* The table of what a block costs besides its use. */
#include "core/platform/kinds.h"
#include "tools/results/cells.h"
#include "tools/results/stability.h"
#include "tools/results/tables.h"

static const char *const cases[] = {"allocate", "first-touch", "cpu-first-touch", "free"};

/* Adds a row for one size, unless none of its cases has a time. */
static void add_size(struct umx_table *table, struct umx_rows rows, const char *mode)
{
    if (!umx_rows_largest(rows, (struct umx_figure)FIGURE(seconds))->known)
        return;
    umx_table_cell(table, umx_rows_last(rows)->kind);
    umx_table_cell(table, mode);
    umx_table_cell(table, umx_text_bytes(umx_rows_last(rows)->bytes).text);
    for (size_t i = 0; i < UMX_COUNT(cases); i++) {
        const struct umx_row *row = umx_rows_last(WHERE(rows, .name = cases[i]));
        struct umx_text time = umx_marked(row, umx_text_seconds(row->seconds));
        umx_table_cell(table, row->status == UMX_ROW_FAILED ? umx_status_text(row) : time.text);
    }
}

/* The smallest size shows the cost of the call, and the largest shows the cost of the pages. */
static void add_kind(struct umx_table *table, struct umx_rows rows, const char *mode)
{
    const struct umx_row *smallest = umx_rows_next(&rows, NULL);
    const struct umx_row *largest = umx_rows_largest(rows, (struct umx_figure)FIGURE(bytes));
    struct umx_rows calls = WHERE(rows, .name = "allocate");
    if (!largest->known)
        return;
    if (smallest->bytes < largest->bytes && umx_rows_last(calls)->seconds > 0)
        add_size(table, WHERE(rows, .bytes = smallest->bytes), mode);
    add_size(table, WHERE(rows, .bytes = largest->bytes), mode);
}

void umx_allocation_tables(struct umx_page *page, const struct umx_survey *survey)
{
    static const struct umx_column columns[] = {
        {.title = "kind"},
        {.title = "XNACK"},
        {.title = "size", .right = true},
        {.title = "allocate", .right = true},
        {.title = "GPU writes first", .right = true},
        {.title = "CPU writes first", .right = true},
        {.title = "free", .right = true},
    };
    struct umx_table table =
        UMX_TABLE_OF("Allocation: the time of each step in a block's life", survey->basis, columns);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        size_t before = umx_table_rows(&table);
        for (int mode = 0; mode < 2; mode++)
            if (umx_kind_can_move(kind) || umx_table_rows(&table) == before)
                add_kind(&table,
                         WHERE(survey->main, .probe = "allocation", .kind = umx_kind_name(kind),
                               .xnack = umx_flag_of(mode)),
                         survey->has_xnack ? umx_mode_names[mode] : "");
    }
    umx_page_table(page, table);
}
