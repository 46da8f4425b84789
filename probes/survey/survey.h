/* The survey: every probe, in every build and mode, each run a child process. */
#ifndef UMX_SURVEY_SURVEY_H
#define UMX_SURVEY_SURVEY_H

#include "options/options.h"
#include "platform/kinds.h"
#include "survey/locate.h"

/** The names that the settings' sets count through; each list ends in NULL. */
extern const char *const survey_probes[], *const survey_builds[];

struct survey_settings {
    struct name_set probes, builds;
    umx_kind_set kinds; /**< Empty for the defaults. */
    const char *xnack;  /**< "off", "on" or "both". */
    int device;
    bool numa, faults, oversubscribe, emulate;
    struct emulation emulation;
    size_t bytes; /**< Or 0 for the probes' own. */
    int samples;  /**< Likewise. */
    double seconds;
};

/** Runs the survey and returns its document, also after an interruption. It exits if there is
 *  nothing that it could run on.
 *  @param notice  Where the first line goes, which says whether it emulates and why. */
json_t *survey_run(const struct survey_settings *settings, FILE *notice);

#endif
