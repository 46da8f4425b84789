#include "platform/published.h"

#include "base/util.h"

#include <string.h>

#define PEARSON "C. Pearson, Comm|Scope results on Frontier, ROCm 5.3, 2023"
#define SIEFERT "Siefert et al., PMBS 2023, BabelStream on Frontier"

/* Pearson's zero-copy figures are for hipHostMalloc NonCoherent, and all of his have XNACK on. */
static const struct umx_published figures[] = {
    {"mi250x", "hbm", 1000000000, 1336.35, SIEFERT},
    {"mi250x", "zero-copy-read", 16 * UMX_MIB, 25.11, PEARSON},
    {"mi250x", "zero-copy-read", UMX_GIB, 25.21, PEARSON},
    {"mi250x", "zero-copy-write", 16 * UMX_MIB, 26.21, PEARSON},
    {"mi250x", "zero-copy-write", UMX_GIB, 26.51, PEARSON},
    {"mi250x", "pinned-copy-in", 16 * UMX_MIB, 24.61, PEARSON},
    {"mi250x", "pinned-copy-in", UMX_GIB, 28.26, PEARSON},
    {"mi250x", "pinned-copy-out", 16 * UMX_MIB, 24.52, PEARSON},
    {"mi250x", "pinned-copy-out", UMX_GIB, 25.17, PEARSON},
    {"mi250x", "gpu-first-touch", 4 * UMX_MIB, 2.007, PEARSON},
    {"mi250x", "gpu-first-touch", 16 * UMX_MIB, 5.036, PEARSON},
    {"mi250x", "gpu-first-touch", 64 * UMX_MIB, 4.947, PEARSON},
    {"mi250x", "gpu-first-touch", 256 * UMX_MIB, 5.238, PEARSON},
    {"mi250x", "gpu-first-touch", UMX_GIB, 5.732, PEARSON},
    {"mi250x", "prefetch-to-device", 16 * UMX_MIB, 5.287, PEARSON},
    {"mi250x", "prefetch-to-device", 64 * UMX_MIB, 4.787, PEARSON},
    {"mi250x", "prefetch-to-device", UMX_GIB, 6.094, PEARSON},
    {"mi250x", "prefetch-to-host", 16 * UMX_MIB, 7.715, PEARSON},
    {"mi250x", "prefetch-to-host", 64 * UMX_MIB, 7.466, PEARSON},
    {"mi250x", "prefetch-to-host", UMX_GIB, 7.582, PEARSON},
};

const struct umx_published *umx_published_near(const char *platform, const char *quantity,
                                               size_t bytes)
{
    const struct umx_published *nearest = NULL;
    double least = 4;
    for (const struct umx_published *f = figures; f < figures + UMX_COUNT(figures); f++) {
        double ratio = (double)bytes / (double)f->bytes;
        double distance = ratio < 1 ? 1 / ratio : ratio;
        if (distance <= least && strcmp(f->platform, platform) == 0 &&
            strcmp(f->quantity, quantity) == 0) {
            nearest = f;
            least = distance;
        }
    }
    return nearest;
}
