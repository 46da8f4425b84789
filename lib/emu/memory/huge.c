#include "emu/memory/huge.h"

#include "emu/device/device.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum { DENSE_PAGES = 32, CHUNKS = 1 << 16, LOCKS = 16, ATTEMPTS = 3 };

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

/** A host that cannot do it keeps the small pages, and is not asked again for this chunk. */
static void collapse(struct chunk *chunk, uint64_t host)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_locks);
    pthread_mutex_t *lock = &locks[(chunk - chunks) % LOCKS];
    pthread_mutex_lock(lock);
    for (int attempt = 0; attempt < ATTEMPTS && chunk->pages != SETTLED; attempt++)
        if (madvise((void *)host, DEVICE_HUGE_BYTES, MADV_COLLAPSE) == 0 || errno != EAGAIN)
            break;
    chunk->pages = SETTLED;
    pthread_mutex_unlock(lock);
}

/** @return Whether the chunk at @p offset and @p host is settled after the use of @p page. */
static bool note_page(uint64_t offset, uint64_t host, uint64_t page)
{
    struct chunk *chunk = &chunks[offset / DEVICE_HUGE_BYTES % CHUNKS];
    if (chunk->offset != offset) {
        chunk->pages = 0;
        chunk->offset = offset;
    }
    if (chunk->pages == SETTLED)
        return true;
    /* The sum spreads a stride of a power of two over the bits. */
    uint64_t bit = UINT64_C(1) << (page + page / 64) % 64, pages = chunk->pages;
    if (!(pages & bit))
        pages = atomic_fetch_or(&chunk->pages, bit) | bit;
    if (__builtin_popcountll(pages) < DENSE_PAGES)
        return false;
    collapse(chunk, host);
    return true;
}

struct interval huge_note_use(const struct mapping *mapping, uint64_t address)
{
    if (!mapping->offset)
        return mapping->at;
    uint64_t start = (uint64_t)mapping->host, host = start + (address - mapping->at.start);
    struct interval whole = interval_block(host, DEVICE_HUGE_BYTES);
    struct interval part =
        interval_common(whole, (struct interval){start, start + interval_bytes(mapping->at)});
    if (interval_bytes(part) == DEVICE_HUGE_BYTES &&
        !note_page(mapping->offset + (part.start - start), part.start,
                   (host - part.start) / ISA_PAGE_BYTES))
        return interval_block(address, ISA_PAGE_BYTES);
    return (struct interval){address - (host - part.start), address + (part.end - host)};
}

void huge_after_fork(void)
{
    make_locks();
}
