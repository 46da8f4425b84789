#ifndef UMX_EMU_HOOKS_HIP_EVENTS_H
#define UMX_EMU_HOOKS_HIP_EVENTS_H

#include <stdbool.h>

/** Whether the program is linked with HIP, so that the hooks see it create events. Call it before
 *  main(). */
bool hip_events_are_seen(void);

#endif
