/* Whether a timed figure can be trusted, and how that is shown. docs/reference/survey.md gives the
 * rule.
 *
 * A probe takes samples of a figure one straight after another, which shows only quick noise. The
 * speed of a shared machine also drifts over seconds, so a survey measures each figure again in
 * later rounds. A figure's uncertainty is the width of a range, as a share of the figure. */
#ifndef UMX_RESULTS_STABILITY_H
#define UMX_RESULTS_STABILITY_H

#include "tools/results/rows.h"

/** A figure is stable if its uncertainty is at most this many percent. */
#define UMX_STABLE_PERCENT 5

/** Fewer samples than this say too little about their median to give it an uncertainty. */
enum { UMX_FEWEST_SAMPLES = 5 };

/** Sorts the values, of which there is at least one, and returns their median. */
double umx_median(double *values, size_t count);

/** The uncertainty of the median of some times, which it sorts. The range holds the true median at
 *  least 9 times in 10, however the times are distributed. Not known if there are too few times. */
struct umx_number umx_median_uncertainty(double *seconds, size_t count);

/** When a probe stops taking samples of a figure. */
struct umx_sampling {
    size_t fewest, most;
    double patience; /**< After this many seconds, only the fewest samples are still taken. */
};

/** Whether to take another sample after @p count of them, which took @p elapsed seconds. It may
 *  sort them. */
bool umx_wants_sample(struct umx_sampling rule, double *seconds, size_t count, double elapsed);

/** Sets a row's `uncertainty`, and from it `stable`. One that is not known sets neither. */
void umx_row_set_uncertainty(struct umx_row *row, struct umx_number uncertainty);

/** The text of a row's figure, with a ~ in front if the figure is unstable. "" stays "". */
struct umx_text umx_marked(const struct umx_row *row, struct umx_text figure);

/** The same for the row's `gb_per_s`, without the unit. */
struct umx_text umx_marked_rate(const struct umx_row *row);

/** How far a ratio between two rows' figures may be off: a factor of 1 or more, either way. */
double umx_ratio_doubt(const struct umx_row *a, const struct umx_row *b);

/** Numbers of GPU reads, in which 0 stands for never. */
struct umx_reads {
    double least, most;
};

/** What umx_copy_wins_from() gives at the two ends of a break-even row's noise. */
struct umx_reads umx_copy_wins_between(const struct umx_row *row);

/** Whether it gives the same at both. */
bool umx_break_even_is_settled(const struct umx_row *row);

#endif
