/* Listens to the driver's fault and migration events, and notices when the driver drops some.
 *
 * The driver keeps only about 20 events for a listener, so a thread reads them as they come. Each
 * event is passed to a callback, the "sink". The sink runs under this module's lock, either on that
 * thread or on a thread that calls umx_events_drain() or umx_events_verify(). It gets the events of
 * all GPUs in the order in which they happened. */
#ifndef UMX_OBSERVE_EVENTS_H
#define UMX_OBSERVE_EVENTS_H

#include "core/observe/smi.h"

#include <umx.h>

/** Starts listening to every AMD GPU. Call it once. Without a driver it does nothing. */
void umx_events_start(umx_event_sink *sink);

/** Listens to one open event descriptor. The GPU's counters are read from sysfs under @p root. The
 *  thread reads only the descriptors that umx_events_start() added. Any other is read only by
 *  umx_events_drain() and umx_events_verify(). */
void umx_events_add(int descriptor, const char *root, uint32_t gpu_id, umx_event_sink *sink);

/** Delivers the events that are waiting. */
void umx_events_drain(void);

/** Delivers the waiting events, and compares the pages in all events so far with the driver's
 *  counters. */
void umx_events_verify(void);

/** How many times verification has found events missing. */
uint32_t umx_events_drops(void);

/** Tells how complete the events have been since umx_events_drops() returned @p drops. */
umx_events umx_events_since(uint32_t drops);

/** A GPU that may hold some of the process's migrated pages. */
struct umx_occupied_gpu {
    uint32_t gpu_id;
    bool dropped; /**< Some of its events are missing. */
};

/** Lists the GPUs that may hold migrated pages. A GPU is left out if, at the latest verification,
 *  its counters showed as many pages moved out as moved in. A GPU is marked as `dropped` if it has
 *  lost events since umx_events_drops() returned @p drops.
 *  @param gpus  Has room for UMX_MAX_GPUS.
 *  @return How many GPUs were listed. */
size_t umx_events_occupied(uint32_t drops, struct umx_occupied_gpu *gpus);

/** For pthread_atfork. The child inherits no listener, and stops listening. */
void umx_events_before_fork(void);
void umx_events_after_fork(bool child);

#endif
