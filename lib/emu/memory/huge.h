/* Gives the host's huge pages to the parts of a buffer's storage that a GPU uses densely.
 *
 * Storage is a memfd, for which most hosts use only 4 KiB pages. Those are slow to fault in, to
 * reach and to free. From Linux 6.1 on, MADV_COLLAPSE replaces 512 of them by one huge page,
 * whatever the host's settings, and without a change to their data or to who shares them. That is
 * done once a GPU has used a sixteenth of the 512, so a large buffer that is hardly used stays
 * cheap.
 * Threads that walk through an array together may fill a few huge pages ahead of it.
 *
 * Thread-safe. */
#ifndef UMX_EMU_MEMORY_HUGE_H
#define UMX_EMU_MEMORY_HUGE_H

#include "emu/memory/job.h"

/** Notes that a GPU is about to use @p address of @p mapping.
 *  @return The addresses around it, within the mapping, whose use need not be noted any more. */
struct interval huge_note_use(const struct mapping *mapping, uint64_t address);

void huge_after_fork(void);

#endif
