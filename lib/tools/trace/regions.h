/* The kernels of OpenMP's target regions, which are named by their file and line. */
#ifndef UMX_TRACE_REGIONS_H
#define UMX_TRACE_REGIONS_H

#include "base/text.h"
#include "tools/trace/model/model.h"

/** Gives a new reference to a kernel's name. It works for any kernel, and before sites are
 *  resolved. */
json_t *regions_early_name(struct name *symbol);

bool regions_is_kernel(const struct kernel *kernel);

/** Gives "solver.c:40", or "line 40 of relax" without debug information. Call sites_resolve()
 *  first. */
struct umx_text regions_place(const struct kernel *kernel);

/** Gives each such kernel of the process a name like "solver.c:40 in relax". */
void regions_name(const struct process *process);

#endif
