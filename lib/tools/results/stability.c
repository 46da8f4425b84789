#include "tools/results/stability.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>

/* Sampling aims well inside the limit, which leaves room for the differences between rounds. */
static const double sampling_goal = 0.02;

/* The chance that the true median lies outside the range, on one side of it. */
static const double risk_on_each_side = 0.05;

double umx_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, umx_ascending);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* How many samples to leave out at each end. Each sample falls below the true median as a coin
 * falls heads, so the risk is the tail of a binomial distribution. */
static size_t outliers_among(size_t count)
{
    double chance = pow(0.5, (double)count), tail = chance;
    for (size_t left_out = 0;; left_out++) {
        chance *= (double)(count - left_out) / (double)(left_out + 1);
        tail += chance;
        if (tail > risk_on_each_side)
            return left_out;
    }
}

struct umx_number umx_median_uncertainty(double *seconds, size_t count)
{
    double median = count < UMX_FEWEST_SAMPLES ? 0 : umx_median(seconds, count);
    if (median <= 0)
        return (struct umx_number){0};
    size_t left_out = outliers_among(count);
    return umx_known((seconds[count - 1 - left_out] - seconds[left_out]) / median);
}

bool umx_wants_sample(struct umx_sampling rule, double *seconds, size_t count, double elapsed)
{
    if (count < rule.fewest)
        return true;
    if (count >= rule.most || elapsed >= rule.patience)
        return false;
    struct umx_number uncertainty = umx_median_uncertainty(seconds, count);
    return !uncertainty.known || uncertainty.value > sampling_goal;
}

void umx_row_set_uncertainty(struct umx_row *row, struct umx_number uncertainty)
{
    row->uncertainty = uncertainty;
    row->stable = UMX_UNSET;
    if (uncertainty.known)
        row->stable = umx_flag_of(uncertainty.value <= UMX_STABLE_PERCENT / 100.0);
}

struct umx_text umx_marked(const struct umx_row *row, struct umx_text figure)
{
    return row->stable == UMX_NO && figure.text[0] ? umx_text("~%s", figure.text) : figure;
}

struct umx_text umx_marked_rate(const struct umx_row *row)
{
    return umx_marked(row, umx_text_number(row->gb_per_s));
}

double umx_ratio_doubt(const struct umx_row *a, const struct umx_row *b)
{
    return (1 + umx_row_noise(a)) * (1 + umx_row_noise(b));
}

static double wins_if_copies_take(double factor, struct umx_row row)
{
    row.copy_seconds *= factor;
    row.local_seconds *= factor;
    row.in_place_seconds /= factor;
    return umx_copy_wins_from(&row);
}

struct umx_reads umx_copy_wins_between(const struct umx_row *row)
{
    double factor = 1 + umx_row_noise(row);
    return (struct umx_reads){wins_if_copies_take(1 / factor, *row),
                              wins_if_copies_take(factor, *row)};
}

bool umx_break_even_is_settled(const struct umx_row *row)
{
    struct umx_reads reads = umx_copy_wins_between(row);
    return reads.least == reads.most;
}
