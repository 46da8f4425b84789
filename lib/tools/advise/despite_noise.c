#include "tools/advise/despite_noise.h"

#include "tools/advise/noise.h"

#include <math.h>
#include <stdlib.h>

static bool is_choice(enum umx_ruling verdict)
{
    return verdict == UMX_RULING_CHANGE || verdict == UMX_RULING_KEEP;
}

static void widen(struct umx_span *span, struct umx_span other)
{
    *span = (struct umx_span){fmin(span->least, other.least), fmax(span->most, other.most)};
}

/* The answer is that of a case in which a change is advised, since it names what to try. */
struct umx_decision umx_decide_despite_noise(const struct umx_case *site)
{
    struct umx_decision usual = umx_decide(site), change = usual;
    struct umx_span now = usual.now_span, saved = usual.saved_span;
    struct umx_case moved = *site;
    bool differs = false;
    for (unsigned extreme = 0; is_choice(usual.verdict) && extreme < umx_extremes_of(&site->node);
         extreme++) {
        umx_set_extreme(&moved.node, &site->node, extreme);
        struct umx_decision other = umx_decide(&moved);
        differs |= (other.verdict == UMX_RULING_CHANGE) != (usual.verdict == UMX_RULING_CHANGE);
        widen(&now, other.now_span);
        widen(&saved, other.saved_span);
        if (change.verdict != UMX_RULING_CHANGE)
            change = other;
    }
    if (!differs)
        return usual;
    change.verdict = UMX_RULING_UNSURE;
    change.doubts |= UMX_DOUBT_NOISE;
    change.now_seconds = usual.now_seconds;
    change.now_span = now;
    change.saved_span = saved;
    return change;
}

void umx_omp_decide_despite_noise(const struct umx_omp_job *job, struct umx_omp_decision *decision)
{
    umx_omp_decide(job, decision);
    struct umx_omp_job moved = *job;
    struct umx_omp_decision *other = malloc(sizeof *other);
    for (unsigned extreme = 0;
         is_choice(decision->verdict) && extreme < umx_extremes_of(&job->target); extreme++) {
        umx_set_extreme(&moved.target, &job->target, extreme);
        umx_omp_decide(&moved, other);
        if ((other->verdict == UMX_RULING_CHANGE) == (decision->verdict == UMX_RULING_CHANGE))
            continue;
        decision->rival = other->verdict == UMX_RULING_CHANGE ? other->best : decision->best;
        decision->best = decision->now;
        decision->verdict = UMX_RULING_UNSURE;
    }
    free(other);
}
