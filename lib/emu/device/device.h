/* The two device files, and what the driver knows of the process as a whole.
 *
 * Both files are sparse memfds, so the runtime maps them with plain mmap. Thread-safe. */
#ifndef UMX_EMU_DEVICE_DEVICE_H
#define UMX_EMU_DEVICE_DEVICE_H

#include <stdbool.h>
#include <stdint.h>

enum device_file { DEVICE_KFD, DEVICE_RENDER, DEVICE_FILES };

/* Offsets in the KFD file. The thunk takes the low 32 bits of a doorbell's as its slot. */
#define DEVICE_DOORBELLS (UINT64_C(1) << 32)
#define DEVICE_MMIO (UINT64_C(2) << 32)
#define DEVICE_EVENT_PAGE (UINT64_C(3) << 32)

/** A new descriptor of @p file, or -1 with errno. Of @p flags, only O_CLOEXEC counts. */
int device_open(enum device_file file, int flags);

bool device_is_open(void);

/** Whether @p descriptor is one of @p file. */
bool device_is(enum device_file file, int descriptor);

/** Maps part of an open file for the emulator's own use; NULL on failure. */
void *device_map(enum device_file file, uint64_t offset, uint64_t bytes);

/** Gives the memory behind part of the render file back to the host. */
void device_discard(uint64_t offset, uint64_t bytes);

bool device_xnack(void);
void device_set_xnack(bool enabled);

/** In the child of a fork, which shares no GPU state with its parent. */
void device_after_fork(void);

#endif
