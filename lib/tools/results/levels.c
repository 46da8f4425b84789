#include "tools/results/levels.h"

#include "base/list.h"
#include "base/util.h"
#include "gpus/catalogue.h"

#include <math.h>
#include <stdlib.h>

/* Within a level, the times are at most `flatness` apart, and the largest size is at least
 * `least_width` times the smallest. Each level takes at least `least_rise` times as long as the one
 * before it. */
static const double flatness = 1.1, least_width = 2, least_rise = 1.25;

/* The first cache of every GPU in the catalogue holds this much. */
static const double smallest_l1_bytes = 16 * UMX_KIB;

/* At this many times the largest cache, nearly every load goes to memory. */
static const double caches_in_memory = 4;

struct umx_rows umx_latency_sweep(struct umx_rows rows)
{
    struct umx_rows sweep = WHERE(rows, .probe = "latency", .name = "chase", .status = UMX_ROW_OK);
    struct umx_rows off = WHERE(sweep, .xnack = UMX_NO);
    return umx_rows_count(off) ? off : sweep;
}

struct point {
    double bytes, latency_ns;
};

static int by_size(const void *left, const void *right)
{
    return umx_ascending(&((const struct point *)left)->bytes,
                         &((const struct point *)right)->bytes);
}

/* How many points, from the first on, have nearly the same time. */
static size_t flat_run(const struct point *points, size_t count)
{
    double least = points->latency_ns, most = least;
    for (size_t i = 1; i < count; i++) {
        least = fmin(least, points[i].latency_ns);
        most = fmax(most, points[i].latency_ns);
        if (most > flatness * least)
            return i;
    }
    return count;
}

/* The climb to a level can be so slow that its last part looks flat. Then the level itself follows
 * with little rise, and takes the place of that part. */
static void add_level(struct umx_levels *levels, const struct point *points, size_t count)
{
    struct umx_level level = {.least_bytes = points->bytes,
                              .most_bytes = points[count - 1].bytes,
                              .latency_ns = points[count / 2].latency_ns};
    if (levels->count > 0) {
        const struct umx_level *last = &levels->each[levels->count - 1];
        if (level.latency_ns < least_rise * last->latency_ns) {
            level.least_bytes = last->least_bytes;
            levels->count--;
        }
    }
    if (levels->count < UMX_MOST_LEVELS)
        levels->each[levels->count++] = level;
}

static bool spans(const struct umx_level *level, double bytes)
{
    return level->least_bytes <= bytes && bytes <= level->most_bytes;
}

/* A cache that is split among the parts of a GPU gives one thread only some of its size. So a level
 * is named after a cache if it includes a quarter of that size. */
static void name_level(struct umx_level *level, const struct umx_gpu_facts *gpu)
{
    const struct umx_platform *platform = umx_platform_named(gpu->platform);
    double outer_bytes = platform ? (double)(platform->outer_cache_mib * UMX_MIB) : 0;
    double largest = fmax(gpu->cache_bytes, outer_bytes);
    level->is_memory = largest > 0 && level->most_bytes >= caches_in_memory * largest;
    if (level->is_memory)
        level->name = "memory";
    else if (spans(level, gpu->cache_bytes / 4))
        level->name = "L2 cache";
    else if (level->least_bytes < smallest_l1_bytes)
        level->name = "L1 cache";
    else if (spans(level, outer_bytes / 4))
        level->name = "Infinity Cache";
    else
        level->name = "unnamed level";
}

struct umx_levels umx_levels_of(struct umx_rows sweep, const struct umx_gpu_facts *gpu)
{
    struct umx_levels levels = {0};
    struct point *points = NULL;
    size_t count = 0;
    EACH_ROW (row, sweep)
        if (row->bytes > 0 && row->latency_ns > 0 && row->stable != UMX_NO)
            *UMX_APPEND(points, count) = (struct point){row->bytes, row->latency_ns};
    if (count == 0)
        return levels;
    qsort(points, count, sizeof *points, by_size);
    for (size_t from = 0; from < count;) {
        size_t length = flat_run(points + from, count - from);
        bool is_level = points[from + length - 1].bytes >= least_width * points[from].bytes;
        if (is_level)
            add_level(&levels, points + from, length);
        from += is_level ? length : 1;
    }
    free(points);
    for (size_t i = 0; i < levels.count; i++)
        name_level(&levels.each[i], gpu);
    return levels;
}
