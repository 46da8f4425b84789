/* The rounds of a survey. The first makes the rows. Later ones measure each timed figure again, in
 * a new process and some seconds later, which shows the drift that one burst of samples cannot. */
#ifndef UMX_SURVEY_ROUNDS_H
#define UMX_SURVEY_ROUNDS_H

#include "core/platform/kinds.h"

#include <jansson.h>

enum { DEFAULT_ROUNDS = 3, MOST_ROUNDS = 99 };

/** The kinds that are worth another round: those with a timed row and none that broke.
 *  @param first  Where the rows of the latest run start in @p results. */
umx_kind_set rounds_kinds_to_repeat(const json_t *results, size_t first);

/** Makes one row of all the rounds of each result.
 *
 * The row of the middle round takes the place of the first round's, with `rounds`, `uncertainty`
 * and `stable` set from all of them. A later row that broke is appended, and one with a wrong sum
 * replaces a right one, so that no later round hides a fault or has one hidden.
 *  @param later  The rows of all later rounds. */
void rounds_merge(json_t *results, const json_t *later);

#endif
