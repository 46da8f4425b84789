#include "emu/memory/buffers.h"

#include "emu/device/kfd.h"
#include "emu/memory/lock.h"

#include <errno.h>

enum { FREED_KEPT = 64 };

static struct buffers {
    struct intervals live;
    /** The mappings of objects (kfd/objects.h). A view may cover a buffer that no GPU maps, because
     *  ROCm 6.3 reserves addresses with such buffers. */
    struct intervals views;
    struct buffer freed[FREED_KEPT];
    size_t freed_count;
} buffers = {.live.record_bytes = sizeof(struct buffer),
             .views.record_bytes = sizeof(struct buffer)};

static void retire(struct intervals *set, const struct buffer *buffer)
{
    memory_invalidate();
    buffers.freed[buffers.freed_count++ % FREED_KEPT] = *buffer;
    intervals_erase(set, buffer->at);
}

bool buffer_is_stored(const struct buffer *buffer)
{
    return buffer->flags & KFD_BUFFER_STORED && !(buffer->flags & KFD_BUFFER_USERPTR);
}

void buffers_add(const struct buffer *buffer)
{
    intervals_insert(&buffers.live, buffer);
}

void buffers_remove(const struct buffer *buffer)
{
    retire(&buffers.live, buffer);
}

struct buffer *buffers_by_handle(uint64_t handle)
{
    struct buffer *buffer = intervals_find(&buffers.live, handle);
    return buffer && buffer->at.start == handle ? buffer : NULL;
}

bool buffers_are_mapped(struct interval at)
{
    const struct buffer *buffer = intervals_first(&buffers.live, at);
    while (buffer && !buffer->mapped)
        buffer = intervals_next(&buffers.live, buffer, at);
    return buffer || intervals_first(&buffers.views, at);
}

void buffers_add_view(const struct buffer *view)
{
    intervals_insert(&buffers.views, view);
}

bool buffers_extend_view(const struct buffer *view)
{
    struct buffer *known = intervals_find(&buffers.views, view->at.start);
    if (!known || known->at.start != view->at.start || known->at.end != view->at.end ||
        known->offset != view->offset || known->mapped & view->mapped)
        return false;
    known->mapped |= view->mapped;
    return true;
}

static void hide_view(struct buffer *view, const struct gpu *gpu)
{
    memory_invalidate();
    view->mapped &= ~gpu->bit;
    if (!view->mapped)
        retire(&buffers.views, view);
}

int buffers_remove_view(uint64_t address, const struct gpu *gpu)
{
    struct buffer *view = intervals_find(&buffers.views, address);
    if (!view || view->at.start != address || !(view->mapped & gpu->bit))
        return ENOENT;
    hide_view(view, gpu);
    return 0;
}

void buffers_remove_views_of(struct interval offsets, const struct gpu *gpu)
{
    struct interval rest = EVERYWHERE;
    for (struct buffer *view; (view = intervals_first(&buffers.views, rest));) {
        rest.start = view->at.end;
        if (offsets.start <= view->offset && view->offset < offsets.end)
            hide_view(view, gpu);
    }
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

bool buffers_mapping(const struct buffer *buffer, const struct gpu *gpu, struct mapping *mapping)
{
    *mapping = (struct mapping){
        .at = buffer->at,
        .host = buffer->host,
        .offset = buffer_is_stored(buffer) ? buffer->offset : 0,
        .place = buffer->flags & KFD_BUFFER_VRAM && buffer->gpu == gpu ? ISA_DEVICE : ISA_HOST,
        .holder = buffer->flags & KFD_BUFFER_VRAM ? buffer->gpu : NULL,
        .writable = buffer->flags & KFD_BUFFER_WRITABLE,
        .fine = buffer->flags & KFD_BUFFER_COHERENT,
    };
    return buffer->mapped & gpu->bit;
}

void buffers_after_fork(void)
{
    buffers = (struct buffers){.live.record_bytes = sizeof(struct buffer),
                               .views.record_bytes = sizeof(struct buffer)};
}
