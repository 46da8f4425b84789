/* The driver's event stream. Each client has a socket, on which it sends its mask and reads lines.
 * Callers hold the memory lock. */
#ifndef UMX_EMU_MEMORY_SMI_H
#define UMX_EMU_MEMORY_SMI_H

#include "emu/memory/spans.h"

enum smi_trigger { SMI_PREFETCH, SMI_GPU_FAULT, SMI_CPU_FAULT, SMI_EVICTION };

int smi_open(void *request);

void smi_fault_start(uint64_t address, bool write);
void smi_fault_end(uint64_t address, bool migrated);

/** Sends both the start and the end of a migration. */
void smi_migration(struct interval at, bool to_device, const struct attributes *attributes,
                   enum smi_trigger trigger);

void smi_after_fork(void);

#endif
