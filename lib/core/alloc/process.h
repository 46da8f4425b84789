/* The allocator's life in a process: its settings, its listener, fork and exit. */
#ifndef UMX_ALLOC_PROCESS_H
#define UMX_ALLOC_PROCESS_H

#include <umx.h>

/** Readies the allocator at the first call, and checks @p kind against UMX_KINDS. */
umx_status umx_process_admit(umx_kind kind);

/** Readies the allocator and starts the runtime. From here on, driver events reach the records. */
const struct umx_runtime *umx_process_runtime(void);

#endif
