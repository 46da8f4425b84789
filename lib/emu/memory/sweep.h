/* One scan: reads smaps from address 0 on, and brings the spans up to date. scan.h says when.
 *
 * Each entry of smaps takes time, and a resident span has one of its own. So spans that several
 * scans have found untouched are joined into one mapping (spans.h). If that shows a touch, they are
 * separated again, and a second reading tells which of them it was.
 *
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_SWEEP_H
#define UMX_EMU_MEMORY_SWEEP_H

#include "emu/host/intervals.h"

/** Scans the mappings that start below @p limit, and perhaps more. */
void sweep_up_to(uint64_t limit);

/** The CPU has touched the spans of @p at. Those that are idle on a GPU return to the host. */
void sweep_bring_back(struct interval at);

/** How much memory in use the latest scan has passed. */
uint64_t sweep_latest_bytes(void);

#endif
