#include "tools/advise/omp_job.h"

#include "base/error.h"
#include "base/list.h"
#include "tools/trace/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct umx_shape tally_keys[] = {
    {MEMBER(umx_omp_tally, count, UMX_AMOUNT)},
    {MEMBER(umx_omp_tally, bytes, UMX_AMOUNT)},
    {0},
};

#define TALLY(record, member) MEMBER(record, member, UMX_OBJECT), .parts = tally_keys

static const struct umx_shape use_keys[] = {
    {MEMBER(umx_omp_use, kernel, UMX_AMOUNT), .required = true},
    {MEMBER(umx_omp_use, launches, UMX_AMOUNT)},
    {MEMBER(umx_omp_use, bytes_touched, UMX_AMOUNT)},
    {MEMBER(umx_omp_use, bytes_read, UMX_AMOUNT)},
    {MEMBER(umx_omp_use, bytes_written, UMX_AMOUNT)},
    {TALLY(umx_omp_use, first_touches)},
    {TALLY(umx_omp_use, new_granules)},
    {TALLY(umx_omp_use, cpu_turns)},
    {TALLY(umx_omp_use, unsized_turns)},
    {TALLY(umx_omp_use, possible_turns)},
    {0},
};

static const struct umx_shape array_keys[] = {
    {MEMBER(umx_omp_array, variable, UMX_TEXT)},
    {MEMBER(umx_omp_array, site, UMX_TEXT)},
    {MEMBER(umx_omp_array, remapped_at, UMX_TEXT)},
    {MEMBER(umx_omp_array, place, UMX_TEXT)},
    {MEMBER(umx_omp_array, bytes, UMX_AMOUNT), .required = true},
    {MEMBER(umx_omp_array, blocks, UMX_AMOUNT)},
    {MEMBER(umx_omp_array, times_mapped, UMX_AMOUNT)},
    {MEMBER(umx_omp_array, unmapped, UMX_FLAG)},
    {MEMBER(umx_omp_array, fp_atomics, UMX_FLAG)},
    {MEMBER(umx_omp_array, several_gpus, UMX_FLAG)},
    {TALLY(umx_omp_array, used)},
    {TALLY(umx_omp_array, written)},
    {TALLY(umx_omp_array, copies_in)},
    {TALLY(umx_omp_array, needless_in)},
    {TALLY(umx_omp_array, doubtful_in)},
    {TALLY(umx_omp_array, copies_out)},
    {TALLY(umx_omp_array, needless_out)},
    {TALLY(umx_omp_array, doubtful_out)},
    {MEMBER(umx_omp_array, uses, UMX_LIST), .parts = FIELDS(OBJECT_AT("", use_keys))},
    {0},
};

static const struct umx_shape kernel_keys[] = {
    {MEMBER(umx_omp_kernel, launches, UMX_AMOUNT)},
    {MEMBER(umx_omp_kernel, modelled_seconds, UMX_AMOUNT)},
    {MEMBER(umx_omp_kernel, paging_seconds, UMX_AMOUNT)},
    {MEMBER(umx_omp_kernel, compute_seconds, UMX_AMOUNT)},
    {MEMBER(umx_omp_kernel, used_host, UMX_FLAG)},
    {0},
};

const struct umx_shape umx_omp_rank_keys[] = {
    {MEMBER(umx_omp_rank, mode, UMX_TEXT), .required = true},
    {MEMBER(umx_omp_rank, pid, UMX_AMOUNT)},
    {MEMBER(umx_omp_rank, most_mapped_bytes, UMX_AMOUNT)},
    {MEMBER(umx_omp_rank, wrong_maps, UMX_FLAG)},
    {MEMBER(umx_omp_rank, faulted, UMX_FLAG)},
    {TALLY(umx_omp_rank, declared_copies)},
    {TALLY(umx_omp_rank, other_copies)},
    {MEMBER(umx_omp_rank, kernels, UMX_LIST), .parts = FIELDS(OBJECT_AT("", kernel_keys))},
    {MEMBER(umx_omp_rank, maps, UMX_LIST), .parts = FIELDS(OBJECT_AT("", array_keys))},
    {0},
};

static bool has_check(const json_t *trace, const char *name)
{
    size_t i;
    const json_t *check;
    json_array_foreach (json_object_get(trace, "checks"), i, check)
        if (json_is_string(check) && strcmp(json_string_value(check), name) == 0)
            return true;
    return false;
}

static double transfer_seconds(const json_t *trace, double pid)
{
    double seconds = 0;
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(trace, "transfers"), i, item)
        if (umx_json_get_number(item, "pid") == pid)
            seconds += fmin(fmax(umx_json_get_number(item, "modelled_seconds"), 0), 1e18);
    return seconds;
}

/* If the checker has judged the maps, its result is used. It is more exact than the CPU's touches,
 * which are seen only for whole pages. */
static bool needs_maps(const struct umx_omp_rank *rank, const struct umx_omp_array *array)
{
    bool is_judged = rank->is_checked && strcmp(rank->mode, "unified") != 0;
    if (rank->wrong_maps == UMX_YES && strcmp(rank->mode, "maps") != 0)
        return true;
    return array->unmapped == UMX_YES && (!is_judged || rank->wrong_maps == UMX_YES);
}

/** @return false if a use names no kernel of the rank. */
static bool read_array(struct umx_omp_rank *rank, const json_t *object)
{
    struct umx_omp_array *array = UMX_APPEND(rank->arrays, rank->array_count);
    size_t i;
    const json_t *item;
    umx_shape_read(object, array_keys, array);
    array->blocks = fmax(array->blocks, 1);
    array->use_items = NULL;
    array->use_count = 0;
    array->needs_maps = needs_maps(rank, array);
    json_array_foreach (array->uses, i, item) {
        struct umx_omp_use *use = UMX_APPEND(array->use_items, array->use_count);
        umx_shape_read(item, use_keys, use);
        if (use->kernel >= (double)rank->kernel_count)
            return false;
    }
    return true;
}

static umx_status add_rank(struct umx_omp_job *job, const json_t *trace, size_t index,
                           const char *path)
{
    struct umx_omp_rank *rank = UMX_APPEND(job->ranks, job->count);
    size_t i;
    const json_t *item;
    *rank = (struct umx_omp_rank){
        .entry = json_incref(json_array_get(json_object_get(trace, "openmp"), index)),
        .is_witnessed = json_object_get(trace, "transfers")};
    umx_shape_read(rank->entry, umx_omp_rank_keys, rank);
    rank->is_checked = rank->is_witnessed && has_check(trace, "uninitialised");
    rank->transfer_seconds = transfer_seconds(trace, rank->pid);
    if (strcmp(rank->mode, "maps") != 0 && strcmp(rank->mode, "automatic") != 0 &&
        strcmp(rank->mode, "unified") != 0)
        return umx_fail(UMX_ERR_INVALID, "%.400s: key \"openmp[%zu].mode\": '%.40s' is unknown",
                        path, index, rank->mode);
    json_array_foreach (rank->kernels, i, item)
        umx_shape_read(item, kernel_keys, UMX_APPEND(rank->kernel_items, rank->kernel_count));
    json_array_foreach (rank->maps, i, item)
        if (!read_array(rank, item))
            return umx_fail(UMX_ERR_INVALID,
                            "%.400s: key \"openmp[%zu].maps[%zu].uses\": there is no such kernel",
                            path, index, i);
    return UMX_OK;
}

static bool has_other_interface(const json_t *trace)
{
    return trace_uses(trace, "hip") || trace_uses(trace, "cuda");
}

umx_status umx_omp_job_add(struct umx_omp_job *job, const json_t *trace, const char *path)
{
    job->has_others |= has_other_interface(trace);
    for (size_t i = 0; i < json_array_size(json_object_get(trace, "openmp")); i++)
        UMX_TRY(add_rank(job, trace, i, path));
    return UMX_OK;
}

/** @return whether the node lacked any. */
static bool borrow_rates(struct umx_node *node)
{
    static const enum umx_rate needed[] = {
        UMX_RATE_DEVICE_READ, UMX_RATE_HOST_READ, UMX_RATE_HOST_WRITE, UMX_RATE_PINNED_IN,
        UMX_RATE_PINNED_OUT,  UMX_RATE_FAULT,     UMX_RATE_LAUNCH,     UMX_RATE_TO_HOST};
    struct umx_curve known[UMX_RATES];
    bool lacked = false;
    umx_rates_published(known, umx_platform_named("mi250x"), true);
    for (const enum umx_rate *rate = needed; rate < needed + UMX_COUNT(needed); rate++) {
        if (node->rates[*rate].count > 0)
            continue;
        node->rates[*rate] = known[*rate];
        lacked |= *rate != UMX_RATE_TO_HOST || !umx_node_is_apu(node);
    }
    return lacked;
}

void umx_omp_job_aim(struct umx_omp_job *job, const struct umx_node *target, const json_t *trace,
                     const struct umx_given *given)
{
    const struct umx_platform *platform = umx_trace_platform(trace);
    job->given = given;
    job->target = *target;
    job->had_xnack = umx_json_says(json_object_get(trace, "machine"), "xnack", "on");
    if (!platform || umx_node_named(platform->name, UMX_XNACK_UNKNOWN, &job->traced))
        job->traced = *target;
    job->borrows_rates = borrow_rates(&job->target);
    borrow_rates(&job->traced);
}

bool umx_omp_owns(const json_t *trace, const json_t *allocation)
{
    return trace_uses(trace, "openmp") &&
           (!has_other_interface(trace) || umx_json_says(allocation, "interface", "openmp"));
}

void umx_omp_job_free(struct umx_omp_job *job)
{
    OMP_RANKS (rank, job) {
        OMP_ARRAYS (array, rank)
            free(array->use_items);
        free(rank->arrays);
        free(rank->kernel_items);
        json_decref(rank->entry);
    }
    free(job->ranks);
}
