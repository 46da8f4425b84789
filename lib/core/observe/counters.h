/* amdkfd's per-process counters in sysfs. */
#ifndef UMX_OBSERVE_COUNTERS_H
#define UMX_OBSERVE_COUNTERS_H

#include "core/observe/smi.h"

#include <umx.h>

/** Adds this process's counts on one GPU to @p sum. @return false if they cannot be read. */
bool umx_counters_add(umx_counters *sum, const char *root, uint32_t gpu_id);

/** Adds only the counter for one type of event.
 *  @return false if it cannot be read. */
bool umx_counter_add(uint64_t *sum, const char *root, uint32_t gpu_id, enum umx_event_type type);

#endif
