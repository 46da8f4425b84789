/* Waiting for the emulator. Both functions give up the lock meanwhile, and hold the guards. */
#ifndef UMX_CHECKER_SETTLE_H
#define UMX_CHECKER_SETTLE_H

/** Returns once the work has run that can without modelled time passing. */
void settle(void);

/** Lets that time pass too. */
void settle_fully(void);

#endif
