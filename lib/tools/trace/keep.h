/* A trace that saw nothing must not destroy an earlier one, which may have taken a whole job to
 * make. The new trace still gets the file name. Otherwise a script would take the earlier findings
 * for those of this run. */
#ifndef UMX_TRACE_KEEP_H
#define UMX_TRACE_KEEP_H

#include <umx.h>

#include <jansson.h>

/** Call it before writing @p trace. If @p trace saw nothing and would replace a trace that saw
 *  something, this gives the old file a second name, and says so. */
umx_status keep_earlier_trace(const char *pattern, const json_t *trace);

#endif
