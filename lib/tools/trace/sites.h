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

/** The same for the line of @p site in the innermost function that @p other is called from too.
 *  That is where a call between the two belongs. */
const char *site_text_beside(const struct name *site, const struct name *other);

/** Whether a frame of the site is in a library whose file name starts with @p library. */
bool site_is_under(const struct name *site, const char *library);

/** Equal for sites with the same lines in their stacks, as those of an unrolled loop have. */
uint64_t site_identity(const struct name *site);

#endif
