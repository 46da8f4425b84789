/* How the time of one operation grows with its size. */
#ifndef UMX_CHOOSE_CURVE_H
#define UMX_CHOOSE_CURVE_H

#include <umx.h>

enum { UMX_CURVE_POINTS = 16 };

/** With no points it is unknown. A single point is a rate, with no latency in it. */
struct umx_curve {
    struct umx_point {
        double bytes, seconds;
        double noise; /**< For a survey's row, umx_row_noise(); otherwise 0. */
    } points[UMX_CURVE_POINTS];
    size_t count;
    umx_basis basis;
    const char *source;
    const char *assumption; /**< How a figure for something else stands in for this, or NULL. */
};

/** Keeps the points in order of size. A size that is there already, or one too many, is dropped. */
void umx_curve_add(struct umx_curve *curve, double bytes, double seconds);
void umx_curve_add_point(struct umx_curve *curve, struct umx_point point);

/** The time for @p bytes: on the line between the two nearest points, level below the smallest, and
 *  at the last rate above the largest. NAN if the curve is unknown. */
double umx_curve_seconds(const struct umx_curve *curve, double bytes);

#endif
