/* Each probe's tables, as probes.h describes them. */
#ifndef UMX_RESULTS_TABLES_H
#define UMX_RESULTS_TABLES_H

#include "tools/render/page.h"
#include "tools/results/survey.h"

/** Also which builds load. */
void umx_placement_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_coherence_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_migration_tables(struct umx_page *page, const struct umx_survey *survey);

/** Also the rates by NUMA node. */
void umx_zero_copy_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_latency_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_atomics_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_allocation_tables(struct umx_page *page, const struct umx_survey *survey);
void umx_peer_tables(struct umx_page *page, const struct umx_survey *survey);

#endif
