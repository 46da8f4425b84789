/* Driver buffers: device memory and pinned host memory. Callers hold the memory lock.
 * Here and in the other modules, a request's handler returns 0 or an errno value. */
#ifndef UMX_EMU_MEMORY_BUFFERS_H
#define UMX_EMU_MEMORY_BUFFERS_H

#include "emu/memory/memory.h"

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

/** Gives @p buffer memory in a device file, by its size and flags, and takes that back. */
int buffers_take_storage(struct buffer *buffer);
void buffers_return_storage(const struct buffer *buffer);

/** Shows an object's storage to the GPU, and hides the view at @p address or all of them again. */
int buffers_add_view(const struct buffer *view);
int buffers_remove_view(uint64_t address);
void buffers_remove_views_of(const struct buffer *storage);

const struct buffer *buffers_find(uint64_t address);
bool buffers_overlap(struct interval at);

/** The latest of the last few freed buffers that held @p address, or NULL. */
const struct buffer *buffers_find_freed(uint64_t address);

/** @return false if the GPU does not map @p buffer. */
bool buffers_mapping(const struct buffer *buffer, struct mapping *mapping);

uint64_t buffers_device_bytes(void);

void buffers_after_fork(void);

#endif
