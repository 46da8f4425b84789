/* The table of the latency sweep: one line for each level, and for each size between levels. */
#include "tools/results/levels.h"
#include "tools/results/stability.h"
#include "tools/results/tables.h"

static const struct umx_level *level_of(const struct umx_levels *levels, const struct umx_row *row)
{
    for (size_t i = 0; i < levels->count; i++)
        if (levels->each[i].least_bytes <= row->bytes && row->bytes <= levels->each[i].most_bytes)
            return &levels->each[i];
    return NULL;
}

static void add_level(struct umx_table *table, const struct umx_level *level)
{
    umx_table_cell(table, umx_text("%s to %s", umx_text_bytes(level->least_bytes).text,
                                   umx_text_bytes(level->most_bytes).text)
                              .text);
    umx_table_cell(table, umx_text_number(level->latency_ns).text);
    umx_table_cell(table, level->name);
}

static void add_size(struct umx_table *table, const struct umx_row *row)
{
    umx_table_cell(table, umx_text_bytes(row->bytes).text);
    umx_table_cell(table, umx_marked(row, umx_text_number(row->latency_ns)).text);
    umx_table_cell(table, "");
}

void umx_latency_tables(struct umx_page *page, const struct umx_survey *survey)
{
    static const struct umx_column columns[] = {
        {.title = "data in use"}, {.title = "ns", .right = true}, {.title = "level"}};
    struct umx_table table =
        UMX_TABLE_OF("Latency of one load from device memory", survey->basis, columns);
    struct umx_rows sweep = umx_latency_sweep(survey->main);
    struct umx_levels levels = umx_levels_of(sweep, &survey->machine.gpu);
    EACH_ROW (row, sweep) {
        const struct umx_level *level = level_of(&levels, row);
        if (level && row->bytes == level->least_bytes)
            add_level(&table, level);
        else if (!level && row->latency_ns > 0)
            add_size(&table, row);
    }
    umx_page_table(page, table);
}
