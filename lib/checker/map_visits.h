/* Checks a kernel's use of a page against OpenMP's maps, and updates the page's mirrors (see
 * mirrors.h). */
#ifndef UMX_CHECKER_MAP_VISITS_H
#define UMX_CHECKER_MAP_VISITS_H

#include "checker/tally.h"
#include "checker/visits.h"

/** Call it for each new visit. Bytes that the GPU's copy has not received then count as unset for
 *  that visit. */
void map_visits_open(struct checker_visit *visit);

/** Call it when the kernel has run. It notes the values that the kernel has left in the page. */
void map_visits_ran(struct checker_visit *visit);

/** Reports the wrong maps that the visit shows. It removes the reads that it reports from the
 *  visit's unset reads.
 *  @param tally NULL if the kernel has failed. */
void map_visits_close(struct checker_visit *visit, struct tally *tally);

#endif
