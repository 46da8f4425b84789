/* Notices that a thread does nothing but poll or yield, on a core that the interpreter could use.
 * Each thread has its own struct. Times are the host's. */
#ifndef UMX_EMU_QUEUES_SPINS_H
#define UMX_EMU_QUEUES_SPINS_H

#include <stdint.h>

/** Zero while the thread is not spinning. */
struct spin {
    uint64_t began_ns, latest_ns;
};

/** Notes a poll or a yield at @p now_ns.
 *  @return How long the thread may sleep, which is a small part of the time that it has spun. It is
 *  0 after a short spin, and for a thread that does other work between its polls. */
uint64_t spin_note(struct spin *spin, uint64_t now_ns);

/** The thread has slept until @p now_ns, which does not end its spin. */
void spin_resume(struct spin *spin, uint64_t now_ns);

#endif
