#include "emu/kfd/ipc.h"

#include "emu/kfd/allocations.h"
#include "emu/kfd/objects.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/** The driver cannot share memory that belongs to the program, such as pinned host memory. */
static int share(uint64_t handle, struct share *shared)
{
    const struct buffer *buffer = buffers_by_handle(handle);
    if (buffer && buffer->flags & KFD_BUFFER_USERPTR)
        return EPERM;
    struct storage *storage = buffer ? allocations_storage(buffer) : objects_of_handle(handle);
    if (!storage)
        return EINVAL;
    int error = storage_share(storage);
    *shared = storage->share;
    return error;
}

/** Makes a buffer at @p address, or an object if that is 0. */
static int import(int descriptor, uint64_t address, uint64_t *handle, uint64_t *offset)
{
    struct storage *storage;
    int error = storage_import(descriptor, &storage);
    if (error)
        return error;
    *offset = storage->at.start;
    *handle = address ? address : objects_add(storage);
    if (address && (error = allocations_add_import(storage, address)))
        storage_release(storage);
    return error;
}

int ipc_export_descriptor(void *request)
{
    struct kfd_export *export = request;
    struct share shared;
    int error = share(export->handle, &shared);
    return error ? error : shares_make_descriptor(shared, (int)export->flags, &export->descriptor);
}

int ipc_describe_descriptor(void *request)
{
    struct kfd_describe *describe = request;
    struct share_record record;
    int error = storage_describe(describe->descriptor, &record);
    if (error)
        return error;
    uint32_t room = describe->metadata_bytes;
    describe->bytes = record.bytes;
    describe->gpu_id = record.gpu_id;
    describe->flags = record.flags & (KFD_BUFFER_VRAM | KFD_BUFFER_GTT | KFD_BUFFER_PUBLIC);
    describe->metadata_bytes = record.metadata.bytes;
    if (!describe->metadata)
        return 0;
    if (room < record.metadata.bytes)
        return EINVAL;
    memcpy((void *)describe->metadata, record.metadata.words, record.metadata.bytes);
    return 0;
}

int ipc_import_descriptor(void *request)
{
    struct kfd_import *wanted = request;
    uint64_t offset;
    if (!machine_gpu_with_id(wanted->gpu_id))
        return EINVAL;
    return import(wanted->descriptor, wanted->address, &wanted->handle, &offset);
}

int ipc_export_handle(void *request)
{
    struct kfd_export_handle *export = request;
    struct share shared;
    int error = machine_gpu_with_id(export->gpu_id) ? share(export->handle, &shared) : EINVAL;
    return error ? error : shares_make_handle(shared, export->runtime_flags, &export->shared);
}

int ipc_import_handle(void *request)
{
    struct kfd_import_handle *wanted = request;
    struct share_record record;
    int descriptor;
    int error = shares_open_handle(&wanted->shared, &descriptor);
    if (error)
        return error;
    error = storage_describe(descriptor, &record);
    if (!error && !machine_gpu_with_id(wanted->gpu_id))
        error = EINVAL;
    if (!error) {
        wanted->runtime_flags = record.runtime_flags;
        error = import(descriptor, wanted->address, &wanted->handle, &wanted->mmap_offset);
    }
    close(descriptor);
    return error;
}
