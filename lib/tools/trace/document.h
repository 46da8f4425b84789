/* A trace as the JSON document of docs/reference/trace.md, and as a summary for the screen. */
#ifndef UMX_TRACE_DOCUMENT_H
#define UMX_TRACE_DOCUMENT_H

#include "tools/trace/code.h"

#include <stdio.h>
#include <time.h>

/** The traced command as a whole. */
struct run {
    char *const *command; /**< The array ends with NULL. */
    time_t date;
    double seconds;
    bool ended;        /**< The program's end is known. If not, `umx` itself was killed. */
    int status;        /**< As from waitpid(). */
    bool left_running; /**< A process that it started has outlived it. */
    bool witnessed;
    unsigned checks; /**< As in journal/checker.h. */
    bool was_loaded; /**< The tracer was loaded into at least one process. */
    bool has_lines;  /**< What sites_resolve() returned. */
};

/** A document with no processes yet. */
json_t *document_start(const struct run *run);

/** Adds a process with its allocations, kernels and findings. Call sites_resolve() first. */
void document_add(json_t *document, const struct run *run, const struct process *process,
                  struct code *code);

/** Call it after the last process. */
void document_finish(json_t *document, const struct run *run, const struct model *model,
                     const struct code *code);

/** Prints the summary of a finished document. */
void document_print(const json_t *document, FILE *stream);

#endif
