/* Takes the faults that the guards cause, and steps single instructions past them. */
#ifndef UMX_CHECKER_FAULTS_H
#define UMX_CHECKER_FAULTS_H

#include <signal.h>

/** The handler of SIGSEGV and SIGTRAP. */
void faults_handle(int number, siginfo_t *info, void *context);

#endif
