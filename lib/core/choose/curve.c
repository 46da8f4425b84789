#include "core/choose/curve.h"

#include <math.h>
#include <string.h>

void umx_curve_add(struct umx_curve *curve, double bytes, double seconds)
{
    umx_curve_add_point(curve, (struct umx_point){.bytes = bytes, .seconds = seconds});
}

void umx_curve_add_point(struct umx_curve *curve, struct umx_point point)
{
    struct umx_point *at = curve->points, *end = curve->points + curve->count;
    while (at < end && at->bytes < point.bytes)
        at++;
    if (curve->count == UMX_CURVE_POINTS || (at < end && at->bytes == point.bytes))
        return;
    memmove(at + 1, at, (size_t)(end - at) * sizeof *at);
    *at = point;
    curve->count++;
}

static double slope_before(const struct umx_point *point)
{
    return (point->seconds - point[-1].seconds) / (point->bytes - point[-1].bytes);
}

double umx_curve_seconds(const struct umx_curve *curve, double bytes)
{
    if (curve->count == 0)
        return NAN;
    const struct umx_point *point = curve->points, *last = point + curve->count - 1;
    double mean_slope = last->seconds / last->bytes;
    if (curve->count == 1)
        return bytes * mean_slope;
    if (bytes <= point->bytes)
        return point->seconds;
    while (point < last && point->bytes < bytes)
        point++;
    double slope = slope_before(point);
    /* Beyond the last point, the slope between the last two points is used, which leaves out the
     * latency. It is bounded so that noise in those two points is not magnified. */
    if (bytes > last->bytes)
        slope = fmin(fmax(slope, mean_slope / 2), mean_slope);
    return point->seconds + (bytes - point->bytes) * slope;
}
