/* One probe program in one mode, from start to rows. */
#ifndef UMX_SURVEY_RUN_H
#define UMX_SURVEY_RUN_H

#include "tools/launch/child.h"
#include "tools/launch/locate.h"
#include "tools/survey/survey.h"

struct run {
    const char *probe, *build;
    bool xnack; /**< The mode that is in effect. */
    bool emulated;
    bool quick;
    bool repeated; /**< It belongs to a round after the first. */
    umx_kind_set kinds;
    int numa_node;       /**< Or UMX_ANY_NODE. */
    bool by_pair;        /**< It uses every visible GPU. */
    const char *skipped; /**< Unless NULL, why it is not to be started. */
};

struct location run_program(const char *probe, const char *build);

/** Appends the row that says why a run was skipped. */
void run_skip(const struct run *run, json_t *survey);

/** Starts the run's program. */
umx_status run_start(const struct run *run, const struct survey_settings *settings,
                     struct child *child);

/** Waits for it, and appends its rows to the survey. A death or a hang becomes a row, and the
 *  program is started again for the kinds that it had not reached. */
umx_status run_finish(struct run run, const struct survey_settings *settings, struct child *child,
                      json_t *survey);

#endif
