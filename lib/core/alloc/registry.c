/* The address space is cut into regions of 64 MiB, and each region belongs to a shard: an index
 * with its own lock. glibc gives each thread's arena its own region, so threads seldom want the
 * same lock. One more shard holds the blocks that cross from one region into another, and a lookup
 * tries it second. Only umx_registry_lock() holds more than one lock.
 *
 * A program often frees the block that it allocated last, and malloc often returns the block that
 * was freed last. So each shard remembers the slot of its latest block, and neither case needs a
 * search. A freed block keeps that slot until the shard is used in any other way. */
#include "core/alloc/registry.h"

#include "base/error.h"
#include "core/alloc/index.h"

#include <pthread.h>

enum { REGION_SHIFT = 26, REGION_SHARDS = 53, SHARDS = REGION_SHARDS + 1, REMEMBERED_FREES = 64 };

enum latest_state {
    NO_BLOCK,
    LIVE,
    FREED, /**< The record is still in the index, but owns nothing. */
};

/** The slot of the block that a shard has added, found or freed last. */
struct latest {
    struct umx_record *record;
    uintptr_t base;
    struct umx_cursor at;
    enum latest_state state;
};

struct shard {
    _Alignas(128) pthread_mutex_t lock;
    struct latest latest;
    struct umx_index index;
    size_t frees;
    uintptr_t freed[REMEMBERED_FREES]; /* Only to tell a double free from a foreign pointer. */
};

/* A zeroed mutex is an initialised one in every Linux C library. */
static struct shard shards[SHARDS];
static struct shard *const crossing = &shards[REGION_SHARDS];

static struct shard *shard_of(uintptr_t address)
{
    return &shards[(uint32_t)(address >> REGION_SHIFT) % REGION_SHARDS];
}

static void remember(struct shard *shard, uintptr_t base, struct umx_cursor at)
{
    shard->latest = (struct latest){umx_index_record(&shard->index, at), base, at, LIVE};
}

/* Call it before any search of the index. */
static void remove_freed(struct shard *shard)
{
    if (shard->latest.state == FREED) {
        umx_index_remove(&shard->index, shard->latest.at);
        shard->latest.state = NO_BLOCK;
    }
}

static bool add_to(struct shard *shard, uintptr_t base, const struct umx_record *record)
{
    struct latest *latest = &shard->latest;
    if (latest->state == FREED && latest->base == base && record->bytes <= latest->record->bytes) {
        *latest->record = *record;
        latest->state = LIVE;
        return true;
    }
    struct umx_cursor at;
    remove_freed(shard);
    latest->state = NO_BLOCK;
    if (!umx_index_insert(&shard->index, base, record, &at))
        return false;
    remember(shard, base, at);
    return true;
}

umx_status umx_registry_add(uintptr_t base, const struct umx_record *record)
{
    bool crosses = (base ^ (base + record->bytes - 1)) >> REGION_SHIFT;
    struct shard *shard = crosses ? crossing : shard_of(base);
    pthread_mutex_lock(&shard->lock);
    bool added = add_to(shard, base, record);
    pthread_mutex_unlock(&shard->lock);
    return added ? UMX_OK : umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a record");
}

static bool reaches(const struct umx_index *index, struct umx_cursor at, uintptr_t address)
{
    return umx_index_base(index, at) + umx_index_record(index, at)->bytes > address;
}

static bool search(struct shard *shard, uintptr_t address)
{
    struct umx_cursor at;
    remove_freed(shard);
    if (!umx_index_seek(&shard->index, address, &at) || !reaches(&shard->index, at, address))
        return false;
    remember(shard, umx_index_base(&shard->index, at), at);
    return true;
}

/* Finds the block that holds an address, and makes it the latest block of its shard. Returns that
 * shard, locked, or NULL if there is no such block. */
static inline struct shard *find_and_lock(uintptr_t address)
{
    for (struct shard *shard = shard_of(address);; shard = crossing) {
        pthread_mutex_lock(&shard->lock);
        const struct latest *latest = &shard->latest;
        if ((latest->base == address && latest->state == LIVE) || search(shard, address))
            return shard;
        pthread_mutex_unlock(&shard->lock);
        if (shard == crossing)
            return NULL;
    }
}

static bool freed_lately(struct shard *shard, uintptr_t base)
{
    bool found = false;
    pthread_mutex_lock(&shard->lock);
    for (size_t i = 0; i < REMEMBERED_FREES; i++)
        found |= shard->freed[i] == base;
    pthread_mutex_unlock(&shard->lock);
    return found;
}

static umx_status explain_missing(uintptr_t base)
{
    if (freed_lately(shard_of(base), base) || freed_lately(crossing, base))
        return umx_fail(UMX_ERR_DOUBLE_FREE, "double free: %p was already freed", (void *)base);
    return umx_fail(UMX_ERR_NOT_FOUND,
                    "foreign pointer: %p was not allocated by umx, or was freed long ago",
                    (void *)base);
}

umx_status umx_registry_take(uintptr_t base, struct umx_record *record)
{
    struct shard *shard = find_and_lock(base);
    if (!shard)
        return explain_missing(base);

    umx_status status = UMX_OK;
    uintptr_t start = shard->latest.base;
    *record = *shard->latest.record;
    if (start == base) {
        shard->latest.state = FREED;
        shard->freed[shard->frees++ % REMEMBERED_FREES] = base;
    } else {
        status = umx_fail(UMX_ERR_INTERIOR, "interior pointer: %p is %zu bytes inside '%s' at %p",
                          (void *)base, base - start, umx_record_tag(record), (void *)start);
    }
    pthread_mutex_unlock(&shard->lock);
    return status;
}

bool umx_registry_visit(uintptr_t address, umx_record_visitor *visit, void *context)
{
    struct shard *shard = find_and_lock(address);
    if (!shard)
        return false;
    visit(shard->latest.base, shard->latest.record, context);
    pthread_mutex_unlock(&shard->lock);
    return true;
}

umx_status umx_registry_with(uintptr_t address, umx_record_visitor *visit, void *context)
{
    if (!umx_registry_visit(address, visit, context))
        return umx_fail(UMX_ERR_NOT_FOUND, "no live umx block holds %p", (void *)address);
    return UMX_OK;
}

void umx_registry_each(uintptr_t start, uintptr_t end, umx_record_visitor *visit, void *context)
{
    for (struct shard *shard = shards; shard < shards + SHARDS; shard++) {
        struct umx_index *index = &shard->index;
        struct umx_cursor at;
        pthread_mutex_lock(&shard->lock);
        remove_freed(shard);
        for (bool more = umx_index_seek(index, end - 1, &at); more && reaches(index, at, start);
             more = umx_index_previous(index, &at))
            visit(umx_index_base(index, at), umx_index_record(index, at), context);
        pthread_mutex_unlock(&shard->lock);
    }
}

void umx_registry_lock(void)
{
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_lock(&shards[i].lock);
}

void umx_registry_unlock(void)
{
    for (size_t i = 0; i < SHARDS; i++)
        pthread_mutex_unlock(&shards[i].lock);
}
