/* A pasted log, as plain lines. */
#ifndef UMX_DOCTOR_LINES_H
#define UMX_DOCTOR_LINES_H

#include <umx.h>

/** A longer line is read as several. */
enum { UMX_LINE_BYTES = 16 << 10 };

struct umx_line {
    const char *text; /**< With no colour codes, control characters or runs of blanks. */
    /** From the line's prefixes, or -1. They are only used to tell processes apart. */
    long rank, pid;
    int level;    /**< As umx_stamp_level() gives it. */
    bool stamped; /**< The line has the HIP runtime's log prefix, or at least its timestamp. */
};

/** Calls @p visit with each row of the stream, unchanged. If the same row comes more than 10,000
 *  times in succession, the further copies are skipped. It stops when @p visit fails.
 *  @retval UMX_ERR_UNSUPPORTED  The stream is a program, or is compressed.
 *  @retval UMX_ERR_OVERFLOW     The stream is longer than 1 GiB. */
umx_status umx_lines_visit(FILE *stream, umx_status (*visit)(const char *row, void *context),
                           void *context);

/** Cleans @p text in place, and reads its prefixes. */
struct umx_line umx_line_of(char *text);

/** The log level in the HIP runtime's prefix, such as ":3:hip_module.cpp", or -1 if there is none.
 */
int umx_stamp_level(const char *text);

#endif
