/* Keeps a verdict from resting on a profile's unstable figures. Each decision is made again at
 * every extreme of the noise (noise.h). It becomes unsure if some advise a change and others do
 * not. */
#ifndef UMX_ADVISE_DESPITE_NOISE_H
#define UMX_ADVISE_DESPITE_NOISE_H

#include "tools/advise/decide.h"
#include "tools/advise/omp_decide.h"

/** With no unstable figure, these are umx_decide() and umx_omp_decide(). */
struct umx_decision umx_decide_despite_noise(const struct umx_case *site);
void umx_omp_decide_despite_noise(const struct umx_omp_job *job, struct umx_omp_decision *decision);

#endif
