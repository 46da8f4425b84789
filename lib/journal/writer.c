#include "journal/writer.h"

#include "journal/ring.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NAP_NS = 200000 };

static struct ring *_Atomic journal;
static char path[PATH_MAX];
static _Thread_local struct {
    pid_t pid, thread;
} self __attribute__((tls_model("initial-exec")));

static void forget_self(void)
{
    self.pid = 0;
}

static struct ring *map(int descriptor)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || file.st_size != sizeof(struct ring))
        return NULL;
    void *ring = mmap(NULL, sizeof(struct ring), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

void journal_attach(const char *variable)
{
    int error = errno;
    const char *name = getenv(variable);
    int descriptor = name && strlen(name) < sizeof path ? open(name, O_RDWR | O_CLOEXEC) : -1;
    if (descriptor >= 0) {
        memcpy(path, name, strlen(name) + 1);
        pthread_atfork(NULL, NULL, forget_self);
        journal = map(descriptor);
        close(descriptor);
    }
    errno = error;
}

bool journal_is_open(void)
{
    return atomic_load_explicit(&journal, memory_order_relaxed);
}

const char *journal_path(void)
{
    return path;
}

uint64_t journal_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static bool has_reader(struct ring *ring)
{
    int error = pthread_mutex_trylock(&ring->reading);
    if (error == 0 || error == EOWNERDEAD)
        pthread_mutex_unlock(&ring->reading);
    return error == EBUSY;
}

/* This sleeps with the raw system call, which is not a cancellation point. A thread must not be
 * cancelled while it holds the lock. */
static bool await_room(struct ring *ring, uint64_t end)
{
    while (end - atomic_load_explicit(&ring->tail, memory_order_acquire) > RING_BYTES) {
        if (!has_reader(ring))
            return false;
        int error = errno;
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &(struct timespec){0, NAP_NS}, NULL);
        errno = error;
    }
    return true;
}

static void append(struct ring *ring, const struct record *record, const void *payload)
{
    uint64_t head = atomic_load_explicit(&ring->head, memory_order_relaxed);
    uint64_t end = head + sizeof *record + record->payload_bytes;
    if (!await_room(ring, end)) {
        journal = NULL;
        return;
    }
    ring_put(ring, head, record, sizeof *record);
    if (record->payload_bytes)
        ring_put(ring, head + sizeof *record, payload, record->payload_bytes);
    atomic_store_explicit(&ring->head, end, memory_order_release);
}

int32_t journal_thread(void)
{
    if (!self.pid) {
        self.pid = getpid();
        self.thread = gettid();
    }
    return self.thread;
}

void journal_write(struct record *record, const void *payload, size_t bytes)
{
    struct ring *ring = journal;
    if (!ring)
        return;
    record->thread = journal_thread();
    record->pid = self.pid;
    record->time = journal_now();
    record->payload_bytes = (uint16_t)MIN(bytes, RECORD_MOST_PAYLOAD);
    int error = pthread_mutex_lock(&ring->writing);
    if (error == EOWNERDEAD)
        error = pthread_mutex_consistent(&ring->writing);
    if (error)
        return;
    append(ring, record, payload);
    pthread_mutex_unlock(&ring->writing);
}
