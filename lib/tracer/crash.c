#include "tracer/crash.h"

#include "tracer/hook.h"
#include "tracer/stack.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>

static struct sigaction before;

/* Low addresses are ignored, since HIP maps nothing there. So is a jump to a bad address, which
 * cannot be unwound. The site is left out on a signal stack, which may be too small for
 * unwinding. */
static void record(const void *address, const void *instruction)
{
    if ((uintptr_t)address <= UINT32_MAX || address == instruction || !hook_enter())
        return;
    int error = errno;
    struct record crash = {.type = RECORD_CRASH, .crash.address = (uintptr_t)address};
    if (!(before.sa_flags & SA_ONSTACK))
        crash.site = stack_note_fault(instruction, true);
    journal_write(&crash, NULL, 0);
    errno = error;
    hook_leave();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (!was_sent)
        record(info->si_addr, (void *)((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
    if (before.sa_handler == SIG_DFL) {
        /* A faulting instruction runs again and raises the signal again. A sent signal does not. */
        signal(number, SIG_DFL);
        if (was_sent)
            raise(number);
    } else if (before.sa_flags & SA_SIGINFO) {
        before.sa_sigaction(number, info, context);
    } else {
        before.sa_handler(number);
    }
}

static void install(void)
{
    if (sigaction(SIGSEGV, NULL, &before) != 0 || before.sa_handler == SIG_IGN)
        return;
    struct sigaction ours = before;
    ours.sa_sigaction = on_fault;
    ours.sa_flags |= SA_SIGINFO;
    sigaction(SIGSEGV, &ours, NULL);
}

void crash_watch(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install);
}
