/* Driver buffers: device memory and pinned host memory. Callers hold the memory lock.
 * Here and in the other modules, a request's handler returns 0 or an errno value. */
#ifndef UMX_EMU_DRIVER_BUFFERS_H
#define UMX_EMU_DRIVER_BUFFERS_H

#include "emu/driver/memory.h"

struct buffer {
    struct interval at; /**< For the GPU. Its start is also the buffer's handle. */
    unsigned char *host;
    uint64_t offset; /**< In its device file, unless it is the program's own memory. */
    uint32_t flags;
    bool mapped;
};

int buffers_allocate(void *request);
int buffers_free(void *request);
int buffers_map(void *request);
int buffers_unmap(void *request);

const struct buffer *buffers_find(uint64_t address);
bool buffers_overlap(struct interval at);

/** The latest of the last few freed buffers that held @p address, or NULL. */
const struct buffer *buffers_find_freed(uint64_t address);

/** @return false if the GPU does not map @p buffer. */
bool buffers_mapping(const struct buffer *buffer, struct mapping *mapping);

uint64_t buffers_device_bytes(void);

void buffers_after_fork(void);

#endif
