/* Waits for the emulator. Both functions release the lock and hold the guards while they wait. */
#ifndef UMX_CHECKER_SETTLE_H
#define UMX_CHECKER_SETTLE_H

/** Waits for all the work that can run without modelled time passing. */
void settle(void);

/** Lets modelled time pass, and waits for the rest of the work too. */
void settle_fully(void);

#endif
