/* Makes later scans cheaper, by giving Linux fewer page-table entries to walk. The program's data
 * stays as it is.
 *
 * - The runtime's compiler runs only once, so its pages are removed from the page table. They stay
 *   in the page cache, and come back if they are used.
 * - Large arrays of the program become huge pages. That copies them, so it is done only once scans
 *   have spent about as long on them as the copy takes.
 *
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_LIGHTEN_H
#define UMX_EMU_MEMORY_LIGHTEN_H

#include "emu/host/vma.h"

/** A scan has just walked @p vma, an entry of smaps. */
void lighten(const struct vma *vma);

void lighten_after_fork(void);

#endif
