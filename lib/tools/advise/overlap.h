/* Sites are priced alone, but a kernel uses several at once. It starts once, waits once for all its
 * faults, and reads over the link while it writes. An emulated trace has the time that the run
 * took, which shows how much of the sites' sum that hides. */
#ifndef UMX_ADVISE_OVERLAP_H
#define UMX_ADVISE_OVERLAP_H

#include "tools/advise/sites.h"

/** Decides again for the sites that overlap, each with its share of the run's time, and withdraws
 *  changes that would only uncover the time of the sites that stay. It does nothing if the trace
 * has no times, or if the advice is for another run than the one that was traced.
 *  @param trace  The only one that the judged @p sites come from. */
void umx_allow_for_overlap(struct umx_sites *sites, const json_t *trace);

#endif
