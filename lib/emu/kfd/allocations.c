#include "emu/kfd/allocations.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/host/libc.h"
#include "emu/memory/lock.h"
#include "emu/memory/paging.h"
#include "emu/memory/spans.h"
#include "emu/memory/witness.h"

#include <errno.h>
#include <sys/mman.h>

enum { IN_RENDER_FILE = KFD_BUFFER_VRAM | KFD_BUFFER_GTT };

static uint64_t file_bytes; /* Offsets in the render file are never reused. */

static int adopt_user_pages(struct buffer *buffer, uint64_t address)
{
    uint64_t bytes = interval_bytes(buffer->at);
    if (msync((void *)address, bytes, MS_ASYNC) != 0)
        return EFAULT;
    paging_pin((struct interval){address, address + bytes});
    buffer->host = (unsigned char *)address;
    return 0;
}

int allocations_take_storage(struct buffer *buffer)
{
    uint64_t bytes = interval_bytes(buffer->at);
    enum device_file file = buffer->flags & IN_RENDER_FILE ? DEVICE_RENDER : DEVICE_KFD;
    if (buffer->flags & KFD_BUFFER_VRAM && !paging_reserve(bytes))
        return ENOMEM;

    if (file == DEVICE_RENDER)
        buffer->offset = KFD_PAGE_BYTES + file_bytes;
    else
        buffer->offset = buffer->flags & KFD_BUFFER_DOORBELL ? DEVICE_DOORBELLS : DEVICE_MMIO;
    buffer->host = device_map(file, buffer->offset, bytes);
    if (!buffer->host)
        return ENOMEM;

    file_bytes += bytes;
    if (buffer->flags & KFD_BUFFER_VRAM)
        buffers_count_device_bytes((int64_t)bytes);
    return 0;
}

void allocations_return_storage(const struct buffer *buffer)
{
    uint64_t bytes = interval_bytes(buffer->at);
    libc_unmap(buffer->host, bytes);
    if (buffer->flags & IN_RENDER_FILE)
        device_discard(buffer->offset, bytes);
    if (buffer->flags & KFD_BUFFER_VRAM)
        buffers_count_device_bytes(-(int64_t)bytes);
}

int allocations_make(void *request)
{
    struct kfd_alloc *alloc = request;
    uint64_t end = interval_block(alloc->address + alloc->bytes - 1, KFD_PAGE_BYTES).end;
    struct buffer buffer = {.at = {alloc->address, end}, .flags = alloc->flags};
    if (!alloc->bytes || end <= alloc->address || alloc->address % KFD_PAGE_BYTES)
        return EINVAL;
    if (buffers_overlap(buffer.at))
        return EADDRINUSE;

    /* The thunk has only just reserved these addresses, so any SVM state there is stale. */
    spans_drop(buffer.at);
    bool user_pages = alloc->flags & KFD_BUFFER_USERPTR;
    int error = user_pages ? adopt_user_pages(&buffer, alloc->mmap_offset)
                           : allocations_take_storage(&buffer);
    if (error)
        return error;
    buffers_add(&buffer);
    witness_buffer(buffer.at);
    alloc->handle = buffer.at.start;
    alloc->mmap_offset = buffer.offset;
    return 0;
}

int allocations_free(void *request)
{
    const struct buffer *buffer = buffers_by_handle(*(uint64_t *)request);
    if (!buffer)
        return EINVAL;
    struct buffer freed = *buffer;
    buffers_remove(buffer);
    if (!(freed.flags & KFD_BUFFER_USERPTR))
        allocations_return_storage(&freed);
    return 0;
}

static int set_mapped(struct kfd_map *map, bool mapped)
{
    struct buffer *buffer = buffers_by_handle(map->handle);
    if (!buffer)
        return EINVAL;
    buffer->mapped = mapped;
    map->done = map->gpu_count;
    return 0;
}

int allocations_map(void *request)
{
    return set_mapped(request, true);
}

int allocations_unmap(void *request)
{
    memory_invalidate();
    return set_mapped(request, false);
}

int allocations_add_view(const struct buffer *view)
{
    if (buffers_are_mapped(view->at))
        return EINVAL;
    spans_drop(view->at);
    buffers_add_view(view);
    witness_buffer(view->at);
    return 0;
}

void allocations_after_fork(void)
{
    file_bytes = 0;
}
