#include "tools/launch/supervise.h"

#include "base/util.h"
#include "tools/options/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static const int passed_on[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

static pid_t fork_or_exit(void)
{
    pid_t pid = fork();
    if (pid < 0)
        exit_with(EXIT_CANNOT_TELL, "cannot start a process: %s", strerror(errno));
    return pid;
}

/* The signals stay blocked in the recorder, since a batch system sends them to every process. */
static pid_t start_recorder(const struct supervision *supervision, int *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        exit_with(EXIT_CANNOT_TELL, "cannot make a socket: %s", strerror(errno));
    pid_t pid = fork_or_exit();
    close(ends[pid ? 1 : 0]);
    *socket = ends[0];
    if (pid)
        return pid;
    setsid();
    signal(SIGPIPE, SIG_IGN);
    int verdict;
    exit_if_failed(
        supervision->record((struct supervisor){ends[1]}, supervision->context, &verdict));
    exit(verdict);
}

void supervisor_start(struct supervisor supervisor, const char *text)
{
    send(supervisor.socket, text, strlen(text), MSG_NOSIGNAL);
}

bool supervisor_await(struct supervisor supervisor, int milliseconds, struct ending *ending)
{
    if (poll(&(struct pollfd){.fd = supervisor.socket, .events = POLLIN}, 1, milliseconds) <= 0)
        return false;
    if (recv(supervisor.socket, ending, sizeof *ending, 0) != sizeof *ending)
        *ending = (struct ending){.ran = true};
    return true;
}

/** The caller's signal settings, for the program. */
struct inherited {
    sigset_t mask;
    void (*on_child)(int);
};

/* The pipe tells whether exec succeeded, since exec closes it. A child that fails earlier prints
 * its own message. */
static struct ending start_program(const struct supervision *supervision, const char *text,
                                   const struct inherited *inherited)
{
    int stage[2];
    if (pipe2(stage, O_CLOEXEC) != 0)
        exit_with(EXIT_CANNOT_TELL, "cannot make a pipe: %s", strerror(errno));
    struct ending ending = {.known = true, .pid = fork_or_exit()};
    if (ending.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        exit_if_failed(supervision->prepare(text, supervision->context));
        signal(SIGCHLD, inherited->on_child);
        sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
        dprintf(stage[1], "+");
        execvp(supervision->command[0], supervision->command);
        int error = errno;
        dprintf(stage[1], "-");
        exit_with(EXIT_USAGE, "cannot run '%.200s': %s", supervision->command[0], strerror(error));
    }
    close(stage[1]);
    char mark;
    while (read(stage[0], &mark, 1) == 1)
        ending.ran = mark == '+';
    close(stage[0]);
    return ending;
}

struct child {
    pid_t pid;
    bool ended;
    int status;
};

/* umx also inherits the program's orphans. */
static void reap(struct child *program, struct child *recorder)
{
    int status;
    for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;)
        if (pid == program->pid || pid == recorder->pid)
            *(pid == program->pid ? program : recorder) = (struct child){0, true, status};
}

/* Passes signals on to the program, except those from the terminal, which the program also gets
 * directly. */
static void await_program(struct child *program, struct child *recorder, const sigset_t *signals)
{
    for (reap(program, recorder); !program->ended; reap(program, recorder)) {
        siginfo_t sent;
        if (sigwaitinfo(signals, &sent) > 0 && sent.si_signo != SIGCHLD &&
            (sent.si_code != SI_KERNEL || sent.si_signo == SIGALRM))
            kill(program->pid, sent.si_signo);
    }
}

/* Daemons and the recorder have their own process groups, so they do not count here. */
static bool has_children_in_group(void)
{
    pid_t pid;
    while ((pid = waitpid(0, NULL, WNOHANG)) > 0)
        continue;
    return pid == 0;
}

/* Helpers, such as a `tee`, end a moment after the program. */
static bool orphans_remain(void)
{
    enum { NAPS = 50, NAP_MS = 10 };
    for (int i = 0; i < NAPS && has_children_in_group(); i++)
        poll(NULL, 0, NAP_MS);
    return has_children_in_group();
}

static int await_recorder(struct child recorder)
{
    int status = recorder.status;
    if (!recorder.ended)
        waitpid(recorder.pid, &status, 0);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    fprintf(stderr, "umx: the trace is lost, since its recorder died: %s%s\n",
            strsignal(WTERMSIG(status)),
            WTERMSIG(status) == SIGXFSZ
                ? ". Raise `ulimit -f`, or use a shell or a job without that limit"
                : "");
    return EXIT_CANNOT_TELL;
}

/* Ends this process with a signal. It writes no core file, which would replace the program's. */
static _Noreturn void die_by(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    prctl(PR_SET_DUMPABLE, 0);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    raise(number);
    exit(128 + number);
}

void supervise(const struct supervision *supervision)
{
    struct inherited inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < UMX_COUNT(passed_on); i++)
        sigaddset(&signals, passed_on[i]);
    sigprocmask(SIG_BLOCK, &signals, &inherited.mask);

    int socket;
    char text[PATH_MAX] = "";
    /* If umx has inherited children from a shell, it cannot tell them from the program's
     * orphans. */
    bool sees_orphans = !has_children_in_group() && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    struct child recorder = {.pid = start_recorder(supervision, &socket)};
    if (recv(socket, text, sizeof text - 1, 0) <= 0)
        exit(await_recorder(recorder));
    struct ending ending = start_program(supervision, text, &inherited);
    struct child program = {.pid = ending.pid};
    await_program(&program, &recorder, &signals);
    ending.status = program.status;
    ending.left_running = sees_orphans && ending.status == 0 && orphans_remain();
    send(socket, &ending, sizeof ending, MSG_NOSIGNAL);
    int verdict = await_recorder(recorder);
    if (WIFSIGNALED(ending.status))
        die_by(WTERMSIG(ending.status));
    exit(WEXITSTATUS(ending.status) ? WEXITSTATUS(ending.status) : verdict);
}
