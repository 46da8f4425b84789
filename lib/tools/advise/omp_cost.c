/* Kernels keep the time that the emulator gave them, less what the traced mode added. Each way then
 * adds its own copies, or its faults and its traffic over the link. LLVM's runtime copies through
 * pinned or locked memory, so its copies have the pinned rates. */
#include "tools/advise/omp_cost.h"

#include "base/util.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GRANULE (2.0 * UMX_MIB)

/* glibc's mmap threshold starts at the first and can grow to the second. */
#define SURELY_IN_HEAP (128.0 * UMX_KIB)
#define MAYBE_IN_HEAP (32.0 * UMX_MIB)

/* An array and its neighbours are taken to fill at least this much of a granule. */
#define FILLED_SHARE 0.5

/* The trace counts a whole sector for each read of a scalar, of which the link carries a word. */
#define SECTOR_BYTES 64.0
#define WORD_BYTES 8.0

/* What Linux first maps of a stack. It also stands for a program's static data. */
#define STACK_BYTES (132.0 * UMX_KIB)

/* From this size the runtime locks the host's pages for a copy. */
#define LOCKED_COPY_BYTES (1.0 * UMX_MIB)

/* A kernel's passes over an array, where the trace has not counted its bytes. */
#define LEAST_PASSES 0.1
#define MOST_PASSES 100.0

typedef struct umx_omp_tally tally;

/** What all the launches of one kernel do. The tallies count launches, which arrays share. */
struct load {
    double traced_bytes, bytes; /**< That no cache serves: as traced, and after --scale. */
    double paged_bytes;         /**< Of the latter, those in an APU's host memory. */
    double link_launches, link_read, link_written;
    tally faults, returns;
};

static double seconds_for(const struct umx_node *node, enum umx_rate rate, tally moves)
{
    if (!(moves.count > 0))
        return 0;
    return moves.count * umx_curve_seconds(&node->rates[rate], fmax(moves.bytes / moves.count, 1));
}

static double per_byte(const struct umx_node *node, enum umx_rate rate)
{
    return umx_curve_seconds(&node->rates[rate], UMX_GIB) / UMX_GIB;
}

static tally sum(tally a, tally b)
{
    return (tally){.count = a.count + b.count, .bytes = a.bytes + b.bytes};
}

static tally less(tally a, tally b)
{
    return (tally){.count = fmax(a.count - b.count, 0), .bytes = fmax(a.bytes - b.bytes, 0)};
}

/* One fault serves all the arrays of a launch. */
static tally shared(tally a, tally b)
{
    return (tally){.count = fmax(a.count, b.count), .bytes = a.bytes + b.bytes};
}

static bool is_in(const struct umx_omp_array *array, const char *place)
{
    return strcmp(array->place, place) == 0;
}

static double growth_of(const struct umx_omp_job *job, const struct umx_omp_array *array)
{
    return umx_scale_of(job->given, array->bytes);
}

double umx_omp_size_of(const struct umx_omp_job *job, const struct umx_omp_array *array)
{
    return array->bytes * growth_of(job, array);
}

/* A part that is a scalar, or the one page that holds it, does not grow with its array. */
static tally grown(const struct umx_omp_job *job, const struct umx_omp_array *array, tally parts)
{
    bool is_whole = parts.bytes >= parts.count * array->bytes;
    if (is_whole || parts.bytes > parts.count * UMX_PAGE_BYTES)
        parts.bytes *= growth_of(job, array);
    return parts;
}

static tally turns_before(struct umx_omp_case at, const struct umx_omp_array *array,
                          const struct umx_omp_use *use)
{
    tally turns = grown(at.job, array, use->cpu_turns), unsized = use->unsized_turns;
    if (at.ends & UMX_OMP_DOUBT_CPU)
        return sum(turns, grown(at.job, array, sum(unsized, use->possible_turns)));
    unsized.bytes = fmin(unsized.bytes, unsized.count * UMX_PAGE_BYTES);
    return sum(turns, unsized);
}

static tally all_turns(struct umx_omp_case at, const struct umx_omp_array *array)
{
    tally turns = {0};
    OMP_USES (use, array)
        turns = sum(turns, turns_before(at, array, use));
    return turns;
}

double umx_omp_turns_of(struct umx_omp_case at, const struct umx_omp_array *array)
{
    return all_turns(at, array).count;
}

/* ---- Copies ---------------------------------------------------------------------------------- */

/* One map for each block, and an update each way around each turn of the CPU. */
static struct umx_omp_copies copies_of_new_maps(struct umx_omp_case at,
                                                const struct umx_omp_array *array)
{
    double size = umx_omp_size_of(at.job, array);
    tally turns = all_turns(at, array);
    tally first = {.count = array->used.count, .bytes = array->used.count * size};
    tally last = {.count = array->written.count, .bytes = array->written.count * size};
    return (struct umx_omp_copies){sum(first, turns), last.count > 0 ? sum(last, turns) : last};
}

/* In the best case the CPU changes one page in each such turn, and only that page is updated. */
static tally fewest_of(const struct umx_omp_array *array, tally copies, tally doubtful)
{
    tally turns = {0};
    OMP_USES (use, array)
        turns = sum(turns, use->unsized_turns);
    copies = less(copies, doubtful);
    if (copies.count > turns.count)
        copies.bytes =
            fmax(copies.bytes - turns.bytes, 0) + fmin(turns.bytes, turns.count * UMX_PAGE_BYTES);
    return copies;
}

struct umx_omp_copies umx_omp_copies_of(struct umx_omp_case at, const struct umx_omp_array *array)
{
    tally in = array->copies_in, out = array->copies_out;
    if (at.way == UMX_WAY_TARGET_DATA && array->needs_maps)
        return copies_of_new_maps(at, array);
    if (at.way == UMX_WAY_TARGET_DATA) {
        in = less(in, array->needless_in);
        out = less(out, array->needless_out);
    }
    if (at.way == UMX_WAY_TARGET_DATA && !(at.ends & UMX_OMP_DOUBT_CPU)) {
        in = fewest_of(array, in, array->doubtful_in);
        out = fewest_of(array, out, array->doubtful_out);
    }
    return (struct umx_omp_copies){grown(at.job, array, in), grown(at.job, array, out)};
}

/* ROCr copies locked memory with a kernel. On an APU that kernel crosses no link, so it is fast. */
static double seconds_of_copies(const struct umx_node *node, enum umx_rate rate, tally copies)
{
    if (!umx_node_is_apu(node) || copies.bytes < copies.count * LOCKED_COPY_BYTES)
        return seconds_for(node, rate, copies);
    return seconds_for(node, UMX_RATE_LAUNCH, (tally){.count = copies.count}) +
           copies.bytes *
               (per_byte(node, UMX_RATE_HOST_READ) + per_byte(node, UMX_RATE_DEVICE_READ));
}

/** The turns for which `target update` copies too little to lock it. */
static tally small_updates(struct umx_omp_case at, const struct umx_omp_array *array)
{
    tally turns = all_turns(at, array);
    bool updates = at.way == UMX_WAY_TARGET_DATA || !array->remapped_at[0];
    return updates && turns.bytes < turns.count * LOCKED_COPY_BYTES ? turns : (tally){0};
}

static double seconds_with_updates(const struct umx_node *node, enum umx_rate rate, tally copies,
                                   tally updates)
{
    if (updates.count >= copies.count || updates.bytes > copies.bytes)
        return seconds_of_copies(node, rate, copies);
    return seconds_of_copies(node, rate, updates) +
           seconds_of_copies(node, rate, less(copies, updates));
}

static double copy_seconds(struct umx_omp_case at, const struct umx_omp_array *array)
{
    struct umx_omp_copies copies = umx_omp_copies_of(at, array);
    tally updates = small_updates(at, array);
    return seconds_with_updates(&at.job->target, UMX_RATE_PINNED_IN, copies.in, updates) +
           seconds_with_updates(&at.job->target, UMX_RATE_PINNED_OUT, copies.out, updates);
}

static double unmapped_copy_seconds(const struct umx_omp_job *job, tally copies)
{
    if (copies.bytes > copies.count * UMX_PAGE_BYTES)
        copies.bytes *= job->given->scale;
    return seconds_of_copies(&job->target, UMX_RATE_PINNED_IN, copies);
}

static double locked_copies(tally copies)
{
    return fmin(copies.count, floor(copies.bytes / LOCKED_COPY_BYTES));
}

/* With XNACK on, ROCm 6 maps locked pages only when the copy faults on them, and ROCm 5 at once.
 * The time of the traced copies tells which it was. */
static double lock_seconds(struct umx_omp_case at, double copying)
{
    const struct umx_omp_job *job = at.job;
    double count = 0;
    OMP_ARRAYS (array, at.rank) {
        struct umx_omp_copies copies = umx_omp_copies_of(at, array);
        count += locked_copies(copies.in) + locked_copies(copies.out);
    }
    double most = seconds_for(&job->target, UMX_RATE_FAULT, (tally){.count = count});
    bool is_seen = at.rank->transfer_seconds > 0 && !job->has_others && job->had_xnack &&
                   job->given->scale == 1 && strcmp(at.rank->mode, "maps") == 0 &&
                   job->traced.platform == job->target.platform;
    if (!is_seen)
        return at.ends & UMX_OMP_DOUBT_LOCKS ? most : 0;
    double excess = at.rank->transfer_seconds - copying;
    return count > 0 && excess > most / count / 2 ? excess : 0;
}

/* ---- Arrays that kernels use in place -------------------------------------------------------- */

static bool is_in_place(struct umx_omp_case at, const struct umx_omp_array *array)
{
    return !umx_way_copies(at.way) ||
           (at.way != UMX_WAY_TARGET_DATA && array->needs_maps && array->times_mapped == 0);
}

static bool has_own_pages(struct umx_omp_case at, const struct umx_omp_array *array)
{
    double size = umx_omp_size_of(at.job, array), growth = growth_of(at.job, array);
    bool in_heap = is_in(array, "heap");
    if (!in_heap && !is_in(array, "mapping"))
        return false;
    if (growth == 1 || (!in_heap && growth > 1))
        return !in_heap;
    return size > MAYBE_IN_HEAP || (size >= SURELY_IN_HEAP && !(at.ends & UMX_OMP_DOUBT_HEAP));
}

bool umx_omp_migrates(struct umx_omp_case at, const struct umx_omp_array *array)
{
    return !umx_node_is_apu(&at.job->target) && has_own_pages(at, array);
}

/** What kernels reach of all its blocks, in whole granules. */
static double reach_of(const struct umx_omp_job *job, const struct umx_omp_array *array)
{
    return fmin(array->used.count * umx_omp_size_of(job, array),
                array->used.bytes * growth_of(job, array) + array->used.count * GRANULE);
}

/* A fault takes a whole granule, and so serves the array's neighbours too. A block that is made
 * again, or grown, has granules that the trace has not counted. */
static tally first_faults(struct umx_omp_case at, const struct umx_omp_array *array,
                          const struct umx_omp_use *use)
{
    double growth = growth_of(at.job, array);
    tally own = use->first_touches, granules = use->new_granules;
    bool is_slow = at.ends & UMX_OMP_DOUBT_GRANULES;
    if (is_in(array, "pinned"))
        return (tally){0};
    if (is_in(array, "fixed"))
        return (tally){
            .count = granules.count,
            .bytes = granules.count > 0 ? fmax(own.bytes * growth, is_slow ? STACK_BYTES : 0) : 0};
    bool is_uncounted =
        has_own_pages(at, array) && (growth > 1 || array->used.count > array->blocks);
    own.bytes = growth == 1 ? own.bytes : fmin(own.bytes * growth, reach_of(at.job, array));
    if (is_uncounted)
        return own;
    if (is_slow && growth == 1)
        return (tally){.count = fmax(granules.count, has_own_pages(at, array) ? own.count : 0),
                       .bytes = fmax(granules.bytes, own.bytes)};
    if (growth == 1)
        own.bytes = fmax(is_in(array, "heap") ? 0 : own.bytes, granules.bytes * FILLED_SHARE);
    return (tally){.count = granules.count, .bytes = own.bytes};
}

static double traffic_end(struct umx_omp_case at)
{
    return at.ends & UMX_OMP_DOUBT_TRAFFIC ? MOST_PASSES : LEAST_PASSES;
}

static double migrating_bytes(struct umx_omp_case at)
{
    double bytes = 0;
    OMP_ARRAYS (array, at.rank)
        if (is_in_place(at, array) && umx_omp_migrates(at, array) && array->used.count > 0)
            bytes += reach_of(at.job, array) / array->used.count * array->blocks;
    return bytes;
}

static void load_migration(struct umx_omp_case at, const struct umx_omp_array *array,
                           const struct umx_omp_use *use, bool thrashes, struct load *load)
{
    tally trips = turns_before(at, array, use);
    if (trips.count > 0)
        trips.bytes = trips.count * fmin(ceil(trips.bytes / trips.count / GRANULE) * GRANULE,
                                         reach_of(at.job, array) / fmax(array->used.count, 1));
    if (thrashes)
        trips =
            (tally){.count = use->launches, .bytes = use->bytes_touched * growth_of(at.job, array)};
    load->faults = shared(load->faults, sum(first_faults(at, array, use), trips));
    load->returns = shared(load->returns, trips);
}

/* A cache serves the repeats within a kernel, but none holds fine-grained memory across a link. */
static void load_use(struct umx_omp_case at, const struct umx_omp_array *array,
                     const struct umx_omp_use *use, bool thrashes, struct load *load)
{
    double growth = growth_of(at.job, array), read = use->bytes_read, written = use->bytes_written;
    double bytes = fmin(read, use->bytes_touched) + fmin(written, use->bytes_touched);
    if (!at.rank->is_witnessed)
        bytes = read = use->bytes_touched * traffic_end(at);
    load->traced_bytes += bytes;
    load->bytes += bytes * growth;
    if (!is_in_place(at, array))
        return;
    if (umx_node_is_apu(&at.job->target)) {
        load->paged_bytes += bytes * growth;
        load->faults = shared(load->faults, first_faults(at, array, use));
    } else if (umx_omp_migrates(at, array)) {
        load_migration(at, array, use, thrashes, load);
    } else {
        load->link_launches = fmax(load->link_launches, use->launches);
        load->link_read +=
            read * growth * (array->bytes <= SECTOR_BYTES ? WORD_BYTES / SECTOR_BYTES : 1);
        load->link_written += written * growth;
        load->faults = shared(load->faults, (tally){.count = first_faults(at, array, use).count});
    }
}

static tally results_of(struct umx_omp_case at, const struct umx_omp_array *array)
{
    bool is_fetched = array->needs_maps || array->copies_out.count > 0;
    if (!is_in_place(at, array) || !umx_omp_migrates(at, array) || !is_fetched)
        return (tally){0};
    return (tally){
        .count = array->written.count / array->blocks,
        .bytes = fmin(array->written.bytes * growth_of(at.job, array), reach_of(at.job, array))};
}

static double page_seconds(const struct umx_node *node, const struct load *load)
{
    return seconds_for(node, UMX_RATE_FAULT, load->faults) +
           seconds_for(node, UMX_RATE_TO_HOST, load->returns);
}

/* ---- Kernels --------------------------------------------------------------------------------- */

/** The extra time that an APU needs for these bytes if they are in malloc memory. */
static double paged_surplus(const struct umx_node *node, double bytes)
{
    if (!umx_node_is_apu(node) || node->rates[UMX_RATE_PAGED].count == 0)
        return 0;
    return bytes * fmax(per_byte(node, UMX_RATE_PAGED) - per_byte(node, UMX_RATE_DEVICE_READ), 0);
}

static double link_seconds(const struct umx_node *node, const struct load *load)
{
    tally read = {.count = load->link_launches, .bytes = load->link_read};
    tally written = {.count = load->link_launches, .bytes = load->link_written};
    return fmax(seconds_for(node, UMX_RATE_HOST_READ, read),
                seconds_for(node, UMX_RATE_HOST_WRITE, written));
}

/** How long a kernel's traffic would take in the traced GPU's own memory. The trace shows that
 *  unless its arithmetic or the link hid it. */
static double traced_streaming(const struct umx_omp_job *job, const struct umx_omp_kernel *kernel,
                               const struct load *load)
{
    const struct umx_node *node = &job->traced;
    double running = kernel->modelled_seconds - kernel->paging_seconds;
    double by_bytes = load->traced_bytes * per_byte(node, UMX_RATE_DEVICE_READ);
    double seen = running - seconds_for(node, UMX_RATE_LAUNCH, (tally){.count = kernel->launches});
    bool used_host = kernel->used_host == UMX_YES;
    if (kernel->modelled_seconds == 0)
        return by_bytes;
    if (running <= 1.01 * kernel->compute_seconds || (used_host && !umx_node_is_apu(node)))
        return fmin(by_bytes, fmax(seen, 0));
    return fmax(seen - (used_host ? paged_surplus(node, load->traced_bytes) : 0), 0);
}

/* The trace counts scattered accesses in sectors, and the link carries only the bytes that are
 * used. So a kernel that has run over the link bounds its own price. */
static double most_on_link(struct umx_omp_case at, const struct umx_omp_kernel *kernel)
{
    bool is_seen = kernel->used_host == UMX_YES && kernel->modelled_seconds > 0 &&
                   at.job->traced.platform == at.job->target.platform && at.job->given->scale >= 1;
    return is_seen ? (kernel->modelled_seconds - kernel->paging_seconds) * at.job->given->scale
                   : INFINITY;
}

static double kernel_seconds(struct umx_omp_case at, const struct umx_omp_kernel *kernel,
                             const struct load *load)
{
    const struct umx_node *node = &at.job->target, *traced = &at.job->traced;
    double growth =
        load->traced_bytes > 0 ? load->bytes / load->traced_bytes : at.job->given->scale;
    double streaming = traced_streaming(at.job, kernel, load) * growth *
                           per_byte(node, UMX_RATE_DEVICE_READ) /
                           per_byte(traced, UMX_RATE_DEVICE_READ) +
                       paged_surplus(node, load->paged_bytes);
    double starts = seconds_for(traced, UMX_RATE_LAUNCH, (tally){.count = kernel->launches});
    double compute = fmax(kernel->compute_seconds - starts, 0) *
                     (at.ends & UMX_OMP_DOUBT_COMPUTE ? fmax(growth, 1) : fmin(growth, 1));
    tally near = {.count = kernel->launches - load->link_launches};
    tally far = {.count = load->link_launches};
    double running = fmax(seconds_for(node, UMX_RATE_HOST_READ, far) + streaming,
                          fmin(link_seconds(node, load), most_on_link(at, kernel)));
    return fmax(seconds_for(node, UMX_RATE_LAUNCH, sum(near, far)) + compute,
                seconds_for(node, UMX_RATE_LAUNCH, near) + running);
}

/* ---- A process ------------------------------------------------------------------------------- */

struct umx_omp_cost umx_omp_cost_of(struct umx_omp_case at)
{
    const struct umx_omp_rank *rank = at.rank;
    const struct umx_node *node = &at.job->target;
    struct load *loads = calloc(rank->kernel_count + 1, sizeof *loads);
    struct umx_omp_cost cost = {.copies = unmapped_copy_seconds(at.job, rank->other_copies)};
    bool thrashes = at.ends & UMX_OMP_DOUBT_ROOM && node->device_bytes &&
                    migrating_bytes(at) >= (double)node->device_bytes;
    tally results = {0};
    OMP_ARRAYS (array, rank) {
        cost.copies += is_in_place(at, array) ? 0 : copy_seconds(at, array);
        results = shared(results, results_of(at, array));
        OMP_USES (use, array)
            load_use(at, array, use, thrashes, &loads[(size_t)use->kernel]);
    }
    if (at.way != UMX_WAY_UNIFIED)
        cost.copies += unmapped_copy_seconds(at.job, rank->declared_copies);
    cost.pages = seconds_for(node, UMX_RATE_TO_HOST, results) +
                 (at.way == UMX_WAY_MAPS_XNACK ? lock_seconds(at, cost.copies) : 0);
    for (size_t i = 0; i < rank->kernel_count; i++) {
        cost.kernels += kernel_seconds(at, &rank->kernel_items[i], &loads[i]);
        cost.pages += page_seconds(node, &loads[i]);
    }
    free(loads);
    cost.seconds = cost.kernels + cost.copies + cost.pages;
    return cost;
}

double umx_omp_array_seconds(struct umx_omp_case at, const struct umx_omp_array *array)
{
    const struct umx_node *node = &at.job->target;
    if (!is_in_place(at, array))
        return copy_seconds(at, array);
    double seconds = seconds_for(node, UMX_RATE_TO_HOST, results_of(at, array));
    OMP_USES (use, array) {
        struct load load = {0};
        load_use(at, array, use, false, &load);
        seconds += page_seconds(node, &load) + link_seconds(node, &load) +
                   paged_surplus(node, load.paged_bytes);
    }
    return seconds;
}

/* Arrays whose maps are made to last add to what was mapped at the fullest time. In one memory the
 * host's arrays need room too. */
double umx_omp_room_of(struct umx_omp_case at)
{
    double all = 0, traced = 0, lasting = 0;
    OMP_ARRAYS (array, at.rank) {
        double bytes = array->blocks * umx_omp_size_of(at.job, array);
        bool is_edited = array->needs_maps || array->needless_in.known ||
                         array->doubtful_in.known || array->doubtful_out.known;
        all += bytes;
        traced += array->blocks * array->bytes;
        lasting += at.way == UMX_WAY_TARGET_DATA && is_edited ? bytes : 0;
    }
    double mapped = at.rank->most_mapped_bytes * (traced > 0 ? all / traced : 1);
    double copies = umx_way_copies(at.way) ? fmax(mapped, lasting) : 0;
    return copies + (umx_node_is_apu(&at.job->target) ? fmax(mapped, lasting) : 0);
}
