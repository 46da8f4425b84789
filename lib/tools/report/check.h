/* The types of the values that a report reads. */
#ifndef UMX_REPORT_CHECK_H
#define UMX_REPORT_CHECK_H

#include "base/json.h"

/** Checks a survey, a trace or a list of allocations, and drops the nulls among the values that it
 *  checks. Only `results`, or `allocations` and a trace's `findings`, have to be there.
 *  @retval UMX_ERR_INVALID  The message names @p path and a place such as `results[12].bytes`. */
umx_status umx_check_document(json_t *document, const char *path);

#endif
