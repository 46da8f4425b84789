/* The list of probes. A program in probes/ becomes a part of the survey by its row in probes.c. */
#ifndef UMX_RESULTS_PROBES_H
#define UMX_RESULTS_PROBES_H

#include "core/platform/kinds.h"
#include "tools/render/page.h"
#include "tools/results/survey.h"

struct umx_probe {
    const char *name;
    umx_kind_set quick_kinds; /**< For the builds that only have to show that they agree. */
    bool device_only;         /**< It uses no kind but `device`. */
    bool by_node;             /**< --numa repeats it on each node. */
    bool by_pair; /**< It runs on every pair of the visible GPUs, and not on the one surveyed. */
    /** Adds its tables, or nothing if the survey has no rows for them. It can be NULL. */
    void (*add_tables)(struct umx_page *page, const struct umx_survey *survey);
};

/** In the order in which they run, up to one with no name. */
extern const struct umx_probe umx_probes[];

/** Their names, up to a NULL. */
const char *const *umx_probe_names(void);

/** Prints every probe's tables, and then the conclusions. The JSON has the rest. */
void umx_survey_print(const struct umx_survey *survey, FILE *stream);

#endif
