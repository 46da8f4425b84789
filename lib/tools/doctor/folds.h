/* Joins again the lines that a terminal, `fold` or a mail program has broken. */
#ifndef UMX_DOCTOR_FOLDS_H
#define UMX_DOCTOR_FOLDS_H

#include "tools/doctor/lines.h"

/** Calls @p visit with each line that is not blank, after joining its parts. It fails in the same
 *  ways as umx_lines_visit(). */
umx_status umx_unfolded_visit(FILE *stream,
                              umx_status (*visit)(const struct umx_line *line, void *context),
                              void *context);

#endif
