/* The handlers of SIGSEGV and SIGTRAP, which stand in front of the program's own.
 *
 * The program keeps the dispositions and masks that it asks for, as far as it can tell: the checker
 * stands in for sigaction(), signal(), sigprocmask() and pthread_sigmask(). Neither signal is ever
 * really blocked, since a fault would then kill the process. */
#ifndef UMX_CHECKER_TRAPS_H
#define UMX_CHECKER_TRAPS_H

#include <signal.h>

typedef void trap_handler(int number, siginfo_t *info, void *context);

/** Names the handler of both signals. It is installed only with the first guard. */
void traps_choose(trap_handler *handler);

/** Installs it, unless that has been done. */
void traps_install(void);

/** From that handler, without the lock: does with the signal what the program has asked for. */
void traps_pass_on(int number, siginfo_t *info, void *context);

#endif
