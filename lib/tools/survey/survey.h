/* The survey: every probe, in every build and mode, each run a child process. */
#ifndef UMX_SURVEY_SURVEY_H
#define UMX_SURVEY_SURVEY_H

#include "core/platform/kinds.h"
#include "tools/launch/emulation.h"
#include "tools/options/options.h"

/** The names that the settings' sets count through; each list ends in NULL. */
extern const char *const survey_builds[];
enum { SURVEY_CUDA_BUILD = 4 };

/** A set's choice when its option is not given. */
#define SURVEY_ALL_NAMES (~0u)

enum { SURVEY_DEVICE_OF_RANK = -1 };

struct survey_settings {
    struct name_set probes, builds;
    umx_kind_set kinds; /**< Empty for the defaults. */
    const char *xnack;  /**< "off", "on" or "both". */
    int device;         /**< Or SURVEY_DEVICE_OF_RANK. */
    bool bind, numa, faults, oversubscribe, emulate, quiet;
    struct emulation emulation;
    size_t bytes; /**< Or 0 for the probes' own. */
    int samples;  /**< Likewise. */
    int rounds;   /**< Or 0 for the default: several on a GPU, and one on the emulator. */
    double seconds;
};

/** Runs the survey and gives its document, also after an interruption of the probes. It fails if
 * there is nothing that it could run on.
 *  @param notice  Where the first line goes, which says whether it emulates and why; or NULL. */
umx_status survey_run(struct survey_settings settings, FILE *notice, json_t **survey);

#endif
