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

static int adopt_user_pages(struct buffer *buffer, uint64_t address)
{
    uint64_t bytes = interval_bytes(buffer->at);
    if (msync((void *)address, bytes, MS_ASYNC) != 0)
        return EFAULT;
    paging_pin((struct interval){address, address + bytes});
    buffer->host = (unsigned char *)address;
    return 0;
}

/** Doorbells and registers lie at fixed places in the KFD file. */
static int map_registers(struct buffer *buffer)
{
    buffer->offset = buffer->flags & KFD_BUFFER_DOORBELL ? DEVICE_DOORBELLS : DEVICE_MMIO;
    buffer->host = device_map(DEVICE_KFD, buffer->offset, interval_bytes(buffer->at));
    return buffer->host ? 0 : ENOMEM;
}

static int take_storage(struct buffer *buffer)
{
    struct storage *storage;
    int error = storage_make(buffer->gpu, interval_bytes(buffer->at), buffer->flags, &storage);
    if (!error)
        *buffer = storage_as_buffer(storage, 0, buffer->at);
    return error;
}

static int take_memory(struct buffer *buffer, uint64_t user_address)
{
    if (buffer->flags & KFD_BUFFER_USERPTR)
        return adopt_user_pages(buffer, user_address);
    return buffer->flags & KFD_BUFFER_STORED ? take_storage(buffer) : map_registers(buffer);
}

static int claim_addresses(struct interval at)
{
    if (at.end <= at.start || at.start % KFD_PAGE_BYTES)
        return EINVAL;
    if (buffers_overlap(at))
        return EADDRINUSE;
    /* ROCm has only just reserved these addresses, so any span there is of memory that is gone. */
    spans_drop(at);
    return 0;
}

struct storage *allocations_storage(const struct buffer *buffer)
{
    return buffer_is_stored(buffer) ? storage_at(buffer->offset) : NULL;
}

int allocations_make(void *request)
{
    struct kfd_alloc *alloc = request;
    uint64_t end = interval_block(alloc->address + alloc->bytes - 1, KFD_PAGE_BYTES).end;
    struct buffer buffer = {.at = {alloc->address, end},
                            .flags = alloc->flags,
                            .gpu = machine_gpu_with_id(alloc->gpu_id)};
    int error = buffer.gpu && alloc->bytes ? claim_addresses(buffer.at) : EINVAL;
    if (error || (error = take_memory(&buffer, alloc->mmap_offset)))
        return error;
    buffers_add(&buffer);
    witness_buffer(buffer.at);
    alloc->handle = buffer.at.start;
    alloc->mmap_offset = buffer.offset;
    return 0;
}

int allocations_add_import(const struct storage *storage, uint64_t address)
{
    struct interval at = {address, address + interval_bytes(storage->at)};
    struct buffer buffer = storage_as_buffer(storage, 0, at);
    int error = claim_addresses(at);
    if (error)
        return error;
    buffer.flags |= KFD_BUFFER_WRITABLE;
    buffers_add(&buffer);
    witness_buffer(at);
    return 0;
}

int allocations_free(void *request)
{
    const struct buffer *buffer = buffers_by_handle(*(uint64_t *)request);
    if (!buffer)
        return EINVAL;
    struct buffer freed = *buffer;
    buffers_remove(buffer);
    struct storage *storage = allocations_storage(&freed);
    if (storage)
        storage_release(storage);
    else if (!(freed.flags & KFD_BUFFER_USERPTR))
        libc_unmap(freed.host, interval_bytes(freed.at));
    return 0;
}

static int set_mapped(struct kfd_map *map, bool mapped)
{
    struct buffer *buffer = buffers_by_handle(map->handle);
    if (!buffer)
        return EINVAL;
    const uint32_t *ids = (const uint32_t *)map->gpu_ids;
    for (; map->done < map->gpu_count; map->done++) {
        const struct gpu *gpu = machine_gpu_with_id(ids[map->done]);
        if (!gpu)
            return EINVAL;
        buffer->mapped = mapped ? buffer->mapped | gpu->bit : buffer->mapped & ~gpu->bit;
    }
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
    if (buffers_extend_view(view))
        return 0;
    if (buffers_are_mapped(view->at))
        return EINVAL;
    spans_drop(view->at);
    buffers_add_view(view);
    witness_buffer(view->at);
    return 0;
}
