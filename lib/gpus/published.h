/* Figures that have been published for real GPUs. The survey sets them beside its own, the
 * adviser prices strategies with them, and the emulator's cost model starts from them. */
#ifndef UMX_GPUS_PUBLISHED_H
#define UMX_GPUS_PUBLISHED_H

#include <stddef.h>

/** A rate or a time, whichever the source gives; the other is 0. */
struct umx_published {
    const char *platform; /**< Its name in the catalogue. */
    const char *quantity;
    size_t bytes; /**< 0 if the source states no size. */
    double gb_per_s;
    double seconds;
    const char *source;
};

/** Up to one with no platform. Those of one platform and quantity are in order of size. */
extern const struct umx_published umx_published_figures[];

/** The figure after @p previous, or the first for NULL, in order of size; NULL after the last. */
const struct umx_published *umx_published_next(const char *platform, const char *quantity,
                                               const struct umx_published *previous);

/** The figure for exactly @p bytes, or NULL. */
const struct umx_published *umx_published_at(const char *platform, const char *quantity,
                                             size_t bytes);

/** The rate whose size is nearest to @p bytes, within a factor of four, or NULL. */
const struct umx_published *umx_published_near(const char *platform, const char *quantity,
                                               size_t bytes);

/** The time of the work alone. If the source timed it between two HIP events, this leaves out the
 *  time of one event, which such an interval includes, but never gives less than a launch. A rate
 *  with no size gives 0. */
double umx_published_work_seconds(const struct umx_published *figure);

#endif
