/* Runs a child process under a time limit. Whatever the child does, it cannot end the survey or
 * keep running after it. */
#ifndef UMX_LAUNCH_CHILD_H
#define UMX_LAUNCH_CHILD_H

#include "base/error.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

struct child {
    FILE *output;      /**< Its standard output, from the start. The caller closes it. */
    char errors[8192]; /**< The start of its standard error. */
    int status;        /**< As from waitpid(). */
    bool timed_out;

    pid_t pid;
    int errors_file;
    double deadline;
};

/** After this call, SIGINT, SIGTERM and SIGHUP end the running child, and not this process. */
void child_catch_signals(void);

/** The signal that has asked the survey to stop, or 0. */
int child_interruption(void);

/** Starts a command with this process's environment, no input and no core dump. */
umx_status child_start(const char *const *command, double seconds, struct child *child);

/** Waits until the child ends, its time is up, or the survey is interrupted. It then kills whatever
 *  is left of the child's process group. */
void child_finish(struct child *child);

/** Says in a few words how a child ended, and quotes the most useful line of its standard error. */
struct umx_text child_explain(const struct child *child, double seconds);

/** Returns the line of the child's standard error that best explains how it ended. */
const char *child_telling_line(const struct child *child);

#endif
