/* Finds out what the program has done to its spans without telling the emulator: which pages the
 * CPU has touched, and which mappings it has removed or protected. A touched span goes back to the
 * host, and a span without its mapping is dropped.
 *
 * A scan reads smaps (sweep.h), which always starts at address 0 and walks every page on its way.
 * So its cost grows with the memory below the last span that it needs. There are two ways to work:
 *
 * - Prompt: all spans are scanned before each kernel that uses one, and at each barrier. This is
 *   needed when something records the moment at which pages return, as a trace or a HIP event does.
 *   These scans pause while the program leaves its migrated pages alone (lull.h).
 * - On demand: a span is scanned only when its state decides something, and the scan stops at that
 *   span. The accessed bits keep a touch until then, so the same pages fault and migrate.
 *
 * Spans that stay on the host have no touches to find, so their mappings are checked without a
 * scan.
 *
 * A scan can add and remove spans. Callers hold the memory lock, unless a function says otherwise.
 */
#ifndef UMX_EMU_MEMORY_SCAN_H
#define UMX_EMU_MEMORY_SCAN_H

#include "emu/memory/job.h"

/** Scans are prompt until this is called. It has no effect after scan_stay_prompt(). No lock. */
void scan_allow_on_demand(void);

/** Makes scans prompt for the rest of the process's life. No lock.
 *  @return whether they were on demand until now, so that some touches may not be known yet. */
bool scan_stay_prompt(void);

/** No lock. */
bool scan_is_prompt(void);

/** Scans all spans. */
void scan_all(void);

/** Scans the spans that are on a GPU, and perhaps no others. */
void scan_resident(void);

/** Whether the spans of @p at are on the host and as they were last seen, and stay there unless
 *  they are prefetched. It finds that out without a scan. If it cannot, the answer is false. */
bool scan_is_needless(struct interval at);

/** Scans what has to be known before the spans of @p at are read, changed or moved. */
void scan_before_change(struct interval at);

/** Scans what has to be known before @p job uses @p address, unless it has done so already. */
void scan_before_use(struct job *job, uint64_t address);

/** Counts the CPU's last touches of @p at, which the program is about to unmap or replace. The
 *  program must no longer use these pages, since they may leave their address for a moment. */
void scan_before_unmap(struct interval at);

#endif
