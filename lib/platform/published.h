/* Rates that have been published for real GPUs, to set beside those that a survey finds. */
#ifndef UMX_PLATFORM_PUBLISHED_H
#define UMX_PLATFORM_PUBLISHED_H

#include <stddef.h>

struct umx_published {
    const char *platform;
    const char *quantity;
    size_t bytes;
    double gb_per_s;
    const char *source;
};

/** The figure whose size is nearest to @p bytes, within a factor of four, or NULL. */
const struct umx_published *umx_published_near(const char *platform, const char *quantity,
                                               size_t bytes);

#endif
