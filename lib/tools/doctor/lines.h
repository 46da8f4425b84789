/* A pasted log, as plain lines. */
#ifndef UMX_DOCTOR_LINES_H
#define UMX_DOCTOR_LINES_H

#include <umx.h>

struct umx_line {
    const char *text; /**< With no colour codes, control characters or runs of blanks. */
    long rank, pid;   /**< From its prefixes, or -1. They serve only to tell processes apart. */
    bool stamped;     /**< It has the runtime's prefix. */
};

/** Visits each line that is not blank, but not past its 10,000th repeat in a row. It stops at a
 *  visit that fails.
 *  @retval UMX_ERR_UNSUPPORTED  The stream is a program or is compressed.
 *  @retval UMX_ERR_OVERFLOW     It is longer than 1 GiB. */
umx_status umx_lines_visit(FILE *stream,
                           umx_status (*visit)(const struct umx_line *line, void *context),
                           void *context);

#endif
