#include "emu/kfd/objects.h"

#include "emu/kfd/allocations.h"

#include <errno.h>

/** This bit tells an object's handle from a buffer's handle, which is an address. */
#define OBJECT_HANDLE (UINT64_C(1) << 63)

struct object {
    struct interval id;    /**< From its id to id + 1, so that an interval set can hold it. */
    uint64_t offset;       /**< Of its storage. */
    const struct gpu *gpu; /**< NULL if the driver has made it, and not libdrm. */
};

static struct intervals objects = {.record_bytes = sizeof(struct object)};
static uint32_t last_id;

static struct object *find(uint32_t id)
{
    return intervals_find(&objects, id);
}

static uint32_t add(const struct storage *storage, const struct gpu *gpu)
{
    last_id++;
    intervals_insert(&objects, &(struct object){{last_id, last_id + 1}, storage->at.start, gpu});
    return last_id;
}

uint64_t objects_add(const struct storage *storage)
{
    return OBJECT_HANDLE | add(storage, NULL);
}

int objects_allocate(void *request)
{
    struct kfd_alloc *alloc = request;
    if (alloc->address)
        return allocations_make(request);
    struct gpu *gpu = machine_gpu_with_id(alloc->gpu_id);
    uint64_t bytes = interval_block(alloc->bytes - 1, KFD_PAGE_BYTES).end;
    if (!gpu || !bytes || !(alloc->flags & KFD_BUFFER_STORED))
        return EINVAL;
    struct storage *storage;
    int error = storage_make(gpu, bytes, alloc->flags, &storage);
    if (error)
        return error;
    alloc->handle = objects_add(storage);
    alloc->mmap_offset = storage->at.start;
    return 0;
}

int objects_free(void *request)
{
    uint64_t handle = *(uint64_t *)request;
    return handle & OBJECT_HANDLE ? objects_release((uint32_t)handle) : allocations_free(request);
}

struct storage *objects_of_handle(uint64_t handle)
{
    return handle & OBJECT_HANDLE ? objects_storage((uint32_t)handle) : NULL;
}

int objects_import(int descriptor, const struct gpu *gpu, uint32_t *id)
{
    struct storage *storage;
    int error = storage_import(descriptor, &storage);
    if (!error)
        *id = add(storage, gpu);
    return error;
}

static bool has_like(const struct object *released)
{
    const struct object *object = intervals_first(&objects, EVERYWHERE);
    while (object && (object->offset != released->offset || object->gpu != released->gpu))
        object = intervals_next(&objects, object, EVERYWHERE);
    return object;
}

int objects_release(uint32_t id)
{
    if (!find(id))
        return EINVAL;
    struct object released = *find(id);
    struct storage *storage = storage_at(released.offset);
    intervals_erase(&objects, released.id);
    if (released.gpu && !has_like(&released))
        buffers_remove_views_of(storage->at, released.gpu);
    storage_release(storage);
    return 0;
}

struct storage *objects_storage(uint32_t id)
{
    const struct object *object = find(id);
    return object ? storage_at(object->offset) : NULL;
}

/* libdrm's amdgpu_bo_va_op() asks for a writable mapping, whatever flags it is given. */
int objects_map(uint32_t id, uint64_t skipped, struct interval at)
{
    const struct object *object = find(id);
    if (!object || !object->gpu || at.end <= at.start || (at.start | skipped) % KFD_PAGE_BYTES)
        return EINVAL;
    const struct storage *storage = storage_at(object->offset);
    uint64_t bytes = interval_bytes(storage->at);
    if (skipped > bytes || interval_bytes(at) > bytes - skipped)
        return EINVAL;
    struct buffer view = storage_as_buffer(storage, skipped, at);
    view.flags |= KFD_BUFFER_WRITABLE;
    view.mapped = object->gpu->bit;
    return allocations_add_view(&view);
}

int objects_unmap(uint32_t id, uint64_t address)
{
    const struct object *object = find(id);
    return object && object->gpu ? buffers_remove_view(address, object->gpu) : EINVAL;
}

void objects_after_fork(void)
{
    objects = (struct intervals){.record_bytes = sizeof(struct object)};
}
