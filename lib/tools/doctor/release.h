/* ROCm releases, as major x 100 + minor: 603 is 6.3. An unknown minor number counts as 99. */
#ifndef UMX_DOCTOR_RELEASE_H
#define UMX_DOCTOR_RELEASE_H

#include "base/text.h"

#include <stdbool.h>

/** The release that is assumed when the real one is not known. */
enum { UMX_NEWEST_RELEASE = 9999 };

/** From this release on, a launch that finds no code object does not return an error. */
enum { UMX_FIRST_CRASHING_RELEASE = 702 };
#define UMX_LAUNCH_CRASHES \
    "ROCm 7.2 ends a launch that finds no code object with a segmentation fault, not an error."

struct umx_release {
    unsigned number;        /**< 0 if it is unknown. */
    struct umx_text source; /**< Where that was read. */
};

/** Reads the release at the start of a text such as "6.1.2-119" or "6". Returns 0 if there is
 *  none. */
unsigned umx_release_scan(const char *text);

/** Returns the release's number, or UMX_NEWEST_RELEASE if it is not known. */
unsigned umx_release_assumed(const struct umx_release *release);

/** Returns a release as text, such as "6.3", or "6.x" if the minor number is not known. */
struct umx_text umx_release_name(unsigned number);

/** Works out the release of a HIP runtime. @p name is the name under which the program needs the
 *  library. @p path is where it was found, or NULL. */
struct umx_release umx_release_of_runtime(const char *name, const char *path);

/** The release under ROCM_PATH, or else under /opt/rocm. */
struct umx_release umx_release_installed(void);

#endif
