/* The table of driver buffers: device memory and pinned host memory. Callers hold the memory
 * lock. */
#ifndef UMX_EMU_MEMORY_BUFFERS_H
#define UMX_EMU_MEMORY_BUFFERS_H

#include "emu/memory/job.h"

struct buffer {
    struct interval at; /**< For the GPU. Its start is also the buffer's handle. */
    unsigned char *host;
    uint64_t offset; /**< In its device file, unless it is the program's own memory. */
    uint32_t flags;
    struct gpu *gpu; /**< The GPU that it was made for. VRAM is in this GPU's memory. */
    gpu_set mapped;
};

/** Pinned pages, doorbells and registers have no storage (kfd/storage.h). */
bool buffer_is_stored(const struct buffer *buffer);

void buffers_add(const struct buffer *buffer);

/** Removes a buffer that buffers_by_handle() has returned. */
void buffers_remove(const struct buffer *buffer);
struct buffer *buffers_by_handle(uint64_t handle);

/** A view shows an object's storage to the GPUs that map it. */
void buffers_add_view(const struct buffer *view);

/** If the same view already exists for other GPUs, adds the GPUs of @p view to it.
 *  @return whether it did. */
bool buffers_extend_view(const struct buffer *view);

/** These take views away from one GPU. The first gives ENOENT if that GPU has no view at @p
 *  address. */
int buffers_remove_view(uint64_t address, const struct gpu *gpu);
void buffers_remove_views_of(struct interval offsets, const struct gpu *gpu);

const struct buffer *buffers_find(uint64_t address);
bool buffers_overlap(struct interval at);

/** Whether any GPU maps a buffer or a view anywhere in @p at. */
bool buffers_are_mapped(struct interval at);

/** The latest of the last few freed buffers that held @p address, or NULL. */
const struct buffer *buffers_find_freed(uint64_t address);

/** @return false if @p gpu does not map @p buffer. */
bool buffers_mapping(const struct buffer *buffer, const struct gpu *gpu, struct mapping *mapping);

void buffers_after_fork(void);

#endif
