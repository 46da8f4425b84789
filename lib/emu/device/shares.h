/* Ranges of render files that several processes use. The files have no names, and there is no
 * server process. Instead, the kernel's file locks count the users.
 *
 * The page before a shared range holds a record that describes the range. Each user holds a read
 * lock on that page. Linux releases the lock when the process ends. The last user to leave frees
 * the memory.
 *
 * A range is passed to another process in one of two ways:
 * - As a descriptor, like the driver's dma-buf. It is the render file, opened again. It has its own
 * lock, and its file position says which range it stands for.
 * - As a handle, which names a process, a file and an offset. The importer opens the file through
 * /proc. Linux's Yama module allows that without the right to trace the process.
 *
 * Callers hold the memory lock. A function that returns int gives 0 or an errno value. */
#ifndef UMX_EMU_DEVICE_SHARES_H
#define UMX_EMU_DEVICE_SHARES_H

#include "emu/device/kfd.h"

#include <stdbool.h>

/** The room that has to be left before every range that may come to be shared. */
enum { SHARE_RECORD_BYTES = KFD_PAGE_BYTES };

/** Names a range alike in all processes. */
struct share {
    uint64_t inode; /**< 0 if it is not shared. */
    uint64_t offset;
};

/** libdrm's amdgpu_bo_metadata: whatever the users of a buffer want to tell each other. */
struct share_metadata {
    uint64_t flags, tiling;
    uint32_t bytes;
    uint32_t words[64];
};

struct share_record {
    struct share share;
    uint64_t bytes;
    uint32_t gpu_id, flags;
    uint32_t exporter;      /**< The process that first asked for a handle, or 0. */
    uint32_t runtime_flags; /**< What that process wants importers to get with the handle. */
    struct share_metadata metadata;
};

/** Starts to share the range at @p offset of this process's render file @p file, and holds it.
 *  Fills in the record's @c share. */
int shares_begin(int file, uint64_t offset, struct share_record *record);

/** Holds the range that @p descriptor stands for. A process holds a range at most once. */
int shares_hold(int descriptor, struct share share);
void shares_release(struct share share);

/** These take a range that this process holds. */
int shares_read(struct share share, struct share_record *record);
int shares_write(const struct share_record *record);
int shares_make_descriptor(struct share share, int flags, int *descriptor);
int shares_make_handle(struct share share, uint32_t runtime_flags, struct kfd_share_handle *handle);

/** A descriptor of the file with a held range. It is valid while the range is held; do not close
 *  it. */
int shares_file(struct share share);

/** Reads the record behind a descriptor.
 *  @retval EBADF   It is not open.
 *  @retval EINVAL  It is some other file. */
int shares_describe(int descriptor, struct share_record *record);

/** Gives a new descriptor for a handle, which is good while any process holds its range.
 *  @retval EINVAL  The handle is stale, was never made, or is out of this process's reach. */
int shares_open_handle(const struct kfd_share_handle *handle, int *descriptor);

void shares_after_fork(void);

#endif
