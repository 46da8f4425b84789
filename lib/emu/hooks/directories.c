/* Listing the driver's directories.
 *
 * The program gets a real stream, of the root directory, so that the calls that are not hooked do
 * no harm. Locking: a slot is claimed atomically, and then belongs to whoever has its stream. */
#include "emu/host/libc.h"
#include "emu/kfd/sysfs.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>

enum { MOST_STREAMS = 32 };

struct slot {
    struct sysfs_listing listing;
    size_t position;
    struct dirent64 entry;
};

static DIR *_Atomic streams[MOST_STREAMS];
static struct slot slots[MOST_STREAMS];

static struct slot *slot_of(const DIR *stream)
{
    for (size_t i = 0; i < MOST_STREAMS; i++)
        if (streams[i] == stream)
            return &slots[i];
    return NULL;
}

static struct slot *claim_slot(DIR *stream)
{
    for (size_t i = 0; i < MOST_STREAMS; i++)
        if (atomic_compare_exchange_strong(&streams[i], &(DIR *){NULL}, stream))
            return &slots[i];
    return NULL;
}

EXPORTED DIR *opendir(const char *path)
{
    if (!sysfs_owns(path))
        return libc()->opendir(path);
    enum sysfs_kind kind = sysfs_kind_of(path);
    if (kind != SYSFS_DIRECTORY) {
        errno = kind == SYSFS_MISSING ? ENOENT : ENOTDIR;
        return NULL;
    }
    DIR *stream = libc()->opendir("/");
    if (!stream)
        return NULL;
    struct slot *slot = claim_slot(stream);
    if (!slot) {
        libc()->closedir(stream);
        errno = EMFILE;
        return NULL;
    }
    sysfs_list(path, &slot->listing);
    slot->position = 0;
    return stream;
}

EXPORTED struct dirent64 *readdir64(DIR *stream)
{
    struct slot *slot = slot_of(stream);
    if (!slot)
        return libc()->readdir64(stream);
    if (slot->position == slot->listing.count)
        return NULL;
    const struct sysfs_entry *entry = &slot->listing.entries[slot->position++];
    slot->entry = (struct dirent64){
        .d_ino = slot->position,
        .d_reclen = sizeof slot->entry,
        .d_type = entry->kind == SYSFS_DIRECTORY ? DT_DIR : DT_REG,
    };
    memcpy(slot->entry.d_name, entry->name, sizeof entry->name);
    return &slot->entry;
}

EXPORTED struct dirent *readdir(DIR *stream)
{
    _Static_assert(sizeof(struct dirent) == sizeof(struct dirent64), "the host has 64 bits");
    return (struct dirent *)readdir64(stream);
}

EXPORTED void rewinddir(DIR *stream)
{
    struct slot *slot = slot_of(stream);
    if (slot)
        slot->position = 0;
    libc()->rewinddir(stream);
}

EXPORTED int closedir(DIR *stream)
{
    const struct slot *slot = slot_of(stream);
    if (slot)
        streams[slot - slots] = NULL;
    return libc()->closedir(stream);
}
