#include "emu/device/device.h"

#include "emu/host/libc.h"
#include "emu/host/limits.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct shape {
    const char *name;
    off_t bytes;
} kfd_shape = {VMA_DEVICE_PREFIX "kfd", (off_t)1 << 34},
  render_shape = {DEVICE_RENDER_NAME, DEVICE_RENDER_BYTES};

struct file {
    int descriptor;
    dev_t device;
    _Atomic ino_t inode; /**< 0 until the file exists. */
};

static struct file files[DEVICE_FILES];
static pthread_mutex_t creating = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool xnack, has_runtime;

static bool refers_to(int descriptor, const struct file *file)
{
    struct stat status;
    return file->inode && fstat(descriptor, &status) == 0 && status.st_ino == file->inode &&
           status.st_dev == file->device;
}

static bool create(enum device_file which)
{
    const struct shape *shape = which == DEVICE_KFD ? &kfd_shape : &render_shape;
    struct stat status;
    int descriptor = memfd_create(shape->name, MFD_CLOEXEC);
    if (descriptor < 0)
        return false;
    if (limits_truncate(descriptor, shape->bytes) != 0 || fstat(descriptor, &status) != 0) {
        close(descriptor);
        return false;
    }
    files[which].descriptor = descriptor;
    files[which].device = status.st_dev;
    files[which].inode = status.st_ino;
    return true;
}

enum device_file device_render_file(const struct gpu *gpu)
{
    return DEVICE_FIRST_RENDER + gpu->index;
}

struct gpu *device_gpu_of(int descriptor)
{
    GPUS_FOREACH (gpu)
        if (device_is(device_render_file(gpu), descriptor))
            return gpu;
    return NULL;
}

int device_open(enum device_file file, int flags)
{
    pthread_mutex_lock(&creating);
    bool exists = refers_to(files[file].descriptor, &files[file]) || create(file);
    pthread_mutex_unlock(&creating);
    if (!exists)
        return -1;
    return fcntl(files[file].descriptor, flags & O_CLOEXEC ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

bool device_is_open(void)
{
    return files[DEVICE_KFD].inode != 0;
}

bool device_is(enum device_file file, int descriptor)
{
    return refers_to(descriptor, &files[file]);
}

int device_descriptor(enum device_file file)
{
    return files[file].inode ? files[file].descriptor : -1;
}

void *device_map(enum device_file file, uint64_t offset, uint64_t bytes)
{
    return device_map_file(device_descriptor(file), offset, bytes);
}

static void *map_shared(void *address, int descriptor, uint64_t offset, uint64_t bytes)
{
    return mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | (address ? MAP_FIXED : 0),
                descriptor, (off_t)offset);
}

static void *map_aligned(int descriptor, uint64_t offset, uint64_t bytes)
{
    uint64_t room = bytes + DEVICE_HUGE_BYTES;
    char *area = mmap(NULL, room, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (area == MAP_FAILED)
        return MAP_FAILED;
    uint64_t skipped = (0 - (uint64_t)area) % DEVICE_HUGE_BYTES;
    void *memory = map_shared(area + skipped, descriptor, offset, bytes);
    uint64_t used = memory == MAP_FAILED ? skipped : skipped + bytes;
    if (skipped)
        libc_unmap(area, skipped);
    libc_unmap(area + used, room - used);
    return memory;
}

void *device_map_file(int descriptor, uint64_t offset, uint64_t bytes)
{
    void *memory = bytes < DEVICE_HUGE_BYTES ? map_shared(NULL, descriptor, offset, bytes)
                                             : map_aligned(descriptor, offset, bytes);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_DONTFORK);
    madvise(memory, bytes, MADV_DONTDUMP);
    return memory;
}

void device_discard(enum device_file file, uint64_t offset, uint64_t bytes)
{
    fallocate(files[file].descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
              (off_t)bytes);
}

bool device_has_runtime(void)
{
    return has_runtime;
}

void device_note_runtime(void)
{
    has_runtime = true;
}

bool device_xnack(void)
{
    return xnack;
}

void device_set_xnack(bool enabled)
{
    xnack = enabled;
}

void device_after_fork(void)
{
    for (struct file *file = files; file < files + DEVICE_FILES; file++) {
        if (refers_to(file->descriptor, file))
            close(file->descriptor);
        file->inode = 0;
    }
    pthread_mutex_init(&creating, NULL);
    limits_after_fork();
    xnack = false;
    has_runtime = false;
}
