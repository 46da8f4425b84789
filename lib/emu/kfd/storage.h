/* Storage is the memory behind buffers and objects: a range of a render file, which belongs to this
 * process or to another.
 *
 * Storage exists while any handle in this process refers to it. If it has been shared, its contents
 * exist while any process uses them. It counts as used GPU memory only in the process that created
 * it.
 *
 * Callers hold the memory lock. A function that returns int gives 0 or an errno value. A pointer to
 * storage is valid until any storage is created, imported or released. */
#ifndef UMX_EMU_KFD_STORAGE_H
#define UMX_EMU_KFD_STORAGE_H

#include "emu/device/shares.h"
#include "emu/memory/buffers.h"

/** An offset of this size or more in a render file stands for imported storage. */
#define STORAGE_IMPORTS (UINT64_C(1) << 62)

struct storage {
    struct interval at; /**< The offsets at which the runtime maps it for the CPU. */
    unsigned char *host;
    uint32_t flags;
    struct gpu *gpu; /**< Whose memory it is, if it is VRAM. */
    struct share share;
    unsigned references;
};

/** As shares_describe(). It also refuses, with a message, a GPU that this machine lacks. */
int storage_describe(int descriptor, struct share_record *record);

/** Each gives storage and adds one reference to it. If the process imports memory that it already
 *  has, it gets the existing storage. */
int storage_make(struct gpu *gpu, uint64_t bytes, uint32_t flags, struct storage **storage);
int storage_import(int descriptor, struct storage **storage);

void storage_release(struct storage *storage);

/** The storage that holds @p offset, or NULL. */
struct storage *storage_at(uint64_t offset);

/** Gives it a @c share, if it has none yet. */
int storage_share(struct storage *storage);

/** A buffer at @p at for the storage, without its first @p skipped bytes. No GPU maps it yet. */
struct buffer storage_as_buffer(const struct storage *storage, uint64_t skipped,
                                struct interval at);

/** For mmap(). If the program maps imported storage or an exported descriptor, this changes the
 *  descriptor and the offset to those of the file that holds the memory. It takes the memory lock
 *  itself. */
int storage_redirect(int *descriptor, uint64_t *offset, uint64_t bytes);

void storage_after_fork(void);

#endif
