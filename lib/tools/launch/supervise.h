/* Runs a program in such a way that its trace survives a crash or a kill.
 *
 * Three processes take part: umx, the program and the recorder. umx passes signals to the program,
 * and passes the program's exit status to its own caller. The recorder has its own session, so it
 * survives even if umx or umx's process group is killed. */
#ifndef UMX_LAUNCH_SUPERVISE_H
#define UMX_LAUNCH_SUPERVISE_H

#include <umx.h>

#include <stdbool.h>
#include <sys/types.h>

/** The recorder's connection to umx. */
struct supervisor {
    int socket;
};

/** How the program has ended. */
struct ending {
    bool ran;   /**< It could be started. */
    bool known; /**< If false, umx was killed and the program with it, so there is no status. */
    bool left_running; /**< A process that it started, and that is no daemon, has outlived it. */
    pid_t pid;
    int status; /**< As from waitpid(). */
};

struct supervision {
    char *const *command;
    /** Runs in the recorder. It sets @p verdict to the exit status to use if the program exits with
     *  0. */
    umx_status (*record)(struct supervisor supervisor, void *context, int *verdict);
    /** Runs in the program's process just before exec, with the text of supervisor_start(). */
    umx_status (*prepare)(const char *text, void *context);
    void *context;
};

/** Passes signals on to the program, and ends as the program did once the recorder has finished.
 *  It is the main function of all three processes, so a failure in any of them ends in an exit. */
_Noreturn void supervise(const struct supervision *supervision);

/** In the recorder: lets the program start. */
void supervisor_start(struct supervisor supervisor, const char *text);

/** In the recorder: waits at most @p milliseconds for the program to end.
 *  @return Whether the program has ended. */
bool supervisor_await(struct supervisor supervisor, int milliseconds, struct ending *ending);

#endif
