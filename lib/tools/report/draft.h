/* The report's page while its sections are added. sections.c puts them in order. */
#ifndef UMX_REPORT_DRAFT_H
#define UMX_REPORT_DRAFT_H

#include "tools/render/page.h"
#include "tools/report/report.h"
#include "tools/results/survey.h"

/** A merged survey, as the sections see it. */
struct umx_shown {
    struct umx_survey survey;
    /** For each probe and mode, the fullest build's; and the lost updates of other builds. */
    struct umx_rows rows;
    const char *name, *basis;
    double gpus;  /**< How many were merged. */
    double group; /**< Machines of one group are each other's peers. */
    bool has_xnack;
};

struct umx_draft {
    const json_t *report;
    struct umx_page *page;
    struct umx_shown machines[UMX_REPORT_COLUMNS]; /**< Those with the most GPUs. */
    size_t count;
    bool whole; /**< False for the conclusions and the links alone, which a terminal shows. */
};

/** The size of one of the report's lists, such as "traces". */
size_t umx_report_count(const json_t *report, const char *key);

/** Says that a list was cut short, in a card or else on its own. */
void umx_draft_rest(struct umx_draft *draft, struct umx_card *card, size_t count, size_t shown,
                    const char *what);

/** A column under a machine's name. */
struct umx_column umx_column_of(const struct umx_shown *machine, const char *title, bool right);

/** Finds each machine's rate for rows like @p like, at the largest size that all of those with such
 *  a rate have. If they share none, each gets its largest. A machine with none gets umx_no_row().
 *  @return whether the sizes are alike. */
bool umx_rates_to_compare(const struct umx_shown *machines, size_t count,
                          const struct umx_row *like, const struct umx_row **rows);

/** A row's rate and size, such as "24.7 GB/s at 16 MiB"; "" if it has no rate. */
struct umx_text umx_rate_text(const struct umx_row *row);

void umx_draft_conclusions(struct umx_draft *draft);
void umx_draft_port(struct umx_draft *draft);
void umx_draft_trace_conclusions(struct umx_draft *draft);
void umx_draft_verdict(struct umx_draft *draft);
void umx_draft_machines(struct umx_draft *draft);
void umx_draft_peers(struct umx_draft *draft);
void umx_draft_allocators(struct umx_draft *draft);
void umx_draft_builds(struct umx_draft *draft);
void umx_draft_rates_table(struct umx_draft *draft);
void umx_draft_atomics_table(struct umx_draft *draft);
void umx_draft_break_even_table(struct umx_draft *draft);
void umx_draft_bandwidth(struct umx_draft *draft);
void umx_draft_latency(struct umx_draft *draft);
void umx_draft_atomics(struct umx_draft *draft);
void umx_draft_break_even(struct umx_draft *draft);
void umx_draft_links(struct umx_draft *draft);
/** Says on @p card which machines have links that there was nothing to compare with. */
void umx_draft_lone_links(const struct umx_draft *draft, struct umx_card *card);
void umx_draft_traces(struct umx_draft *draft);
void umx_draft_trace_gpus(struct umx_draft *draft);
void umx_draft_terms(struct umx_draft *draft);

#endif
