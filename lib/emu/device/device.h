/* The device files, and what the driver knows of the process as a whole.
 *
 * There is /dev/kfd, and a render file for each GPU. All are sparse memfds, so the runtime maps
 * them with plain mmap. Thread-safe. */
#ifndef UMX_EMU_DEVICE_DEVICE_H
#define UMX_EMU_DEVICE_DEVICE_H

#include "emu/device/machine.h"
#include "emu/host/vma.h"

#define DEVICE_RENDER_NAME VMA_DEVICE_PREFIX "render"
#define DEVICE_RENDER_BYTES (INT64_C(1) << 60)

/** The host's huge pages. */
#define DEVICE_HUGE_BYTES (UINT64_C(2) << 20)

enum device_file {
    DEVICE_KFD,
    DEVICE_FIRST_RENDER,
    DEVICE_FILES = DEVICE_FIRST_RENDER + MACHINE_MOST_GPUS,
};

/* Offsets in the KFD file. ROCm takes the low 32 bits of a doorbell's offset as its slot. */
#define DEVICE_DOORBELLS (UINT64_C(1) << 32)
#define DEVICE_MMIO (UINT64_C(2) << 32)
#define DEVICE_EVENT_PAGE (UINT64_C(3) << 32)

enum device_file device_render_file(const struct gpu *gpu);

/** The GPU whose render file is open as @p descriptor, or NULL. */
struct gpu *device_gpu_of(int descriptor);

/** A new descriptor of @p file, or -1 with errno. Of @p flags, only O_CLOEXEC counts. */
int device_open(enum device_file file, int flags);

bool device_is_open(void);

/** Whether @p descriptor is one of @p file. */
bool device_is(enum device_file file, int descriptor);

/** The emulator's own descriptor of @p file, or -1 if the runtime has not opened that. */
int device_descriptor(enum device_file file);

/** Each maps part of an open file for the emulator's own use; NULL on failure. A part that can hold
 * a huge page is mapped at the start of one. */
void *device_map(enum device_file file, uint64_t offset, uint64_t bytes);
void *device_map_file(int descriptor, uint64_t offset, uint64_t bytes);

/** Gives the memory behind part of a file back to the host. */
void device_discard(enum device_file file, uint64_t offset, uint64_t bytes);

/** Whether a runtime has started in this process. A program that has only opened the device to
 *  listen to its events has none. */
bool device_has_runtime(void);
void device_note_runtime(void);

bool device_xnack(void);
void device_set_xnack(bool enabled);

/** In the child of a fork, which shares no GPU state with its parent. */
void device_after_fork(void);

#endif
