/* What is plotted. A figure has a panel for each machine. */
#include "core/platform/kinds.h"
#include "tools/report/draft.h"
#include "tools/results/levels.h"
#include "tools/results/stability.h"

#include <math.h>

/* A curve for a family of kinds shows the first kind of that family that has rows. A style is a
 * colour and a shape. A curve that is drawn for both XNACK modes also uses the next style. */
struct curve {
    const char *label;
    enum umx_family family; /* UMX_FAMILIES in a figure that is of one kind. */
    int style;
    bool by_mode;
    struct umx_row like;
};

struct figure {
    const char *title;
    struct umx_row like;
    struct umx_figure y_figure;
    const struct umx_axis *x, *y;
    const struct curve *curves; /* Up to one with no label. */
};

static const struct umx_axis size_axis = {"size of the block", .scale = UMX_BYTES};
static const struct umx_axis rate_axis = {"bandwidth, GB/s", "GB/s", .scale = UMX_LOG};
static const struct umx_axis in_use_axis = {"data in use", .scale = UMX_BYTES};
static const struct umx_axis latency_axis = {"time of one load, ns", "ns", .scale = UMX_LINEAR};
static const struct umx_axis contention_axis = {"addresses contended for", .scale = UMX_CONTENTION};
static const struct umx_axis updates_axis = {"updates/s", "updates/s", UMX_LOG, .scaled = true};
static const struct umx_axis reads_axis = {"times that the GPU reads the data",
                                           .scale = UMX_LINEAR};
static const struct umx_axis time_axis = {"total time, ms per GB", "ms per GB",
                                          .scale = UMX_LINEAR};

static const struct curve in_place[] = {
    {"", UMX_FAMILY_DEVICE, .style = 0},     {"", UMX_FAMILY_PINNED, .style = 1},
    {"", UMX_FAMILY_REGISTERED, .style = 2}, {"", UMX_FAMILY_MANAGED, 3, .by_mode = true},
    {"", UMX_FAMILY_SYSTEM, .style = 5},     {0},
};

static const struct curve copies[] = {
    {" to GPU", UMX_FAMILY_PINNED, 1, false, {.name = "copy-to-device"}},
    {" from GPU", UMX_FAMILY_PINNED, 0, false, {.name = "copy-to-host"}},
    {" to GPU", UMX_FAMILY_REGISTERED, 2, false, {.name = "copy-to-device"}},
    {" to GPU", UMX_FAMILY_SYSTEM, 4, true, {.name = "copy-to-device"}},
    {0},
};

static const struct curve migrations[] = {
    {"GPU first touch", UMX_FAMILIES, 0, false, {.name = "gpu-first-touch"}},
    {"CPU touch back", UMX_FAMILIES, 1, false, {.name = "cpu-touch-back"}},
    {"prefetch to GPU", UMX_FAMILIES, 2, false, {.name = "prefetch-to-device"}},
    {"prefetch to host", UMX_FAMILIES, 3, false, {.name = "prefetch-to-host"}},
    {0},
};

static const struct curve adds[] = {
    {"f32 hardware", UMX_FAMILIES, 0, false, {.type = "f32", .method = "hardware"}},
    {"f64 hardware", UMX_FAMILIES, 2, false, {.type = "f64", .method = "hardware"}},
    {"f32 CAS", UMX_FAMILIES, 1, false, {.type = "f32", .method = "cas"}},
    {"f64 CAS", UMX_FAMILIES, 3, false, {.type = "f64", .method = "cas"}},
    {"u32", UMX_FAMILIES, 5, false, {.type = "u32"}},
    {"f32, method unknown",
     UMX_FAMILIES,
     4,
     false,
     {.type = "f32", .method = "", .form = "default"}},
    {0},
};

static double x_of_size(double bytes)
{
    return bytes >= 1 ? bytes : NAN;
}

static double x_of(const struct figure *figure, const struct umx_row *row)
{
    if (figure->x->scale != UMX_CONTENTION)
        return x_of_size(row->bytes);
    if (row->contended == UMX_NO)
        return UMX_UNCONTENDED;
    return row->addresses >= 1 ? fmin(log(row->addresses) / log(4), UMX_UNCONTENDED) : NAN;
}

static struct umx_series series_of(const struct figure *figure, struct umx_rows rows)
{
    struct umx_series series = {0};
    EACH_ROW (row, rows) {
        const struct umx_documented *documented = &row->documented;
        umx_points_add(&series.points, (struct umx_plot_point){
                                           x_of(figure, row), umx_row_figure(row, figure->y_figure),
                                           row->correct == UMX_NO, row->stable == UMX_NO});
        if (documented->gb_per_s > 0 && figure->x->scale == UMX_BYTES) {
            umx_points_add(&series.published,
                           (struct umx_plot_point){.x = x_of_size(documented->bytes),
                                                   .y = documented->gb_per_s});
            series.source = documented->source[0] ? documented->source : series.source;
        }
    }
    return series;
}

/* A figure on one machine. */
struct panel {
    const struct figure *figure;
    const struct umx_shown *machine;
    struct umx_rows rows;
    struct umx_plot plot;
};

/* @param kind  NULL in a figure that is of one kind. @return Whether there is such a series. */
static bool add_series(struct panel *panel, const struct curve *curve, const char *kind,
                       bool names_mode, int mode)
{
    struct umx_text label = umx_text("%s%s", kind ? kind : "", curve->label);
    if (names_mode)
        umx_text_add(&label, " (XNACK %s)", umx_mode_names[mode]);
    struct umx_series series =
        series_of(panel->figure, WHERE(umx_rows_like(panel->rows, &curve->like), .kind = kind,
                                       .xnack = umx_flag_of(mode)));
    series.label = label.text;
    series.style = curve->style + (curve->by_mode ? mode : 0);
    return umx_plot_add(&panel->plot, series);
}

/* @return Whether the mode has such a curve. */
static bool add_curve(struct panel *panel, const struct curve *curve, int mode)
{
    if (curve->family == UMX_FAMILIES)
        return add_series(panel, curve, NULL, false, mode);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        bool names_mode = panel->machine->has_xnack && (curve->by_mode || umx_kind_can_move(kind));
        if (umx_kinds[kind].family == curve->family &&
            add_series(panel, curve, umx_kind_name(kind), names_mode, mode))
            return true;
    }
    return false;
}

/* A figure about one kind shows one XNACK mode. It prefers on, since pages move in that mode. */
static struct umx_rows rows_of_figure(const struct figure *figure, const struct umx_shown *machine,
                                      struct umx_text *title)
{
    struct umx_rows rows = WHERE(umx_rows_like(machine->rows, &figure->like), .status = UMX_ROW_OK);
    if (figure->curves->family != UMX_FAMILIES)
        return rows;
    bool on = umx_rows_largest(WHERE(rows, .xnack = UMX_YES), figure->y_figure)->known;
    rows = WHERE(rows, .xnack = umx_flag_of(on));
    if (machine->has_xnack && umx_rows_largest(rows, figure->y_figure)->known)
        umx_text_add(title, ", XNACK %s", umx_mode_names[on]);
    return rows;
}

static struct umx_plot panel_of(const struct figure *figure, const struct umx_shown *machine)
{
    struct umx_rows all = umx_rows_like(machine->rows, &figure->like);
    bool lost = umx_rows_count(WHERE(all, .correct = UMX_NO));
    const char *if_kept =
        umx_rows_count(WHERE(all, .status = UMX_ROW_OK)) ? "no rate" : "not surveyed";
    struct umx_text title = umx_text("%s", figure->title);
    struct panel panel = {figure, machine, .rows = rows_of_figure(figure, machine, &title)};
    panel.plot = umx_plot_new((struct umx_plot){title.text, machine->name, machine->basis,
                                                *figure->x, *figure->y, .lost = lost,
                                                .why_empty = lost ? "updates are LOST" : if_kept});
    for (const struct curve *curve = figure->curves; curve->label; curve++)
        if (!add_curve(&panel, curve, 0) || curve->by_mode)
            add_curve(&panel, curve, 1);
    return panel.plot;
}

/* @return Whether any machine has something to plot. */
static bool add_figure(struct umx_draft *draft, const struct figure *figure)
{
    struct umx_plot panels[UMX_REPORT_COLUMNS];
    for (size_t i = 0; i < draft->count; i++)
        panels[i] = panel_of(figure, &draft->machines[i]);
    return umx_page_figure(draft->page, panels, draft->count);
}

static void add_sources(struct umx_page *page)
{
    json_t *told = json_object();
    struct umx_text sources = {""};
    for (size_t i = 0; i < page->count; i++) {
        const struct umx_block *block = page->blocks[i];
        for (size_t j = 0; block->type == UMX_PLOT && j < block->plot.series_count; j++) {
            const char *source = block->plot.series[j].source;
            if (source[0] && !json_object_get(told, source))
                umx_text_list(&sources, "; ", source);
            json_object_set_new(told, source, json_true());
        }
    }
    json_decref(told);
    if (sources.text[0])
        umx_page_note(page, umx_text("Documented figures are from %s.", sources.text).text);
}

#define RATE_BY_SIZE FIGURE(gb_per_s), &size_axis, &rate_axis
#define ADDS_BY_CONTENTION FIGURE(updates_per_s), &contention_axis, &updates_axis, adds

void umx_draft_bandwidth(struct umx_draft *draft)
{
    static const struct figure figures[] = {
        {"The GPU reads in place", {.name = "read"}, RATE_BY_SIZE, in_place},
        {"The GPU writes in place", {.name = "write"}, RATE_BY_SIZE, in_place},
        {"Explicit copies", {.probe = "zero-copy"}, RATE_BY_SIZE, copies},
        {"Migration of managed memory",
         {.probe = "migration", .kind = "managed"},
         RATE_BY_SIZE,
         migrations},
        {"Migration of system memory",
         {.probe = "migration", .kind = "system"},
         RATE_BY_SIZE,
         migrations},
    };
    umx_page_section(draft->page, "bandwidth", "Bandwidth");
    for (size_t i = 0; i < UMX_COUNT(figures); i++)
        add_figure(draft, &figures[i]);
    add_sources(draft->page);
    umx_draft_rates_table(draft);
}

static void add_levels(struct umx_page *page, const struct umx_shown *machine)
{
    static const char *const titles[] = {"ns", "from", "to"};
    struct umx_levels levels =
        umx_levels_of(umx_latency_sweep(machine->rows), &machine->survey.machine.gpu);
    struct umx_table table =
        umx_table_new("Levels: the ranges of sizes over which the time of a load stays the same.",
                      NULL, &(struct umx_column){.title = "level"}, 1);
    for (size_t i = 0; i < UMX_COUNT(titles); i++)
        umx_table_column(&table, umx_column_of(machine, titles[i], true));
    for (const struct umx_level *level = levels.each; level < levels.each + levels.count; level++) {
        umx_table_cell(&table, level->name);
        umx_table_cell(&table, umx_text_number(level->latency_ns).text);
        umx_table_cell(&table, umx_text_bytes(level->least_bytes).text);
        umx_table_cell(&table, umx_text_bytes(level->most_bytes).text);
    }
    umx_page_table(page, table);
}

void umx_draft_latency(struct umx_draft *draft)
{
    static const struct curve device[] = {{"", UMX_FAMILY_DEVICE, .style = 0}, {0}};
    static const struct figure sweep = {"One thread follows a ring of pointers",
                                        {.probe = "latency", .name = "chase"},
                                        FIGURE(latency_ns),
                                        &in_use_axis,
                                        &latency_axis,
                                        device};
    umx_page_section(draft->page, "latency", "Latency");
    add_figure(draft, &sweep);
    for (size_t i = 0; i < draft->count; i++)
        add_levels(draft->page, &draft->machines[i]);
}

void umx_draft_atomics(struct umx_draft *draft)
{
    static const struct figure lds = {"Atomic add in LDS",
                                      {.probe = "atomics", .space = "lds", .operation = "add"},
                                      ADDS_BY_CONTENTION};
    umx_page_section(draft->page, "atomics", "Atomics");
    umx_draft_atomics_table(draft);
    /* One kind stands for its family: the first that has rates. */
    bool plotted[UMX_FAMILIES] = {0};
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        struct umx_text title = umx_text("Atomic add on %s memory", umx_kind_name(kind));
        struct figure figure = {
            title.text,
            {.probe = "atomics", .space = "global", .kind = umx_kind_name(kind)},
            ADDS_BY_CONTENTION};
        if (!plotted[umx_kinds[kind].family])
            plotted[umx_kinds[kind].family] = add_figure(draft, &figure);
    }
    add_figure(draft, &lds);
}

static const struct umx_row *break_even_row(const struct umx_shown *machine)
{
    struct umx_rows rows = WHERE(machine->rows, .name = "break-even");
    const struct umx_row *row =
        umx_rows_largest(WHERE(rows, .kind = "pinned"), (struct umx_figure)FIGURE(bytes));
    if (row->in_place_seconds == 0)
        row = umx_rows_largest(rows, (struct umx_figure)FIGURE(reuses));
    return row->in_place_seconds > 0 && row->bytes > 0 ? row : umx_no_row();
}

static void add_break_even_series(struct umx_plot *plot, const struct umx_row *row, double step)
{
    struct umx_series stay = {"zero-copy: read in place", .style = 1};
    struct umx_series copy = {"copy once, then read locally", .style = 0};
    double scale = 1e3 * 1e9 / row->bytes;
    bool unstable = row->stable == UMX_NO;
    for (int i = 0; i <= 4; i++) {
        double reads = 1 + i * step;
        umx_points_add(
            &stay.points,
            (struct umx_plot_point){reads, scale * reads * row->in_place_seconds, false, unstable});
        umx_points_add(
            &copy.points,
            (struct umx_plot_point){reads, scale * (row->copy_seconds + reads * row->local_seconds),
                                    false, unstable});
    }
    umx_plot_add(plot, stay);
    umx_plot_add(plot, copy);
}

static struct umx_plot break_even_panel(const struct umx_shown *machine, double step)
{
    const struct umx_row *row = break_even_row(machine);
    double wins = umx_copy_wins_from(row);
    struct umx_text title = umx_text("Copy or zero-copy"), mark = {""};
    if (row->known)
        umx_text_add(&title, ": %s, %s", row->kind, umx_text_bytes(row->bytes).text);
    if (wins > 0 && umx_break_even_is_settled(row))
        mark = umx_text("the copy wins from read %.0f", wins);
    struct umx_plot plot = umx_plot_new(
        (struct umx_plot){title.text, machine->name, machine->basis, reads_axis, time_axis,
                          .why_empty = "not surveyed", .mark = mark.text, .mark_x = wins});
    if (row->known)
        add_break_even_series(&plot, row, step);
    return plot;
}

void umx_draft_break_even(struct umx_draft *draft)
{
    struct umx_plot panels[UMX_REPORT_COLUMNS];
    double step = 1;
    for (size_t i = 0; i < draft->count; i++)
        step = fmax(step, ceil(umx_copy_wins_from(break_even_row(&draft->machines[i])) / 2));
    for (size_t i = 0; i < draft->count; i++)
        panels[i] = break_even_panel(&draft->machines[i], step);
    umx_page_section(draft->page, "break-even", "Copy or zero-copy");
    umx_page_figure(draft->page, panels, draft->count);
    umx_draft_break_even_table(draft);
}
