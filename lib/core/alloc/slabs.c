#include "core/alloc/slabs.h"

#include "base/error.h"
#include "base/util.h"
#include "core/alloc/advice.h"
#include "core/alloc/backing.h"
#include "core/alloc/request.h"
#include "core/observe/events.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/queue.h>
#include <unistd.h>

enum {
    MOST_SLOTS = 64,
    STEP_BITS = 2, /* There are four sizes of slot in each doubling. */
    BINS = 64 << STEP_BITS,
    LEAST_ALIGNMENT = 256, /* That of hipMalloc and cudaMalloc. */
};

/* The largest slab that has several slots. Also the most by which a size is rounded up. */
#define SLAB_BYTES (2 * UMX_MIB)

/* A pool that grows keeps this much idle memory, or twice its peak use if that is more. */
#define LEAST_IDLE_LIMIT (64 * UMX_MIB)

struct umx_slab {
    umx_pool *pool;
    char *first;
    size_t slot_bytes, bytes;
    uint64_t all_slots, free_slots; /* A bit for each. A retired slot is in neither. */
    LIST_ENTRY(umx_slab) in_bin;    /* While a slot is free. */
    TAILQ_ENTRY(umx_slab) in_idle;  /* While all are. */
    struct umx_detail fresh;        /* Of a block that has just been taken from it. */
};

TAILQ_HEAD(slab_queue, umx_slab);

struct umx_pool {
    pthread_mutex_t lock;
    umx_pool_info info; /* Its kind, device and alignment never change. */
    bool is_closed;
    /* In order of release: slabs with no usable slot, then the longest idle. */
    struct slab_queue idle;
    LIST_HEAD(, umx_slab) bins[BINS];

    umx_options options;
    bool is_inherited; /* It came through fork, and only the parent's runtime has its memory. */
    char tag[UMX_TAG_MAX + 1];
    LIST_ENTRY(umx_pool) in_process;
};

/* ---- The process's pools, for fork ----------------------------------------------------------- */

static pthread_mutex_t pools_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, umx_pool) pools;

static void before_fork(void)
{
    umx_pool *pool;
    pthread_mutex_lock(&pools_lock);
    LIST_FOREACH (pool, &pools, in_process)
        pthread_mutex_lock(&pool->lock);
}

static void after_fork(void)
{
    umx_pool *pool;
    LIST_FOREACH (pool, &pools, in_process)
        pthread_mutex_unlock(&pool->lock);
    pthread_mutex_unlock(&pools_lock);
}

static void in_child(void)
{
    umx_pool *pool;
    LIST_FOREACH (pool, &pools, in_process)
        pool->is_inherited = pool->info.kind != UMX_KIND_SYSTEM;
    after_fork();
}

static void watch_forks(void)
{
    pthread_atfork(before_fork, after_fork, in_child);
}

static void enlist(umx_pool *pool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    pthread_mutex_lock(&pools_lock);
    LIST_INSERT_HEAD(&pools, pool, in_process);
    pthread_mutex_unlock(&pools_lock);
}

static void dispose(umx_pool *pool)
{
    pthread_mutex_lock(&pools_lock);
    LIST_REMOVE(pool, in_process);
    pthread_mutex_unlock(&pools_lock);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* ---- Sizes ----------------------------------------------------------------------------------- */

/* `umx trace` knows only the runtime's allocations. So that it can tell a pool's blocks apart, and
 * see where each ends, a traced pool gets a slab of the exact size for each. */
static bool is_traced(void)
{
    return umx_trace_label;
}

/* The power of two just below a size, which is above 1. */
static unsigned doubling_of(size_t bytes)
{
    return 63u - (unsigned)__builtin_clzll(bytes - 1);
}

static size_t bin_of(size_t slot_bytes)
{
    slot_bytes = MAX(slot_bytes, LEAST_ALIGNMENT);
    unsigned shift = doubling_of(slot_bytes) - STEP_BITS;
    return (shift << STEP_BITS) + ((slot_bytes - 1) >> shift);
}

static size_t slot_bytes_for(const umx_pool *pool, size_t bytes)
{
    if (is_traced())
        return bytes;
    bytes = umx_round_up(bytes, pool->info.alignment);
    return umx_round_up(bytes, MIN((size_t)1 << (doubling_of(bytes) - STEP_BITS), SLAB_BYTES));
}

/* ---- Slots, with the pool locked ------------------------------------------------------------- */

static void offer(struct umx_slab *slab)
{
    LIST_INSERT_HEAD(&slab->pool->bins[bin_of(slab->slot_bytes)], slab, in_bin);
}

static void make_idle(struct umx_slab *slab)
{
    if (slab->all_slots)
        TAILQ_INSERT_TAIL(&slab->pool->idle, slab, in_idle);
    else
        TAILQ_INSERT_HEAD(&slab->pool->idle, slab, in_idle);
    slab->pool->info.idle_bytes += slab->bytes;
}

static void end_idle(struct umx_slab *slab)
{
    TAILQ_REMOVE(&slab->pool->idle, slab, in_idle);
    slab->pool->info.idle_bytes -= slab->bytes;
}

/* A free slot of up to twice the size is better than more memory. */
static struct umx_slab *find_room(umx_pool *pool, size_t slot_bytes)
{
    size_t first = bin_of(slot_bytes), end = MIN(first + (1u << STEP_BITS) + 1, BINS);
    struct umx_slab *slab;
    for (size_t bin = first; bin < end; bin++)
        LIST_FOREACH (slab, &pool->bins[bin], in_bin)
            if (slab->slot_bytes >= slot_bytes)
                return slab;
    return NULL;
}

static void *take_slot(struct umx_slab *slab)
{
    umx_pool_info *info = &slab->pool->info;
    if (slab->free_slots == slab->all_slots)
        end_idle(slab);
    size_t slot = (size_t)__builtin_ctzll(slab->free_slots);
    slab->free_slots &= slab->free_slots - 1;
    if (!slab->free_slots)
        LIST_REMOVE(slab, in_bin);
    info->blocks++;
    info->used_bytes += slab->slot_bytes;
    info->peak_bytes = MAX(info->peak_bytes, info->used_bytes);
    return slab->first + slot * slab->slot_bytes;
}

static void give_slot(struct umx_slab *slab, const char *block, bool retire)
{
    uint64_t slot = UINT64_C(1) << (size_t)(block - slab->first) / slab->slot_bytes;
    if (!retire && !slab->free_slots)
        offer(slab);
    if (retire)
        slab->all_slots &= ~slot;
    else
        slab->free_slots |= slot;
    if (slab->free_slots == slab->all_slots)
        make_idle(slab);
    slab->pool->info.blocks--;
    slab->pool->info.used_bytes -= slab->slot_bytes;
}

/* ---- Releasing ------------------------------------------------------------------------------- */

static umx_status release_slabs(struct slab_queue *slabs, bool is_inherited)
{
    umx_status status = UMX_OK;
    for (struct umx_slab *slab = TAILQ_FIRST(slabs), *next; slab; slab = next) {
        next = TAILQ_NEXT(slab, in_idle);
        if (umx_kind_can_move(slab->fresh.kind))
            umx_events_verify();
        if (!is_inherited && umx_backing_put(slab->fresh.kind, &slab->fresh.backing))
            status = UMX_ERR_RUNTIME;
        free(slab);
    }
    return status;
}

/* Unlocks a pool, and releases its idle slabs down to `keep` bytes. */
static umx_status unlock_and_trim(umx_pool *pool, size_t keep)
{
    struct slab_queue unwanted = TAILQ_HEAD_INITIALIZER(unwanted);
    struct umx_slab *slab;
    while ((slab = TAILQ_FIRST(&pool->idle)) &&
           (pool->info.idle_bytes > keep || !slab->all_slots)) {
        end_idle(slab);
        if (slab->free_slots)
            LIST_REMOVE(slab, in_bin);
        pool->info.held_bytes -= slab->bytes;
        TAILQ_INSERT_TAIL(&unwanted, slab, in_idle);
    }
    bool is_inherited = pool->is_inherited;
    pthread_mutex_unlock(&pool->lock);
    return release_slabs(&unwanted, is_inherited);
}

/* A closed pool releases each slab that becomes idle, and is freed with its last block. */
static umx_status unlock_and_wind_down(umx_pool *pool)
{
    bool is_over = pool->is_closed && !pool->info.blocks;
    umx_status status = unlock_and_trim(pool, pool->is_closed ? 0 : SIZE_MAX);
    if (is_over)
        dispose(pool);
    return status;
}

umx_status umx_slabs_trim(umx_pool *pool, size_t keep)
{
    pthread_mutex_lock(&pool->lock);
    return unlock_and_trim(pool, keep);
}

umx_status umx_slabs_close(umx_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_closed = true;
    return unlock_and_wind_down(pool);
}

umx_status umx_slabs_give(void *block, const struct umx_detail *detail)
{
    struct umx_slab *slab = detail->slab;
    umx_pool *pool = slab->pool;
    if (!pool->is_inherited)
        UMX_TRY(umx_advice_undo(block, detail, &slab->fresh));
    pthread_mutex_lock(&pool->lock);
    give_slot(slab, block, detail->has_lasting_advice);
    /* The block is free, whatever becomes of its slab. */
    unlock_and_wind_down(pool);
    return UMX_OK;
}

/* ---- Growing --------------------------------------------------------------------------------- */

static umx_status fill_slab(struct umx_slab *slab, size_t slots)
{
    void *first;
    slab->bytes = slots * slab->slot_bytes;
    slab->all_slots = slab->free_slots = UINT64_MAX >> (MOST_SLOTS - slots);
    struct umx_request request = {
        .kind = slab->pool->info.kind, .bytes = slab->bytes, .for_pool = true};
    UMX_TRY(umx_request_make(request, &slab->pool->options, &slab->fresh, &first));
    slab->first = first;
    slab->fresh.slab = slab;
    slab->fresh.pool_bytes = slab->slot_bytes;
    return UMX_OK;
}

static umx_status make_slab(umx_pool *pool, size_t slot_bytes, struct umx_slab **made)
{
    struct umx_slab *slab = malloc(sizeof *slab);
    if (!slab)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory for a record");
    slab->pool = pool;
    slab->slot_bytes = slot_bytes;
    size_t slots = is_traced() ? 1 : MIN(MAX(SLAB_BYTES / slot_bytes, 1), MOST_SLOTS);
    umx_status status = fill_slab(slab, slots);
    if (status == UMX_ERR_NO_MEMORY) {
        umx_slabs_trim(pool, 0);
        status = fill_slab(slab, 1);
    }
    if (status)
        free(slab);
    else
        *made = slab;
    return status;
}

static void add_slab(struct umx_slab *slab)
{
    offer(slab);
    make_idle(slab);
    slab->pool->info.held_bytes += slab->bytes;
    slab->pool->info.growths++;
}

umx_status umx_slabs_take(umx_pool *pool, size_t bytes, struct umx_detail *detail, void **block)
{
    if (pool->is_inherited)
        return umx_fail(UMX_ERR_UNSUPPORTED, "a forked child cannot use its parent's %s memory",
                        umx_kind_name(pool->info.kind));
    size_t slot_bytes = slot_bytes_for(pool, bytes);
    pthread_mutex_lock(&pool->lock);
    struct umx_slab *slab = find_room(pool, slot_bytes);
    if (!slab) {
        /* Sizes that never come again would otherwise pile up. */
        unlock_and_trim(pool, MAX(2 * pool->info.peak_bytes, LEAST_IDLE_LIMIT));
        UMX_TRY(make_slab(pool, slot_bytes, &slab));
        pthread_mutex_lock(&pool->lock);
        add_slab(slab);
    }
    *block = take_slot(slab);
    pthread_mutex_unlock(&pool->lock);
    *detail = slab->fresh;
    return UMX_OK;
}

/* ---- The pool itself ------------------------------------------------------------------------- */

umx_status umx_slabs_open(umx_kind kind, const umx_options *options, umx_pool **pool)
{
    umx_pool *made = calloc(1, sizeof *made);
    if (!made)
        return umx_fail(UMX_ERR_NO_MEMORY, "out of host memory");
    /* Advice applies to whole pages, so blocks that can take advice never share a page. */
    size_t least = umx_kind_can_move(kind) ? (size_t)getpagesize() : LEAST_ALIGNMENT;
    made->info = (umx_pool_info){.size = sizeof made->info,
                                 .kind = kind,
                                 .device = options->device,
                                 .alignment = MAX(options->alignment, least)};
    snprintf(made->tag, sizeof made->tag, "%s", options->tag ? options->tag : "");
    made->options = *options;
    made->options.tag = made->tag;
    /* HIP starts each managed allocation on a page, and padding would hide overruns from a trace.
     */
    if (!is_traced() || !umx_runtime_expects_kfd())
        made->options.alignment = made->info.alignment;
    pthread_mutex_init(&made->lock, NULL);
    TAILQ_INIT(&made->idle);
    enlist(made);
    *pool = made;
    return UMX_OK;
}

const char *umx_slabs_tag(const umx_pool *pool)
{
    return pool->tag;
}

umx_pool_info umx_slabs_describe(umx_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    umx_pool_info info = pool->info;
    pthread_mutex_unlock(&pool->lock);
    return info;
}
