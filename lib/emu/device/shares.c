#include "emu/device/shares.h"

#include "emu/device/device.h"
#include "emu/host/descriptors.h"
#include "emu/host/intervals.h"
#include "emu/host/limits.h"
#include "emu/host/report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/** A render file in which this process holds ranges. One descriptor holds the locks of all those
 *  ranges. */
struct file {
    struct interval inode; /**< Its number and the next, so that the set can sort it. */
    int descriptor;
    size_t holds;
};

/** What the driver's 128 random bits are here. */
struct handle {
    uint32_t exporter;
    uint32_t inode; /**< The low bits. */
    uint64_t offset;
};
_Static_assert(sizeof(struct handle) == sizeof(struct kfd_share_handle), "one is the other");
_Static_assert(sizeof(struct share_record) <= SHARE_RECORD_BYTES, "a record fits its page");

static struct intervals files = {.record_bytes = sizeof(struct file)};

static off_t record_offset(uint64_t offset)
{
    return (off_t)(offset - SHARE_RECORD_BYTES);
}

static struct flock lock_of(uint64_t offset, short type)
{
    return (struct flock){
        .l_type = type, .l_whence = SEEK_SET, .l_start = record_offset(offset), .l_len = 1};
}

/** A request for a read lock can wait, but only while the last user is discarding the range. */
static int set_lock(int descriptor, uint64_t offset, short type)
{
    struct flock lock = lock_of(offset, type);
    while (fcntl(descriptor, type == F_RDLCK ? F_OFD_SETLKW : F_OFD_SETLK, &lock) != 0)
        if (errno != EINTR)
            return errno;
    return 0;
}

static bool others_hold(int descriptor, uint64_t offset)
{
    struct flock lock = lock_of(offset, F_WRLCK);
    return fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_RDLCK;
}

/** Makes a descriptor, which nothing else uses, stand for the range at @p offset. */
static int point_at(int descriptor, uint64_t offset)
{
    if (lseek(descriptor, (off_t)offset, SEEK_SET) < 0)
        return errno;
    return set_lock(descriptor, offset, F_RDLCK);
}

static int read_record(int descriptor, struct share share, struct share_record *record)
{
    if (pread(descriptor, record, sizeof *record, record_offset(share.offset)) != sizeof *record)
        return EINVAL;
    return record->share.inode == share.inode && record->share.offset == share.offset ? 0 : EINVAL;
}

static struct file *file_of(struct share share)
{
    return intervals_find(&files, share.inode);
}

static void close_if_unused(const struct file *file)
{
    if (file->holds)
        return;
    close(file->descriptor);
    intervals_erase(&files, file->inode);
}

int shares_hold(int descriptor, struct share share)
{
    struct file *file = file_of(share);
    if (!file) {
        int own = descriptors_reopen(descriptor, O_CLOEXEC);
        if (own < 0)
            return errno;
        file = intervals_insert(&files, &(struct file){{share.inode, share.inode + 1}, own, 0});
    }
    int error = set_lock(file->descriptor, share.offset, F_RDLCK);
    if (!error)
        file->holds++;
    close_if_unused(file);
    return error;
}

void shares_release(struct share share)
{
    struct file *file = file_of(share);
    struct share_record record;
    /* Unlock first. Otherwise two users that leave at once could each see the other's lock, and
     * neither would free the memory. */
    set_lock(file->descriptor, share.offset, F_UNLCK);
    if (set_lock(file->descriptor, share.offset, F_WRLCK) == 0) {
        if (read_record(file->descriptor, share, &record) == 0)
            fallocate(file->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                      record_offset(share.offset), (off_t)(SHARE_RECORD_BYTES + record.bytes));
        set_lock(file->descriptor, share.offset, F_UNLCK);
    }
    file->holds--;
    close_if_unused(file);
}

int shares_begin(int file, uint64_t offset, struct share_record *record)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    record->share = (struct share){status.st_ino, offset};
    int error = shares_hold(file, record->share);
    if (!error && (error = shares_write(record)))
        shares_release(record->share);
    return error;
}

int shares_file(struct share share)
{
    return file_of(share)->descriptor;
}

int shares_read(struct share share, struct share_record *record)
{
    return read_record(shares_file(share), share, record);
}

int shares_write(const struct share_record *record)
{
    ssize_t written = limits_write(shares_file(record->share), record, sizeof *record,
                                   record_offset(record->share.offset));
    return written == sizeof *record ? 0 : ENOMEM;
}

int shares_make_descriptor(struct share share, int flags, int *descriptor)
{
    *descriptor = descriptors_reopen(shares_file(share), flags & O_CLOEXEC);
    if (*descriptor < 0)
        return errno;
    int error = point_at(*descriptor, share.offset);
    if (error)
        close(*descriptor);
    return error;
}

int shares_describe(int descriptor, struct share_record *record)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return EBADF;
    off_t position = status.st_size == DEVICE_RENDER_BYTES ? lseek(descriptor, 0, SEEK_CUR) : 0;
    if (position < SHARE_RECORD_BYTES)
        return EINVAL;
    return read_record(descriptor, (struct share){status.st_ino, (uint64_t)position}, record);
}

int shares_make_handle(struct share share, uint32_t runtime_flags, struct kfd_share_handle *handle)
{
    struct share_record record;
    int error = shares_read(share, &record);
    if (error)
        return error;
    if (!record.exporter) {
        record.exporter = (uint32_t)getpid();
        record.runtime_flags = runtime_flags;
        error = shares_write(&record);
    }
    struct handle made = {record.exporter, (uint32_t)share.inode, share.offset};
    memcpy(handle, &made, sizeof made);
    return error;
}

/** Opens the file through the exporting process, or through an importer if that one has exited. */
static int open_file_of(const struct handle *handle)
{
    int descriptor =
        descriptors_open_memfd((pid_t)handle->exporter, DEVICE_RENDER_NAME, handle->inode);
    bool is_hidden = descriptor < 0 && errno == EACCES;
    if (descriptor < 0)
        descriptor = descriptors_open_any_memfd(DEVICE_RENDER_NAME, handle->inode);
    if (descriptor < 0 && is_hidden)
        report("cannot open an IPC handle of process %u, which belongs to another user or "
               "container; from ROCm 6.3 on, set HSA_ENABLE_IPC_MODE_LEGACY=0 in both",
               handle->exporter);
    return descriptor;
}

int shares_open_handle(const struct kfd_share_handle *handle, int *descriptor)
{
    struct handle wanted;
    struct share_record record;
    memcpy(&wanted, handle, sizeof wanted);
    if (!wanted.exporter || wanted.offset % KFD_PAGE_BYTES ||
        (*descriptor = open_file_of(&wanted)) < 0)
        return EINVAL;
    /* If all users were killed, the record is still there. So check that one still holds a lock. */
    if (point_at(*descriptor, wanted.offset) == 0 && others_hold(*descriptor, wanted.offset) &&
        shares_describe(*descriptor, &record) == 0 && record.exporter == wanted.exporter)
        return 0;
    close(*descriptor);
    return EINVAL;
}

/** The locks stay with the parent, which has the same open files. */
void shares_after_fork(void)
{
    for (const struct file *file = intervals_first(&files, EVERYWHERE); file;
         file = intervals_next(&files, file, EVERYWHERE))
        close(file->descriptor);
    files = (struct intervals){.record_bytes = sizeof(struct file)};
}
