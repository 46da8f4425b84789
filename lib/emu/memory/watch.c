#include "emu/memory/watch.h"

#include "emu/memory/lock.h"
#include "emu/memory/spans.h"
#include "emu/memory/touch.h"

#include <sys/param.h>

enum {
    MOST_WATCHES = 128,
    MOST_TURNS = 256, /**< For one mapping. A turn is the time between two kernels that use it. */
    MOST_COUNTS = 32, /**< In one turn. Kernels that use other host memory count it too. */
};

enum state { IDLE, WATCHING, TOUCHED };

struct watch {
    struct interval at;   /**< For the GPU. */
    struct interval host; /**< The same pages, for the CPU. */
    enum state state;
    unsigned turns, counts;
    uint64_t touched;
    uint64_t users; /**< The queues whose running kernels have reached it, and so set its bits. */
    bool is_used;
};

/** What smaps shows of the mappings that hold a watch's pages. */
struct tally {
    uint64_t referenced;
    bool has_others; /**< They hold other pages too. */
    bool is_shared;  /**< Their accessed bits cannot be cleared. */
};

static struct intervals watches = {.record_bytes = sizeof(struct watch)};

#define WATCHES_FOREACH(watch, range)                                        \
    for (struct watch * (watch) = intervals_first(&watches, range); (watch); \
         (watch) = intervals_next(&watches, watch, range))

/* The accessed bits of a page on a GPU decide when it returns, so a watch must not clear them. */
static bool is_on_host(const struct watch *watch)
{
    for (struct span *span = spans_first(watch->host); span; span = spans_next(span, watch->host))
        if (span->holder)
            return false;
    return true;
}

static void add_vma(struct tally *tally, const struct vma *vma, struct interval host)
{
    if (vma->at.end <= host.start || host.end <= vma->at.start)
        return;
    tally->referenced += vma->referenced;
    tally->has_others |= vma->at.start < host.start || vma->at.end > host.end;
    tally->is_shared |= vma->kind == VMA_FILE || vma->kind == VMA_DEVICE;
}

static void take_tallies(struct watch *const *list, size_t count, struct tally *tallies)
{
    uint64_t end = 0;
    for (size_t i = 0; i < count; i++) {
        end = MAX(end, list[i]->host.end);
        tallies[i] = (struct tally){0};
    }
    struct vma_reader reader;
    struct vma vma = {0};
    vma_open(&reader, true);
    while (vma.at.end < end && vma_next(&reader, &vma))
        for (size_t i = 0; i < count; i++)
            add_vma(&tallies[i], &vma, list[i]->host);
    vma_close(&reader);
}

/* smaps gives one count for a whole mapping. If that has other pages too, clear the watched pages
 * and count again: the difference is their share. */
static void settle_counts(struct watch *const *list, size_t count)
{
    struct tally tallies[MOST_WATCHES];
    take_tallies(list, count, tallies);
    for (size_t i = 0; i < count; i++) {
        struct tally tally = tallies[i];
        list[i]->touched = tally.referenced;
        if (tally.referenced && tally.has_others && !tally.is_shared) {
            touch_clear(list[i]->host);
            take_tallies(list + i, count - i, tallies + i);
            list[i]->touched -= MIN(tallies[i].referenced, tally.referenced);
        }
        list[i]->state = tally.is_shared ? IDLE : list[i]->touched ? TOUCHED : WATCHING;
    }
}

/** One reading of smaps serves all the watches that @p job may go on to reach. */
static void count_touches(const struct job *job)
{
    static uint64_t counted_for;
    struct watch *list[MOST_WATCHES];
    size_t count = 0;
    if (counted_for == job->serial)
        return;
    counted_for = job->serial;
    WATCHES_FOREACH(watch, EVERYWHERE)
    {
        if (watch->state != WATCHING || watch->users)
            continue;
        if (watch->counts++ == MOST_COUNTS || !is_on_host(watch))
            watch->state = IDLE;
        else
            list[count++] = watch;
    }
    if (count > 0)
        settle_counts(list, count);
}

void watch_note(const struct job *job, const struct mapping *mapping)
{
    uint64_t host = (uint64_t)mapping->host;
    struct watch fresh = {.at = mapping->at, .host = {host, host + interval_bytes(mapping->at)}};
    struct watch *old = intervals_first(&watches, fresh.at);
    /* Every kernel reads its arguments from a buffer, which is not watched. */
    if (!mapping->is_buffer || (old && old->state != IDLE))
        count_touches(job);
    if (old && old->at.start == fresh.at.start && old->at.end == fresh.at.end &&
        old->host.start == host) {
        old->users |= job->queue_bit;
        return;
    }
    fresh.users = job->queue_bit;
    for (; old; old = intervals_first(&watches, fresh.at))
        intervals_erase(&watches, old->at);
    if (watches.count < MOST_WATCHES)
        intervals_insert(&watches, &fresh);
}

void watch_mark_used(struct interval at)
{
    memory_lock();
    WATCHES_FOREACH(watch, at)
    watch->is_used = true;
    memory_unlock();
}

static bool can_watch(const struct watch *watch)
{
    return !watch->users && watch->turns < MOST_TURNS && is_on_host(watch) &&
           touch_support().touches;
}

void watch_restart(const struct job *job, void (*tell)(struct interval at, uint64_t touched_bytes))
{
    bool settled = false;
    memory_lock();
    WATCHES_FOREACH(watch, EVERYWHERE)
    {
        if (watch->state == WATCHING && !is_on_host(watch))
            watch->state = IDLE;
        if (!(watch->users & job->queue_bit))
            continue;
        bool is_wanted = watch->is_used && tell;
        if (is_wanted && watch->state != IDLE)
            tell(watch->at, watch->touched);
        *watch = (struct watch){.at = watch->at,
                                .host = watch->host,
                                .turns = watch->turns,
                                .users = watch->users & ~job->queue_bit};
        if (!is_wanted || !can_watch(watch))
            continue;
        /* One touch of a huge page would count as 2 MiB. */
        if (touch_split_in_place(watch->host) || !settled)
            touch_settle(0);
        settled = true;
        touch_clear(watch->host);
        watch->state = WATCHING;
        watch->turns++;
    }
    memory_unlock();
}

bool watch_overlaps(struct interval host)
{
    WATCHES_FOREACH(watch, EVERYWHERE)
    {
        if (watch->host.start < host.end && host.start < watch->host.end)
            return true;
    }
    return false;
}

void watch_after_fork(void)
{
    watches = (struct intervals){.record_bytes = sizeof(struct watch)};
}
