/* A survey on the screen: short tables and a few sentences. JSON has the rest. */
#ifndef UMX_RESULTS_SCREEN_H
#define UMX_RESULTS_SCREEN_H

#include "tools/results/view.h"

/** Adds `builds`, which compares the builds, and `conclusions` to a survey. */
void umx_survey_conclude(json_t *survey);

/** Whether a build that should load anywhere did not, or none of those chosen did. */
bool umx_survey_lacks_binary(const json_t *survey);

void umx_survey_print(const json_t *survey, FILE *stream);

/* Its tables. */
void umx_screen_placement(const struct umx_view *view);
void umx_screen_coherence(const struct umx_view *view);
void umx_screen_builds(const struct umx_view *view);
void umx_screen_migration(const struct umx_view *view);
void umx_screen_bandwidth(const struct umx_view *view);
void umx_screen_numa(const struct umx_view *view);
void umx_screen_atomics(const struct umx_view *view);

#endif
