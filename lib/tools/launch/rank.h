/* A command as one rank of a job: its record of that, and a file of its own. */
#ifndef UMX_LAUNCH_RANK_H
#define UMX_LAUNCH_RANK_H

#include <jansson.h>

/** The survey's `job` object, or NULL outside a job. */
json_t *rank_json(void);

/** Readies the file of an -o pattern, and returns the pattern to write to. If the name differs
 *  between ranks its folders are made, since no one rank could do that for the others in time.
 *  If it does not, and there are several ranks, one of them gives a warning. */
const char *rank_prepare_file(const char *pattern);

/** The pattern with %r and %p filled in, each unless it is negative. The next call replaces it. */
const char *rank_name_file(const char *pattern, int rank, int pid);

void rank_make_folders(const char *pattern);

#endif
