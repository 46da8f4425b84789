/* Call sites as files and lines, through addr2line. For one thread. */
#ifndef UMX_TRACE_SITES_H
#define UMX_TRACE_SITES_H

#include "tools/trace/model/model.h"

/** Resolves the sites of all allocations, calls and hazards.
 *  @return false if addr2line could not be run; sites then have only modules and offsets. */
bool sites_resolve(struct model *model);

/** A resolved site's JSON object, which the model owns, or NULL for no site. */
json_t *site_json(const struct name *site);

/** Such as "app.hip:11". */
const char *site_text(const struct name *site);

/** Equal for sites with the same lines in their stacks, as those of an unrolled loop have. */
uint64_t site_identity(const struct name *site);

#endif
