#include "emu/memory/huge.h"

#include "emu/device/device.h"
#include "emu/host/madvise.h"

#include <errno.h>
#include <pthread.h>

enum { DENSE_PAGES = 32, CHUNKS = 1 << 16, LOCKS = 16, ATTEMPTS = 3, MOST_AHEAD = 7 };

#define SETTLED UINT64_MAX

/** The storage that one huge page would hold. If two chunks share an entry, or threads race for it,
 *  some uses are forgotten. That only delays the huge page. */
struct chunk {
    _Atomic uint64_t offset; /**< In the render files. Offsets are never used again. */
    _Atomic uint64_t pages;  /**< A bit is set by any of eight pages. Or else SETTLED. */
};

static struct chunk chunks[CHUNKS];

/** While one thread collapses a chunk, the others wait. Their page faults would make it fail. */
static pthread_mutex_t locks[LOCKS];

static void make_locks(void)
{
    for (size_t i = 0; i < LOCKS; i++)
        pthread_mutex_init(&locks[i], NULL);
}

/** A chunk, as one mapping shows it. */
struct place {
    struct chunk *chunk;
    pthread_mutex_t *lock;
    uint64_t host;
};

static struct interval hosts_of(const struct mapping *mapping)
{
    return (struct interval){(uint64_t)mapping->host,
                             (uint64_t)mapping->host + interval_bytes(mapping->at)};
}

/** @return false unless @p mapping has the whole chunk that starts at @p host. */
static bool locate(const struct mapping *mapping, uint64_t host, struct place *place)
{
    struct interval hosts = hosts_of(mapping);
    if (host < hosts.start || host + DEVICE_HUGE_BYTES > hosts.end)
        return false;
    uint64_t offset = mapping->offset + (host - hosts.start), number = offset / DEVICE_HUGE_BYTES;
    *place = (struct place){&chunks[number % CHUNKS], &locks[number % LOCKS], host};
    if (place->chunk->offset != offset) {
        place->chunk->pages = 0;
        place->chunk->offset = offset;
    }
    return true;
}

/** The caller holds the lock, which this gives up. A host that cannot collapse keeps the small
 *  pages, and is not asked again for this chunk. */
static void collapse(struct place place)
{
    for (int attempt = 0; attempt < ATTEMPTS && place.chunk->pages != SETTLED; attempt++)
        if (madvise((void *)place.host, DEVICE_HUGE_BYTES, MADV_COLLAPSE) == 0 || errno != EAGAIN)
            break;
    place.chunk->pages = SETTLED;
    pthread_mutex_unlock(place.lock);
}

/** For a thread that would have to wait for the chunk at @p host. If the kernel seems to be walking
 *  through an array, it collapses one of the next chunks meanwhile. */
static void work_ahead(const struct mapping *mapping, uint64_t host)
{
    struct place place;
    if (!locate(mapping, host - DEVICE_HUGE_BYTES, &place) || place.chunk->pages != SETTLED)
        return;
    for (uint64_t ahead = 1; ahead <= MOST_AHEAD; ahead++) {
        if (!locate(mapping, host + ahead * DEVICE_HUGE_BYTES, &place) ||
            place.chunk->pages == SETTLED)
            return;
        if (pthread_mutex_trylock(place.lock) == 0) {
            /* Linux refuses a chunk that has no page at all. */
            madvise((void *)place.host, ISA_PAGE_BYTES, MADV_POPULATE_READ);
            collapse(place);
            return;
        }
    }
}

static bool is_dense_with(struct chunk *chunk, uint64_t page)
{
    /* The sum spreads a stride of a power of two over the bits. */
    uint64_t bit = UINT64_C(1) << (page + page / 64) % 64, pages = chunk->pages;
    if (!(pages & bit))
        pages = atomic_fetch_or(&chunk->pages, bit) | bit;
    return __builtin_popcountll(pages) >= DENSE_PAGES;
}

/** @return Whether later uses of the chunk that holds @p host are of no interest. */
static bool note_page(const struct mapping *mapping, uint64_t host)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct place place;
    if (!locate(mapping, host - host % DEVICE_HUGE_BYTES, &place) || place.chunk->pages == SETTLED)
        return true;
    if (!is_dense_with(place.chunk, host % DEVICE_HUGE_BYTES / ISA_PAGE_BYTES))
        return false;
    pthread_once(&once, make_locks);
    if (pthread_mutex_trylock(place.lock) != 0) {
        work_ahead(mapping, place.host);
        pthread_mutex_lock(place.lock);
    }
    collapse(place);
    return true;
}

struct interval huge_note_use(const struct mapping *mapping, uint64_t address)
{
    if (!mapping->offset)
        return mapping->at;
    uint64_t host = (uint64_t)mapping->host + (address - mapping->at.start);
    if (!note_page(mapping, host))
        return interval_block(address, ISA_PAGE_BYTES);
    struct interval part =
        interval_common(interval_block(host, DEVICE_HUGE_BYTES), hosts_of(mapping));
    return (struct interval){address - (host - part.start), address + (part.end - host)};
}

void huge_after_fork(void)
{
    make_locks();
}
