#include "emu/memory/buffers.h"

#include "emu/device/device.h"
#include "emu/device/kfd.h"
#include "emu/host/libc.h"
#include "emu/memory/paging.h"
#include "emu/memory/spans.h"
#include "emu/memory/witness.h"

#include <errno.h>
#include <sys/mman.h>

enum { FREED_KEPT = 64, IN_RENDER_FILE = KFD_BUFFER_VRAM | KFD_BUFFER_GTT };

static struct buffers {
    struct intervals live;
    /** Of objects' storage. One may lie over a buffer that the GPU does not map, which is how
     *  ROCm 6.3 reserves addresses. */
    struct intervals views;
    uint64_t device_bytes;
    uint64_t file_bytes; /**< Offsets in the render file are never reused. */
    struct buffer freed[FREED_KEPT];
    size_t freed_count;
} buffers = {.live.record_bytes = sizeof(struct buffer),
             .views.record_bytes = sizeof(struct buffer)};

static int adopt_user_pages(struct buffer *buffer, uint64_t address)
{
    uint64_t bytes = interval_bytes(buffer->at);
    if (msync((void *)address, bytes, MS_ASYNC) != 0)
        return EFAULT;
    paging_pin((struct interval){address, address + bytes});
    buffer->host = (unsigned char *)address;
    return 0;
}

int buffers_take_storage(struct buffer *buffer)
{
    uint64_t bytes = interval_bytes(buffer->at);
    enum device_file file = buffer->flags & IN_RENDER_FILE ? DEVICE_RENDER : DEVICE_KFD;
    if (buffer->flags & KFD_BUFFER_VRAM && !paging_reserve(bytes))
        return ENOMEM;

    if (file == DEVICE_RENDER)
        buffer->offset = KFD_PAGE_BYTES + buffers.file_bytes;
    else
        buffer->offset = buffer->flags & KFD_BUFFER_DOORBELL ? DEVICE_DOORBELLS : DEVICE_MMIO;
    buffer->host = device_map(file, buffer->offset, bytes);
    if (!buffer->host)
        return ENOMEM;

    buffers.file_bytes += bytes;
    if (buffer->flags & KFD_BUFFER_VRAM)
        buffers.device_bytes += bytes;
    return 0;
}

void buffers_return_storage(const struct buffer *buffer)
{
    uint64_t bytes = interval_bytes(buffer->at);
    libc_unmap(buffer->host, bytes);
    if (buffer->flags & IN_RENDER_FILE)
        device_discard(buffer->offset, bytes);
    if (buffer->flags & KFD_BUFFER_VRAM)
        buffers.device_bytes -= bytes;
}

static void retire(struct intervals *set, const struct buffer *buffer)
{
    memory_invalidate();
    buffers.freed[buffers.freed_count++ % FREED_KEPT] = *buffer;
    intervals_erase(set, buffer->at);
}

int buffers_allocate(void *request)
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
    int error =
        user_pages ? adopt_user_pages(&buffer, alloc->mmap_offset) : buffers_take_storage(&buffer);
    if (error)
        return error;
    intervals_insert(&buffers.live, &buffer);
    witness_buffer(buffer.at);
    alloc->handle = buffer.at.start;
    alloc->mmap_offset = buffer.offset;
    return 0;
}

static struct buffer *by_handle(uint64_t handle)
{
    struct buffer *buffer = intervals_find(&buffers.live, handle);
    return buffer && buffer->at.start == handle ? buffer : NULL;
}

int buffers_free(void *request)
{
    const struct buffer *buffer = by_handle(*(uint64_t *)request);
    if (!buffer)
        return EINVAL;
    struct buffer freed = *buffer;
    retire(&buffers.live, buffer);
    if (!(freed.flags & KFD_BUFFER_USERPTR))
        buffers_return_storage(&freed);
    return 0;
}

static bool is_mapped(struct interval at)
{
    const struct buffer *buffer = intervals_first(&buffers.live, at);
    while (buffer && !buffer->mapped)
        buffer = intervals_next(&buffers.live, buffer, at);
    return buffer || intervals_first(&buffers.views, at);
}

int buffers_add_view(const struct buffer *view)
{
    if (is_mapped(view->at))
        return EINVAL;
    spans_drop(view->at);
    struct buffer *added = intervals_insert(&buffers.views, view);
    added->mapped = true;
    witness_buffer(view->at);
    return 0;
}

int buffers_remove_view(uint64_t address)
{
    const struct buffer *view = intervals_find(&buffers.views, address);
    if (!view || view->at.start != address)
        return ENOENT;
    retire(&buffers.views, view);
    return 0;
}

void buffers_remove_views_of(const struct buffer *storage)
{
    struct interval rest = EVERYWHERE;
    for (const struct buffer *view; (view = intervals_first(&buffers.views, rest));) {
        rest.start = view->at.end;
        if (view->offset - storage->offset < interval_bytes(storage->at))
            retire(&buffers.views, view);
    }
}

static int set_mapped(struct kfd_map *map, bool mapped)
{
    struct buffer *buffer = by_handle(map->handle);
    if (!buffer)
        return EINVAL;
    buffer->mapped = mapped;
    map->done = map->gpu_count;
    return 0;
}

int buffers_map(void *request)
{
    return set_mapped(request, true);
}

int buffers_unmap(void *request)
{
    memory_invalidate();
    return set_mapped(request, false);
}

const struct buffer *buffers_find(uint64_t address)
{
    const struct buffer *view = intervals_find(&buffers.views, address);
    return view ? view : intervals_find(&buffers.live, address);
}

bool buffers_overlap(struct interval at)
{
    return intervals_first(&buffers.live, at) || intervals_first(&buffers.views, at);
}

const struct buffer *buffers_find_freed(uint64_t address)
{
    for (size_t age = 1; age <= FREED_KEPT && age <= buffers.freed_count; age++) {
        const struct buffer *buffer = &buffers.freed[(buffers.freed_count - age) % FREED_KEPT];
        if (buffer->at.start <= address && address < buffer->at.end)
            return buffer;
    }
    return NULL;
}

bool buffers_mapping(const struct buffer *buffer, struct mapping *mapping)
{
    *mapping = (struct mapping){
        .at = buffer->at,
        .host = buffer->host,
        .place = buffer->flags & KFD_BUFFER_VRAM ? ISA_DEVICE : ISA_HOST,
        .writable = buffer->flags & KFD_BUFFER_WRITABLE,
        .fine = buffer->flags & KFD_BUFFER_COHERENT,
    };
    return buffer->mapped;
}

uint64_t buffers_device_bytes(void)
{
    return buffers.device_bytes;
}

void buffers_after_fork(void)
{
    buffers = (struct buffers){.live.record_bytes = sizeof(struct buffer),
                               .views.record_bytes = sizeof(struct buffer)};
}
