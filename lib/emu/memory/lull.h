/* A lull is a run of barriers in which no page moves, and no job uses a page that has migrated. A
 * program that works on device memory for a while is in one.
 *
 * In a lull, prompt scans pause. A HIP event, a reading of the clock or of a counter, and the next
 * job that needs a scan still have one. So the accessed bits keep each touch until its time can be
 * seen. Callers hold the memory lock, unless a function says otherwise. */
#ifndef UMX_EMU_MEMORY_LULL_H
#define UMX_EMU_MEMORY_LULL_H

#include <stdbool.h>

/** There are no lulls until this is called. It promises that a barrier which belongs to an event is
 *  known as such. No lock. */
void lull_allow(void);

/** A queue has come to a barrier. */
void lull_note_barrier(void);

bool lull_is_on(void);

#endif
