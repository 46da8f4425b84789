#include "tools/render/svg.h"

#include "tools/render/fill.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 290, LEFT = 66, RIGHT = 462, TOP = 12, BOTTOM = 244, MOST_TICKS = 8 };

/* Each colour has a shape of its own, for those who cannot tell the colours apart. */
static const char *const shapes[] = {
    "m-3.8 0a3.8 3.8 0 1 0 7.6 0a3.8 3.8 0 1 0-7.6 0z",
    "m-3.4-3.4h6.8v6.8h-6.8z",
    "m0-4.6l4.4 7.8h-8.8z",
    "m0-4.8l4.8 4.8l-4.8 4.8l-4.8-4.8z",
    "m0 4.6l4.4-7.8h-8.8z",
    "m4.6 0l-7.8 4.4v-8.8z",
};
static const char cross[] = "m-6-6l12 12m0-12l-12 12";
static const char ring[] = "m-7.5 0a7.5 7.5 0 1 0 15 0a7.5 7.5 0 1 0-15 0z";
static const char star[] = "m0-7v14m-6-10.5l12 7m0-7l-12 7";

/* An axis in which equal steps are equal distances: of the value, or of its logarithm. */
struct scale {
    const struct umx_axis *axis;
    double base; /* 0 if it is linear. */
    double least, most, first_tick, step;
    double from, to; /* In the image. */
};

static double along(const struct scale *scale, double value)
{
    return scale->base > 0 ? log(value) / log(scale->base) : value;
}

static double place(const struct scale *scale, double position)
{
    return scale->from +
           (scale->to - scale->from) * (position - scale->least) / (scale->most - scale->least);
}

/* The least of 1, 2 and 5 times a power of ten that is at least this. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static struct scale scale_of(const struct umx_axis *axis, double from, double to)
{
    struct scale scale = {.axis = axis, .from = from, .to = to, .step = 1};
    double least = axis->least, most = axis->most;
    if (axis->scale == UMX_CONTENTION) {
        scale.least = -0.3;
        scale.most = UMX_UNCONTENDED + 0.5;
    } else if (axis->scale == UMX_LINEAR) {
        scale.step = round_step(most / 6);
        scale.most = scale.step * ceil(most / scale.step);
    } else if (axis->scale == UMX_BYTES) {
        scale.base = 4;
        scale.first_tick = floor(along(&scale, least) + 1e-9);
        scale.least = scale.first_tick - 0.3;
        scale.most = along(&scale, most) + 0.3;
        scale.step = ceil((scale.most - scale.least) / 7);
    } else {
        scale.base = 10;
        scale.least = scale.first_tick = floor(along(&scale, least) - 0.05);
        scale.most = ceil(along(&scale, most) + 0.05);
        scale.step = ceil((scale.most - scale.least) / MOST_TICKS);
    }
    return scale;
}

static void write_tick(const struct scale *scale, double position, bool is_x, FILE *stream)
{
    double at = place(scale, position);
    struct umx_text label =
        umx_axis_text(scale->axis, scale->base > 0 ? pow(scale->base, position) : position);
    if (is_x)
        fprintf(stream,
                "<path class=\"grid\" d=\"M%.1f %dV%d\"/>"
                "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                at, TOP, BOTTOM, at, BOTTOM + 17, label.text);
    else
        fprintf(stream,
                "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                LEFT, at, RIGHT, LEFT - 6, at + 4, label.text);
}

static void write_ticks(const struct scale *scale, bool is_x, FILE *stream)
{
    bool contention = scale->axis->scale == UMX_CONTENTION;
    bool sparse = scale->base == 10 && scale->most - scale->least <= 2;
    for (int i = 0; scale->first_tick + i * scale->step <= scale->most + 1e-9; i++) {
        double position = scale->first_tick + i * scale->step;
        if (!contention || i != UMX_UNCONTENDED - 1) /* A gap sets the uncontended case apart. */
            write_tick(scale, position, is_x, stream);
        if (sparse && position < scale->most) {
            write_tick(scale, position + log10(2), is_x, stream);
            write_tick(scale, position + log10(5), is_x, stream);
        }
    }
}

static void write_axes(const struct umx_plot *plot, const struct scale *x, const struct scale *y,
                       FILE *stream)
{
    write_ticks(x, true, stream);
    write_ticks(y, false, stream);
    fprintf(stream, "<path class=\"axis\" d=\"M%d %dV%dH%d\"/>\n", LEFT, TOP, BOTTOM, RIGHT);
    fprintf(stream, "<text class=\"title\" x=\"%d\" y=\"%d\" text-anchor=\"middle\">",
            (LEFT + RIGHT) / 2, HEIGHT - 7);
    umx_html_fill(stream, "%s</text>\n", x->axis->title);
    fprintf(
        stream,
        "<text class=\"title\" transform=\"translate(12 %d)rotate(-90)\" text-anchor=\"middle\">",
        (TOP + BOTTOM) / 2);
    umx_html_fill(stream, "%s</text>\n", y->axis->title);
    fprintf(stream, "<text class=\"stamp\" x=\"%d\" y=\"%d\" text-anchor=\"end\">", RIGHT - 6,
            BOTTOM - 7);
    umx_html_fill(stream, "%s</text>\n", plot->basis);
}

struct pen {
    struct scale x, y;
    const struct umx_plot *plot;
    FILE *stream;
};

static struct umx_text spot(const struct pen *pen, struct umx_plot_point point)
{
    return umx_text("%.1f %.1f", place(&pen->x, along(&pen->x, point.x)),
                    place(&pen->y, along(&pen->y, point.y)));
}

static void write_marker(const struct pen *pen, const struct umx_series *series,
                         struct umx_plot_point point, const char *role, const char *shape)
{
    fprintf(pen->stream, "<path class=\"%s\" d=\"M%s%s\"><title>", role, spot(pen, point).text,
            shape);
    umx_html_fill(pen->stream, "%s: %s%s %s at %s%s [%s]</title></path>\n", series->label,
                  point.unstable ? "~" : "", umx_axis_text(pen->y.axis, point.y).text,
                  pen->y.axis->unit, umx_axis_text(pen->x.axis, point.x).text,
                  shape == cross ? ", updates LOST" : "",
                  shape == star ? "documented" : pen->plot->basis);
}

static size_t style_of(const struct umx_series *series)
{
    return (size_t)series->style % UMX_COUNT(shapes);
}

static const struct umx_plot_point *last_lost(const struct umx_series *series)
{
    for (size_t i = series->points.count; i-- > 0;)
        if (series->points.items[i].lost)
            return &series->points.items[i];
    return NULL;
}

static void write_series(const struct pen *pen, const struct umx_series *series)
{
    const struct umx_plot_point *points = series->points.items, *lost = last_lost(series);
    fprintf(pen->stream, "<g class=\"series s%zu\"><path class=\"line\" d=\"", style_of(series));
    for (size_t i = 0; i < series->points.count; i++)
        fprintf(pen->stream, "%c%s", i ? 'L' : 'M', spot(pen, points[i]).text);
    fputs("\"/>\n", pen->stream);
    for (size_t i = 0; i < series->points.count; i++) {
        write_marker(pen, series, points[i], points[i].lost ? "cross" : "marker",
                     points[i].lost ? cross : shapes[style_of(series)]);
        if (points[i].unstable)
            write_marker(pen, series, points[i], "unstable", ring);
    }
    if (lost)
        fprintf(pen->stream,
                "<text class=\"warning\" transform=\"translate(%s)\" x=\"%d\" y=\"%d\">LOST</text>",
                spot(pen, *lost).text, lost->x < UMX_UNCONTENDED ? 12 : -18,
                lost->x < UMX_UNCONTENDED ? 5 : 22);
    fputs("</g>\n", pen->stream);
}

/* These go over every series, since a model that was fitted to them would hide them. */
static void write_published(const struct pen *pen, const struct umx_series *series)
{
    for (size_t i = 0; i < series->published.count; i++)
        write_marker(pen, series, series->published.items[i],
                     umx_text("star s%zu", style_of(series)).text, star);
}

static void write_mark(const struct pen *pen)
{
    double x = place(&pen->x, pen->plot->mark_x);
    fprintf(pen->stream,
            "<path class=\"axis\" d=\"M%.1f %dV%d\"/><text class=\"title\" x=\"%.1f\" y=\"%d\">", x,
            TOP, BOTTOM, x + 6, TOP + 16);
    umx_html_fill(pen->stream, "%s</text>\n", pen->plot->mark);
}

static void open_legend_entry(FILE *stream, const char *style, bool line, const char *role,
                              const char *shape)
{
    fprintf(stream,
            "<li><svg viewBox=\"0 0 36 14\" aria-hidden=\"true\" class=\"%s\">%s"
            "<path class=\"%s\" d=\"M18 7%s\"/></svg>",
            style, line ? "<path class=\"line\" d=\"M0 7H36\"/>" : "", role, shape);
}

static bool has_unstable_point(const struct umx_plot *plot)
{
    for (size_t i = 0; i < plot->series_count; i++)
        for (size_t j = 0; j < plot->series[i].points.count; j++)
            if (plot->series[i].points.items[j].unstable)
                return true;
    return false;
}

static void write_legend(const struct umx_plot *plot, FILE *stream)
{
    fputs("<ul class=\"legend\">\n", stream);
    bool published = false;
    for (size_t i = 0; i < plot->series_count; i++) {
        const struct umx_series *series = &plot->series[i];
        bool lost = last_lost(series);
        open_legend_entry(stream, umx_text("s%zu", style_of(series)).text, true,
                          lost ? "cross" : "marker", lost ? cross : shapes[style_of(series)]);
        umx_html_fill(stream,
                      lost ? "<span>%s: <b>LOST, the speed of a wrong sum</b></span></li>\n"
                           : "<span>%s</span></li>\n",
                      series->label);
        published |= series->published.count > 0;
    }
    if (published) {
        open_legend_entry(stream, "plain", false, "star", star);
        fputs("<span>documented</span></li>\n", stream);
    }
    if (has_unstable_point(plot)) {
        open_legend_entry(stream, "plain", false, "unstable", ring);
        fputs("<span>unstable</span></li>\n", stream);
    }
    fputs("</ul>\n", stream);
}

void umx_plot_svg(const struct umx_plot *plot, FILE *stream)
{
    struct pen pen = {scale_of(&plot->x, LEFT, RIGHT), scale_of(&plot->y, BOTTOM, TOP), plot,
                      stream};
    fprintf(stream, "<svg class=\"chart\" viewBox=\"0 0 %d %d\" role=\"img\"", WIDTH, HEIGHT);
    umx_html_fill(stream, " aria-label=\"%s, on %s, %s\">\n", plot->title, plot->machine,
                  plot->basis);
    write_axes(plot, &pen.x, &pen.y, stream);
    if (plot->mark[0])
        write_mark(&pen);
    for (size_t i = 0; i < plot->series_count; i++)
        write_series(&pen, &plot->series[i]);
    for (size_t i = 0; i < plot->series_count; i++)
        write_published(&pen, &plot->series[i]);
    fputs("</svg>\n", stream);
    write_legend(plot, stream);
}
