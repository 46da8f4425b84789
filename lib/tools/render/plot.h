/* A plot, apart from how it is drawn. It keeps its texts as a table does. */
#ifndef UMX_RENDER_PLOT_H
#define UMX_RENDER_PLOT_H

#include "base/text.h"
#include "tools/render/table.h"

enum umx_scale { UMX_LINEAR, UMX_LOG, UMX_BYTES, UMX_CONTENTION };

/** On a contention axis, 4^x is the number of addresses, and this stands for no contention. */
enum { UMX_UNCONTENDED = 5 };

/** Its texts are constants, and are not copied. */
struct umx_axis {
    const char *title, *unit;
    enum umx_scale scale;
    bool scaled; /**< Thousands are written with k, M or G. */
    double least, most;
};

struct umx_plot_point {
    double x, y;
    bool lost;     /**< It is the speed of a wrong result. */
    bool unstable; /**< It varied too much while it was measured. */
};

/** In order of x. */
struct umx_points {
    struct umx_plot_point *items;
    size_t count;
};

struct umx_series {
    const char *label;
    int style; /**< A colour and a shape. */
    struct umx_points points, published;
    const char *source; /**< Of the published points. */
};

/** A figure has a plot for each machine, called its panels. */
struct umx_plot {
    const char *title, *machine, *basis;
    struct umx_axis x, y;
    struct umx_series *series;
    size_t series_count;
    const char *why_empty; /**< For a plot with no series. */
    const char *mark;      /**< The label of an upright line at @c mark_x, or "" for no line. */
    double mark_x;
    bool lost; /**< The machine loses updates in what is plotted. */

    /* In the first panel of a figure. */
    bool leading;            /**< It starts a new row. */
    struct umx_plot *absent; /**< The machines with nothing to plot. */
    size_t absent_count, panels;
};

/** Starts a plot with the texts, the axes and the mark of @p plot. */
struct umx_plot umx_plot_new(struct umx_plot plot);
void umx_plot_free(struct umx_plot *plot);

/** Of two points at one x the first stays, unless the second is lost. A point whose y is not above
 *  0 is left out. */
void umx_points_add(struct umx_points *points, struct umx_plot_point point);

/** Takes over the points of @p series. If another series would hide it, it goes into the label of
 *  that one instead. One with no points is dropped. @return Whether it had any. */
bool umx_plot_add(struct umx_plot *plot, struct umx_series series);

/** Gives the plots the range on each axis that holds all their points. */
void umx_plots_share_axes(struct umx_plot *plots, size_t count);

/** How a value on an axis is written. */
struct umx_text umx_axis_text(const struct umx_axis *axis, double value);

/** A new table of the plot's own points. */
struct umx_table umx_plot_points(const struct umx_plot *plot);

/** A sentence that gives the published points of a series, or "". */
struct umx_text umx_plot_published(const struct umx_plot *plot, const struct umx_series *series);

#endif
