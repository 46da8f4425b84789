/* Reads a trace, and advises for each of its call sites. One site's advice takes about 100 KiB, so
 * it is made when it is wanted and is not kept. */
#ifndef UMX_ADVISE_SITES_H
#define UMX_ADVISE_SITES_H

#include "base/json_write.h"
#include "tools/advise/site.h"

enum { UMX_MOST_SITES = 10000 };

/** It points into itself, so it must not be copied. */
struct umx_sites {
    json_t *document;              /**< A umx-advice document, whose `sites` is empty. */
    struct umx_json_series series; /**< Makes the entries of `sites`. */
    bool has_conflict;             /**< Among the entries made so far. */

    json_t *groups; /**< For each site, an array of its allocations. */
    umx_workload given;
    struct umx_node node;
    struct umx_traced traced;
};

/** Reads the trace at @p path. Call umx_sites_free() even if it fails.
 *  @param given   Its target, profile and XNACK mode, if it has them, replace the trace's.
 *  @param stated  umx_stated bits: the fields of @p given that hold for every site.
 *  @retval UMX_ERR_IO, UMX_ERR_INVALID, UMX_ERR_UNSUPPORTED  The message names file and place. */
umx_status umx_sites_read(struct umx_sites *sites, const char *path, umx_workload given,
                          unsigned stated);

/** A new entry of `sites`. @p index is below @c series.count. */
json_t *umx_sites_advise(struct umx_sites *sites, size_t index);

void umx_sites_free(struct umx_sites *sites);

#endif
