/* Resolves call sites to files and lines, with addr2line. Only one thread may use these
 * functions. */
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

/** Gives the line of @p site in the innermost function that both sites are called from. A fix that
 *  adds a call between the two sites belongs in that function. */
const char *site_text_beside(const struct name *site, const struct name *other);

/** Whether a frame of the site is in a library whose file name starts with @p library. */
bool site_is_under(const struct name *site, const char *library);

/** Gives a hash of the lines in the site's stack. The copies of a call in an unrolled loop are
 *  different sites, but have the same hash. */
uint64_t site_identity(const struct name *site);

#endif
