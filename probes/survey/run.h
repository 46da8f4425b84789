/* One probe program in one mode, from start to rows. */
#ifndef UMX_SURVEY_RUN_H
#define UMX_SURVEY_RUN_H

#include "survey/survey.h"

struct run {
    const char *probe, *build;
    bool xnack; /**< The mode that is in effect. */
    bool emulated;
    bool quick;
    umx_kind_set kinds;
    int numa_node; /**< Or UMX_ANY_NODE. */
};

struct location run_program(const char *probe, const char *build);

/** Appends the run's rows to the survey. A death or a hang becomes a row, and the program is
 *  started again for the kinds that it had not reached. */
void run_probe(const struct run *run, const struct survey_settings *settings, json_t *survey);

#endif
