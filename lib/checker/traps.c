#include "checker/traps.h"

#include "checker/state.h"
#include "tracer/loader.h"

#include <errno.h>
#include <pthread.h>
#include <ucontext.h>

enum { FAULT, STEP, TRAPS };

static const int numbers[TRAPS] = {[FAULT] = SIGSEGV, [STEP] = SIGTRAP};
static trap_handler *own_handler;
static atomic_bool are_installed;
static struct sigaction wanted[TRAPS];
static THREAD_LOCAL bool seem_blocked[TRAPS];

typedef int set_action(int number, const struct sigaction *action, struct sigaction *old);
typedef int set_mask(int how, const sigset_t *set, sigset_t *old);
typedef sighandler_t set_handler(int number, sighandler_t handler);

static int real_sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    static any_function *_Atomic next;
    return ((set_action *)loader_next(&next, "sigaction"))(number, action, old);
}

static int real_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    static any_function *_Atomic next;
    return ((set_mask *)loader_next(&next, "pthread_sigmask"))(how, set, old);
}

static int trap_of(int number)
{
    return number == SIGSEGV ? FAULT : number == SIGTRAP ? STEP : TRAPS;
}

static sigset_t without_traps(sigset_t set)
{
    for (int trap = 0; trap < TRAPS; trap++)
        sigdelset(&set, numbers[trap]);
    return set;
}

static void install(int trap, struct sigaction *old)
{
    struct sigaction own = {.sa_sigaction = own_handler,
                            .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART |
                                        (wanted[trap].sa_flags & SA_ONSTACK)};
    sigfillset(&own.sa_mask);
    own.sa_mask = without_traps(own.sa_mask);
    real_sigaction(numbers[trap], &own, old);
}

void traps_choose(trap_handler *handler)
{
    own_handler = handler;
}

void traps_install(void)
{
    if (are_installed)
        return;
    for (int trap = 0; trap < TRAPS; trap++) {
        real_sigaction(numbers[trap], NULL, &wanted[trap]);
        install(trap, NULL);
    }
    are_installed = true;
}

/* A faulting instruction runs again, and so raises its signal again. Any other signal has to be
 * raised here. */
static void take_default(int number, const siginfo_t *info)
{
    real_sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (number != SIGSEGV || info->si_code <= 0)
        raise(number);
}

void traps_pass_on(int number, siginfo_t *info, void *context)
{
    int trap = trap_of(number);
    struct sigaction action = wanted[trap];
    bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        take_default(number, info);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        wanted[trap] = (struct sigaction){.sa_handler = SIG_DFL};
    sigset_t mask;
    sigorset(&mask, &((ucontext_t *)context)->uc_sigmask, &action.sa_mask);
    mask = without_traps(mask);
    real_sigmask(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static int set_trap_action(int trap, const struct sigaction *action, struct sigaction *old)
{
    if (!are_installed)
        return real_sigaction(numbers[trap], action, old);
    struct sigaction before = wanted[trap];
    if (action) {
        wanted[trap] = *action;
        install(trap, NULL);
    }
    if (old)
        *old = before;
    return 0;
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    struct sigaction given = action ? *action : (struct sigaction){0}, before;
    int trap = trap_of(number);
    if (trap == TRAPS) {
        given.sa_mask = without_traps(given.sa_mask);
        return real_sigaction(number, action ? &given : NULL, old);
    }
    bool locks = state.checks && !state_is_locked_here();
    if (locks)
        state_lock();
    int result = set_trap_action(trap, action ? &given : NULL, &before);
    if (locks)
        state_unlock();
    if (old && result == 0)
        *old = before;
    return result;
}

static sighandler_t set_with(any_function *next, int number, sighandler_t handler, unsigned flags)
{
    struct sigaction old;
    if (trap_of(number) == TRAPS || handler == SIG_ERR)
        return ((set_handler *)next)(number, handler);
    return sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = (int)flags},
                     &old)
               ? SIG_ERR
               : old.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    static any_function *_Atomic next;
    return set_with(loader_next(&next, "signal"), number, handler, SA_RESTART);
}

/* This is signal() in a program that is compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    static any_function *_Atomic next;
    return set_with(loader_next(&next, "__sysv_signal"), number, handler,
                    SA_RESETHAND | SA_NODEFER);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    sigset_t asked, given;
    if (set)
        given = without_traps(asked = *set);
    int error = real_sigmask(how, set ? &given : NULL, old);
    for (int trap = 0; !error && trap < TRAPS; trap++) {
        if (old && seem_blocked[trap])
            sigaddset(old, numbers[trap]);
        if (set && (how == SIG_SETMASK || sigismember(&asked, numbers[trap])))
            seem_blocked[trap] = how != SIG_UNBLOCK && sigismember(&asked, numbers[trap]);
    }
    return error;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    int error = pthread_sigmask(how, set, old);
    if (error)
        errno = error;
    return error ? -1 : 0;
}
