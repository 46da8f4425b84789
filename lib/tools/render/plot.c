#include "tools/render/plot.h"

#include "base/list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POINTS = 256 };

struct umx_plot umx_plot_new(struct umx_plot plot)
{
    plot.title = umx_line_keep(plot.title);
    plot.machine = umx_line_keep(plot.machine);
    plot.basis = umx_line_keep(plot.basis);
    plot.why_empty = umx_line_keep(plot.why_empty);
    plot.mark = umx_line_keep(plot.mark);
    return plot;
}

static void free_series(struct umx_series *series)
{
    umx_line_free(series->label);
    umx_line_free(series->source);
    free(series->points.items);
    free(series->published.items);
}

void umx_plot_free(struct umx_plot *plot)
{
    const char *lines[] = {plot->title, plot->machine, plot->basis, plot->why_empty, plot->mark};
    for (size_t i = 0; i < UMX_COUNT(lines); i++)
        umx_line_free(lines[i]);
    for (size_t i = 0; i < plot->series_count; i++)
        free_series(&plot->series[i]);
    for (size_t i = 0; i < plot->absent_count; i++)
        umx_plot_free(&plot->absent[i]);
    free(plot->series);
    free(plot->absent);
}

void umx_points_add(struct umx_points *points, struct umx_plot_point point)
{
    if (!(point.y > 0) || isnan(point.x))
        return;
    size_t at = points->count;
    while (at > 0 && points->items[at - 1].x >= point.x)
        at--;
    if (at < points->count && points->items[at].x == point.x) {
        if (point.lost)
            points->items[at] = point;
    } else if (points->count < MOST_POINTS) {
        *UMX_INSERT(points->items, points->count, at) = point;
    }
}

static bool is_hidden_by(const struct umx_points *ours, const struct umx_points *theirs)
{
    for (size_t i = 0; i < ours->count; i++) {
        if (i == theirs->count)
            return false;
        struct umx_plot_point a = ours->items[i], b = theirs->items[i];
        if (a.x != b.x || a.lost != b.lost || a.unstable != b.unstable ||
            fabs(a.y / b.y - 1) > 0.002)
            return false;
    }
    return true;
}

static void absorb(struct umx_series *shown, struct umx_series *hidden)
{
    const char *label = umx_line_keep(umx_text("%s = %s", shown->label, hidden->label).text);
    umx_line_free(shown->label);
    shown->label = label;
    if (shown->published.count > 0)
        return;
    struct umx_series before = *shown;
    shown->published = hidden->published;
    shown->source = hidden->source;
    hidden->published = before.published;
    hidden->source = before.source;
}

bool umx_plot_add(struct umx_plot *plot, struct umx_series series)
{
    series.label = umx_line_keep(series.label);
    series.source = umx_line_keep(series.source);
    bool has_points = series.points.count > 0;
    size_t at = 0;
    while (at < plot->series_count && !is_hidden_by(&series.points, &plot->series[at].points))
        at++;
    if (has_points && at == plot->series_count) {
        *UMX_APPEND(plot->series, plot->series_count) = series;
        return true;
    }
    if (has_points)
        absorb(&plot->series[at], &series);
    free_series(&series);
    return has_points;
}

static void widen(struct umx_plot_point *least, struct umx_plot_point *most,
                  const struct umx_points *points)
{
    for (size_t i = 0; i < points->count; i++) {
        least->x = fmin(least->x, points->items[i].x);
        least->y = fmin(least->y, points->items[i].y);
        most->x = fmax(most->x, points->items[i].x);
        most->y = fmax(most->y, points->items[i].y);
    }
}

void umx_plots_share_axes(struct umx_plot *plots, size_t count)
{
    struct umx_plot_point least = {.x = INFINITY, .y = INFINITY};
    struct umx_plot_point most = {.x = -INFINITY, .y = -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < plots[i].series_count; j++) {
            widen(&least, &most, &plots[i].series[j].points);
            widen(&least, &most, &plots[i].series[j].published);
        }
    }
    for (size_t i = 0; i < count; i++) {
        plots[i].x.least = least.x;
        plots[i].x.most = most.x;
        plots[i].y.least = least.y;
        plots[i].y.most = most.y;
    }
}

struct umx_text umx_axis_text(const struct umx_axis *axis, double value)
{
    if (axis->scale == UMX_BYTES)
        return umx_text_bytes(value);
    if (axis->scale == UMX_CONTENTION)
        return value >= UMX_UNCONTENDED ? umx_text("uncontended") : umx_text("%.0f", pow(4, value));
    if (value >= 999.5 && !axis->scaled && value < 1e9)
        return umx_text("%.0f", value);
    static const char *const prefixes[] = {"", " k", " M", " G", " T"};
    size_t prefix = 0;
    for (; value >= 999.5 && prefix + 1 < UMX_COUNT(prefixes); prefix++)
        value /= 1000;
    return umx_text("%.3g%s", value, prefixes[prefix]);
}
