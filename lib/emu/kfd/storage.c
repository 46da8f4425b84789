#include "emu/kfd/storage.h"

#include "emu/device/device.h"
#include "emu/host/libc.h"
#include "emu/host/report.h"
#include "emu/memory/huge.h"
#include "emu/memory/lock.h"
#include "emu/memory/paging.h"

#include <errno.h>

static struct intervals storages = {.record_bytes = sizeof(struct storage)};
static uint64_t offsets_used; /* They are never reused, so a stale handle stays stale. */

static bool is_imported(const struct storage *storage)
{
    return storage->at.start >= STORAGE_IMPORTS;
}

/** Storage that can hold a huge page starts on one. */
static struct interval free_offsets(uint64_t bytes)
{
    uint64_t alignment = bytes < DEVICE_HUGE_BYTES ? KFD_PAGE_BYTES : DEVICE_HUGE_BYTES;
    uint64_t start = interval_block(offsets_used + SHARE_RECORD_BYTES - 1, alignment).end;
    return (struct interval){start, start + bytes};
}

int storage_make(struct gpu *gpu, uint64_t bytes, uint32_t flags, struct storage **storage)
{
    if (flags & KFD_BUFFER_VRAM && !paging_reserve(gpu, bytes))
        return ENOMEM;
    int file = device_descriptor(device_render_file(gpu));
    struct interval at = free_offsets(bytes);
    unsigned char *host = device_map_file(file, at.start, bytes);
    if (!host)
        return ENOMEM;
    offsets_used = at.end;
    if (flags & KFD_BUFFER_VRAM)
        gpu->use.buffer_bytes += bytes;
    struct storage made = {.at = at, .host = host, .flags = flags, .gpu = gpu, .references = 1};
    *storage = intervals_insert(&storages, &made);
    return 0;
}

static struct storage *storage_of(struct share share)
{
    struct storage *storage = storage_at(share.offset);
    if (storage && storage->share.inode == share.inode)
        return storage;
    struct interval imports = {STORAGE_IMPORTS, UINT64_MAX};
    storage = intervals_first(&storages, imports);
    while (storage &&
           (storage->share.inode != share.inode || storage->share.offset != share.offset))
        storage = intervals_next(&storages, storage, imports);
    return storage;
}

static int add_import(int descriptor, const struct share_record *record, struct storage **storage)
{
    struct storage imported = {
        .flags = record->flags, .gpu = machine_gpu_with_id(record->gpu_id), .share = record->share};
    int error = shares_hold(descriptor, record->share);
    if (error)
        return error;
    imported.host =
        device_map_file(shares_file(record->share), record->share.offset, record->bytes);
    if (!imported.host) {
        shares_release(record->share);
        return ENOMEM;
    }
    struct interval at = free_offsets(record->bytes);
    offsets_used = at.end;
    imported.at = (struct interval){STORAGE_IMPORTS + at.start, STORAGE_IMPORTS + at.end};
    *storage = intervals_insert(&storages, &imported);
    return 0;
}

int storage_describe(int descriptor, struct share_record *record)
{
    int error = shares_describe(descriptor, record);
    if (error || machine_gpu_with_id(record->gpu_id))
        return error;
    report("cannot import memory of a GPU that this process lacks; give all processes the same "
           "--platform and --gpus");
    return EINVAL;
}

int storage_import(int descriptor, struct storage **storage)
{
    struct share_record record;
    int error = storage_describe(descriptor, &record);
    if (!error && !(*storage = storage_of(record.share)))
        error = add_import(descriptor, &record, storage);
    if (!error)
        (*storage)->references++;
    return error;
}

void storage_release(struct storage *storage)
{
    if (--storage->references)
        return;
    uint64_t bytes = interval_bytes(storage->at);
    libc_unmap(storage->host, bytes);
    if (storage->share.inode)
        shares_release(storage->share);
    else
        device_discard(device_render_file(storage->gpu), storage->at.start, bytes);
    if (storage->flags & KFD_BUFFER_VRAM && !is_imported(storage))
        storage->gpu->use.buffer_bytes -= bytes;
    intervals_erase(&storages, storage->at);
}

struct storage *storage_at(uint64_t offset)
{
    return intervals_find(&storages, offset);
}

int storage_share(struct storage *storage)
{
    if (storage->share.inode)
        return 0;
    struct share_record record = {
        .bytes = interval_bytes(storage->at), .gpu_id = storage->gpu->id, .flags = storage->flags};
    int file = device_descriptor(device_render_file(storage->gpu));
    int error = shares_begin(file, storage->at.start, &record);
    if (!error)
        storage->share = record.share;
    return error;
}

struct buffer storage_as_buffer(const struct storage *storage, uint64_t skipped, struct interval at)
{
    return (struct buffer){
        .at = at,
        .host = storage->host + skipped,
        .offset = storage->at.start + skipped,
        .flags = storage->flags,
        .gpu = storage->gpu,
    };
}

static int redirect_import(int *descriptor, uint64_t *offset)
{
    memory_lock();
    const struct storage *storage = storage_at(*offset);
    if (storage) {
        *descriptor = shares_file(storage->share);
        *offset = storage->share.offset + (*offset - storage->at.start);
    }
    memory_unlock();
    return storage ? 0 : EINVAL;
}

int storage_redirect(int *descriptor, uint64_t *offset, uint64_t bytes)
{
    struct share_record record;
    if (*offset >= STORAGE_IMPORTS && device_gpu_of(*descriptor))
        return redirect_import(descriptor, offset);
    if (shares_describe(*descriptor, &record) != 0)
        return 0;
    if (*offset > record.bytes || bytes > record.bytes - *offset)
        return EINVAL;
    *offset += record.share.offset;
    return 0;
}

void storage_after_fork(void)
{
    storages = (struct intervals){.record_bytes = sizeof(struct storage)};
    huge_after_fork();
    shares_after_fork();
}
