/* A umx-survey document (docs/reference/json.md), as its tables and conclusions see it. */
#ifndef UMX_RESULTS_SURVEY_H
#define UMX_RESULTS_SURVEY_H

#include "tools/results/facts.h"
#include "tools/results/rows.h"

enum { UMX_SURVEY_VERSION = 1 };

/** A new document with no rows. It takes over @p machine. */
json_t *umx_survey_new(json_t *machine, int device);

/** If a run's rows have several of these, the last in this list is the run's outcome. */
enum umx_outcome { UMX_NOT_RUN, UMX_RUN_FAILED, UMX_RAN, UMX_NO_BINARY };
const char *umx_outcome_name(enum umx_outcome outcome);

/** How one build did in one XNACK mode. */
struct umx_build {
    const char *name, *basis;
    bool xnack;
    enum umx_outcome outcome, documented;
    const struct umx_row *triad; /**< On device memory. */
};

struct umx_survey {
    const json_t *document;
    struct umx_machine_facts machine;
    const char *basis;   /**< "measured" or "modelled". */
    bool has_xnack;      /**< The GPU has the mode at all. */
    bool has_one_memory; /**< It is an APU. */
    struct umx_rows all;
    struct umx_rows main; /**< Of the most fully surveyed build, with no NUMA binding. */
    struct umx_build *builds;
    size_t build_count;
};

/** The result borrows from @p document. It is for the `umx` command, in which no allocation fails.
 */
struct umx_survey umx_survey_read(const json_t *document);
void umx_survey_free(struct umx_survey *survey);

/** NULL if the survey has no rows of that build in that mode. */
const struct umx_build *umx_survey_build(const struct umx_survey *survey, const char *name,
                                         bool xnack);

/** A new array, for the document's `builds`. */
json_t *umx_survey_builds_json(const struct umx_survey *survey);

/** Whether a build that should load anywhere did not, or none of those chosen did. */
bool umx_survey_lacks_binary(const struct umx_survey *survey);

/** The builds, the most fully surveyed first, up to a NULL. */
extern const char *const umx_builds_by_coverage[];

/** "off" and "on". */
extern const char *const umx_mode_names[2];

#endif
