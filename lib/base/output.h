/* Writes an output file under a temporary name, the "draft", and renames it at the end. So a file
 * is never left half written. */
#ifndef UMX_BASE_OUTPUT_H
#define UMX_BASE_OUTPUT_H

#include <umx.h>

#include <limits.h>

struct umx_output {
    FILE *stream;
    char path[PATH_MAX];
    char draft[PATH_MAX + 32]; /**< Empty when writing in place, as to a pipe. */
};

/** Expands @p pattern into a file name. %h becomes the host, %r the MPI or Slurm rank (0 outside a
 *  job), %p the process id and %% a percent sign. */
umx_status umx_output_name(const char *pattern, char path[PATH_MAX]);

/** Whether writing to @p path would replace an existing file that is not empty. */
bool umx_output_replaces(const char *path);

/** Opens a draft of the file that @p pattern names, or standard output for "-". An existing file is
 *  not changed until umx_output_commit(). */
umx_status umx_output_open(struct umx_output *output, const char *pattern);

/** Closes the draft and gives it the file's name. On failure the draft is removed. */
umx_status umx_output_commit(struct umx_output *output);

/** Closes and removes the draft. */
void umx_output_discard(struct umx_output *output);

#endif
