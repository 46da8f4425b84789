#include "journal/reader.h"

#include "base/error.h"
#include "journal/ring.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define FOLDER "/umx-trace-XXXXXX"
#define FILE_NAME "/journal"

static void start_ring(struct ring *ring)
{
    pthread_mutexattr_t shared;
    pthread_mutexattr_init(&shared);
    pthread_mutexattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&shared, PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_settype(&shared, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&ring->writing, &shared);
    pthread_mutex_init(&ring->reading, &shared);
    pthread_mutexattr_destroy(&shared);
    pthread_mutex_lock(&ring->reading);
}

/* The disk space is allocated now, because a full disk would later kill the program with SIGBUS. */
static struct ring *map_new_file(const char *path)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return NULL;
    void *ring = MAP_FAILED;
    errno = posix_fallocate(descriptor, 0, sizeof(struct ring));
    if (!errno)
        ring = mmap(NULL, sizeof(struct ring), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return ring == MAP_FAILED ? NULL : ring;
}

static bool make_folder(const char *parent, char path[PATH_MAX])
{
    if (!realpath(parent, path))
        return false;
    size_t length = strlen(path);
    errno = ENAMETOOLONG;
    if (length > PATH_MAX / 2)
        return false;
    memcpy(path + length, FOLDER, sizeof FOLDER);
    return mkdtemp(path);
}

umx_status journal_create(struct journal *journal)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    journal->ring = NULL;
    if (!make_folder(parent, journal->path))
        return umx_fail(UMX_ERR_IO, "cannot make a folder in %.200s (see TMPDIR): %s", parent,
                        strerror(errno));
    memcpy(journal->path + strlen(journal->path), FILE_NAME, sizeof FILE_NAME);
    journal->ring = map_new_file(journal->path);
    if (!journal->ring) {
        umx_set_error(0, "cannot make a file in %.200s (see TMPDIR): %s", parent, strerror(errno));
        journal_remove(journal);
        return UMX_ERR_IO;
    }
    start_ring(journal->ring);
    return UMX_OK;
}

bool journal_drain(struct journal *journal, journal_sink *sink, void *context)
{
    static _Alignas(uint64_t) char payload[UINT16_MAX + 1];
    struct ring *ring = journal->ring;
    uint64_t head = atomic_load_explicit(&ring->head, memory_order_acquire);
    uint64_t start = ring->tail;
    for (uint64_t at = start; at < head;) {
        struct record record;
        ring_get(ring, at, &record, sizeof record);
        ring_get(ring, at + sizeof record, payload, record.payload_bytes);
        payload[record.payload_bytes] = '\0';
        at += sizeof record + record.payload_bytes;
        atomic_store_explicit(&ring->tail, at, memory_order_release);
        if (record.type < RECORD_TYPES)
            sink(&record, payload, context);
    }
    return head != start;
}

/* This avoids opendir(), which allocates memory. */
static void remove_folder(const char *path)
{
    _Alignas(struct dirent64) char entries[4096];
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < bytes;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    close(folder);
    rmdir(path);
}

void journal_remove(struct journal *journal)
{
    if (journal->ring) {
        pthread_mutex_unlock(&journal->ring->reading);
        munmap(journal->ring, sizeof *journal->ring);
        journal->ring = NULL;
    }
    *strrchr(journal->path, '/') = '\0';
    remove_folder(journal->path);
}
