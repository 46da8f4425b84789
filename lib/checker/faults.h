/* Handles the faults that the guards cause. It lets an instruction through by opening the page and
 * single-stepping it. */
#ifndef UMX_CHECKER_FAULTS_H
#define UMX_CHECKER_FAULTS_H

#include <signal.h>

/** The handler of SIGSEGV and SIGTRAP. */
void faults_handle(int number, siginfo_t *info, void *context);

#endif
