/* Puts the checker's handler of SIGSEGV and SIGTRAP in front of the program's own handlers.
 *
 * The checker wraps sigaction(), signal(), sigprocmask() and pthread_sigmask(). So the program
 * still sees the dispositions and masks that it has set. Neither signal is ever really blocked,
 * because a fault on a guard would then kill the process. */
#ifndef UMX_CHECKER_TRAPS_H
#define UMX_CHECKER_TRAPS_H

#include <signal.h>

typedef void trap_handler(int number, siginfo_t *info, void *context);

/** Sets the checker's handler for both signals. It is not installed until a guard needs it. */
void traps_choose(trap_handler *handler);

/** Installs that handler, unless it is installed already. */
void traps_install(void);

/** Does with a signal what the program has asked for. Call it from the checker's handler, without
 *  the lock. */
void traps_pass_on(int number, siginfo_t *info, void *context);

#endif
