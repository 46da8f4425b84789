/* One call site of a trace, and its entry in `sites` (docs/reference/advise.md). */
#ifndef UMX_ADVISE_SITE_H
#define UMX_ADVISE_SITE_H

#include "tools/advise/decide.h"

struct umx_call_site {
    json_t *first;                  /**< Its first entry in a trace, which it owns. */
    json_t *site, *call, *variable; /**< Borrowed from that, or NULL. */
    struct umx_seen seen;
    double last_death; /**< Of its blocks in the latest process; infinite if one outlives it. */

    /* Set when it is judged. It owns the JSON values, which can be NULL. */
    json_t *name; /**< The pattern that `umx try --site` picks it by. */
    json_t *pool;
    double bytes; /**< Of its workload. */
    struct umx_decision decision;
};

void umx_site_judge(struct umx_call_site *site, const struct umx_given *given,
                    const struct umx_node *node);

/** Makes its decision anew. */
void umx_site_decide(struct umx_call_site *site, const struct umx_given *given,
                     const struct umx_node *node, struct umx_overlap hidden);

/** A new entry of `sites`, for a site that has been judged. */
json_t *umx_site_advice(const struct umx_call_site *site, const struct umx_given *given,
                        const struct umx_node *node);

/** What to call it on the screen. */
const char *umx_site_label(const struct umx_call_site *site);

/** The seconds that its advice and a pool save between them, or for an unsure one may save. */
double umx_site_saves(const struct umx_call_site *site);

void umx_site_free(struct umx_call_site *site);

#endif
