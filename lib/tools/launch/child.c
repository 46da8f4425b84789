/* The child's output goes to files in memory, so there is no pipe that could fill up. Signals are
 * taken with sigtimedwait, so there is no signal handler. */
#include "tools/launch/child.h"

#include "base/error.h"
#include "base/util.h"
#include "tools/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A process that is stuck inside a hung GPU driver cannot be killed. umx stops waiting for it after
 * this time. */
#define SECONDS_TO_DIE 20.0

static sigset_t awaited, original;
static int interruption;

void child_catch_signals(void)
{
    struct sigaction hangup;
    if (sigismember(&awaited, SIGCHLD))
        return;
    sigaction(SIGHUP, NULL, &hangup);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGINT);
    sigaddset(&awaited, SIGTERM);
    if (hangup.sa_handler != SIG_IGN) /* Under nohup, SIGHUP stays ignored. */
        sigaddset(&awaited, SIGHUP);
    sigprocmask(SIG_BLOCK, &awaited, &original);
}

static void await_signal(double seconds)
{
    time_t whole = (time_t)seconds;
    struct timespec limit = {whole, (long)((seconds - (double)whole) * 1e9)};
    int number = sigtimedwait(&awaited, NULL, &limit);
    if (number > 0 && number != SIGCHLD)
        interruption = number;
}

int child_interruption(void)
{
    await_signal(0);
    return interruption;
}

/* It leaves the child unreaped, so that its process group's number cannot be reused yet. */
static bool await_exit(pid_t pid, double seconds, bool interruptible)
{
    double deadline = umx_seconds() + seconds;
    for (;;) {
        siginfo_t ended = {0};
        if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid)
            return true;
        double left = deadline - umx_seconds();
        if (left <= 0 || (interruptible && interruption))
            return false;
        await_signal(left);
    }
}

static _Noreturn void become(const char *const *command, int output, int errors, pid_t parent)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(EXIT_CANNOT_TELL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    sigprocmask(SIG_SETMASK, &original, NULL);
    dup2(output, STDOUT_FILENO);
    dup2(errors, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    execvp(command[0], (char *const *)command);
    dprintf(STDERR_FILENO, "cannot run %s: %s\n", command[0], strerror(errno));
    _exit(127);
}

umx_status child_start(const char *const *command, double seconds, struct child *child)
{
    int output = memfd_create("output", MFD_CLOEXEC), errors = memfd_create("errors", MFD_CLOEXEC);
    *child = (struct child){.output = output < 0 ? NULL : fdopen(output, "r"),
                            .errors_file = errors,
                            .deadline = umx_seconds() + seconds};
    pid_t parent = getpid(), pid = child->output && errors >= 0 ? fork() : -1;
    if (pid < 0)
        return umx_fail(UMX_ERR_RUNTIME, "cannot start %s: %s", command[0], strerror(errno));
    if (pid == 0)
        become(command, output, errors, parent);

    setpgid(pid, pid);
    child->pid = pid;
    return UMX_OK;
}

void child_finish(struct child *child)
{
    pid_t pid = child->pid;
    child->timed_out = !await_exit(pid, child->deadline - umx_seconds(), true) && !interruption;
    kill(-pid, SIGKILL);
    await_exit(pid, SECONDS_TO_DIE, false);
    waitpid(pid, &child->status, WNOHANG);

    rewind(child->output);
    if (pread(child->errors_file, child->errors, sizeof child->errors - 1, 0) < 0)
        child->errors[0] = '\0';
    close(child->errors_file);
}

/* A runtime often prints more lines after the important one. So a known message is preferred to the
 * last line. */
const char *child_telling_line(const struct child *child)
{
    const char *errors = child->errors;
    static const char *const known[] = {"Memory access fault", "hipErrorNoBinaryForGpu", "umx-emu"};
    for (size_t i = 0; i < UMX_COUNT(known); i++)
        if (strstr(errors, known[i]))
            return strstr(errors, known[i]);
    const char *last = errors;
    for (const char *c = errors; *c; c++)
        if (c[0] == '\n' && c[1] && c[1] != '\n')
            last = c + 1;
    return last;
}

struct umx_text child_explain(const struct child *child, double seconds)
{
    struct umx_text text = umx_text("exit status %d", WEXITSTATUS(child->status));
    if (child->timed_out)
        text = umx_text("stopped after the time limit of %g s", seconds);
    else if (WIFSIGNALED(child->status))
        text = umx_text("%s", strsignal(WTERMSIG(child->status)));
    const char *line = child_telling_line(child);
    int length = (int)strcspn(line, "\"\n");
    if (length > 0)
        umx_text_add(&text, ": %.*s", length, line);
    return text;
}
