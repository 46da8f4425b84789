/* A plot as the table of its points. */
#include "tools/render/plot.h"

#include <math.h>

/* The least x of a plot that is past @p after, or infinity. */
static double next_x(const struct umx_plot *plot, double after)
{
    double next = INFINITY;
    for (size_t i = 0; i < plot->series_count; i++) {
        const struct umx_points *points = &plot->series[i].points;
        for (size_t j = 0; j < points->count; j++)
            if (points->items[j].x > after)
                next = fmin(next, points->items[j].x);
    }
    return next;
}

static void add_point(struct umx_table *table, const struct umx_plot *plot,
                      const struct umx_points *points, double x)
{
    struct umx_text text = {""};
    bool lost = false;
    for (size_t i = 0; i < points->count; i++) {
        if (points->items[i].x != x)
            continue;
        lost = points->items[i].lost;
        text = umx_text("%s%s%s", points->items[i].unstable ? "~" : "",
                        umx_axis_text(&plot->y, points->items[i].y).text, lost ? " LOST" : "");
    }
    umx_table_put(table, (struct umx_cell){.text = text.text, .tone = lost ? UMX_LOST : UMX_PLAIN});
}

struct umx_table umx_plot_points(const struct umx_plot *plot)
{
    struct umx_text caption =
        umx_text("Figures are %s%s%s.", plot->y.title, plot->mark[0] ? "; " : "", plot->mark);
    struct umx_table table =
        umx_table_new(caption.text, NULL, &(struct umx_column){.title = plot->x.title}, 1);
    for (size_t i = 0; i < plot->series_count; i++)
        umx_table_column(&table,
                         (struct umx_column){.title = plot->series[i].label, .right = true});
    double x = next_x(plot, -1);
    while (isfinite(x)) {
        umx_table_cell(&table, umx_axis_text(&plot->x, x).text);
        for (size_t i = 0; i < plot->series_count; i++)
            add_point(&table, plot, &plot->series[i].points, x);
        x = next_x(plot, x);
    }
    return table;
}

struct umx_text umx_plot_published(const struct umx_plot *plot, const struct umx_series *series)
{
    struct umx_text list = {""};
    for (size_t i = 0; i < series->published.count; i++) {
        struct umx_plot_point point = series->published.items[i];
        umx_text_list(&list, ", ", umx_axis_text(&plot->y, point.y).text);
        umx_text_add(&list, " at %s", umx_axis_text(&plot->x, point.x).text);
    }
    return list.text[0] ? umx_text("Documented for %s: %s.", series->label, list.text) : list;
}
