/* Helpers for a command that runs as one rank of a job: the job's description, and a file for each
 * rank. */
#ifndef UMX_LAUNCH_RANK_H
#define UMX_LAUNCH_RANK_H

#include "base/error.h"
#include "base/text.h"

#include <jansson.h>

/** The survey's `job` object, or NULL outside a job. */
json_t *rank_json(void);

/** Prepares for writing to an -o pattern. If the name differs between ranks, each rank makes the
 *  missing folders, since no single rank could make them in time for all the others. If several
 *  ranks would write the same file, one of them prints a warning. */
umx_status rank_prepare_file(const char *pattern);

/** Returns the pattern with %r and %p filled in. A negative @p rank or @p pid is left unfilled. */
struct umx_text rank_name_file(const char *pattern, int rank, int pid);

umx_status rank_make_folders(const char *pattern);

#endif
