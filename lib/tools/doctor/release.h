/* ROCm releases, as major x 100 + minor: 603 is 6.3. An unknown minor number counts as 99. */
#ifndef UMX_DOCTOR_RELEASE_H
#define UMX_DOCTOR_RELEASE_H

#include "base/text.h"

#include <stdbool.h>

/** What an unknown release is taken for. */
enum { UMX_NEWEST_RELEASE = 9999 };

/** From this release on, a launch that finds no code object does not return an error. */
enum { UMX_FIRST_CRASHING_RELEASE = 702 };
#define UMX_LAUNCH_CRASHES \
    "ROCm 7.2 ends a launch that finds no code object with a segmentation fault, not an error."

struct umx_release {
    unsigned number;        /**< 0 if it is unknown. */
    struct umx_text source; /**< Where that was read. */
};

/** The release that starts a text such as "6.1.2-119" or "6", or 0. */
unsigned umx_release_scan(const char *text);

/** The number to judge by. */
unsigned umx_release_assumed(const struct umx_release *release);

/** "6.3", or "6.x". */
struct umx_text umx_release_name(unsigned number);

/** The release of the HIP runtime that is needed as @p name and found at @p path, which may be
 * NULL. */
struct umx_release umx_release_of_runtime(const char *name, const char *path);

/** The release under ROCM_PATH, or else under /opt/rocm. */
struct umx_release umx_release_installed(void);

#endif
