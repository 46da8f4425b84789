#include "tools/trace/offload.h"

#include "base/json.h"
#include "tools/trace/code.h"
#include "tools/trace/model/arrays.h"
#include "tools/trace/model/hazards.h"
#include "tools/trace/sites.h"

#include <sys/param.h>

static void set_tally(json_t *object, const char *key, struct tally tally)
{
    if (!tally.count && !tally.bytes)
        return;
    json_t *json = json_object();
    umx_json_set_count(json, "count", tally.count);
    umx_json_set_count(json, "bytes", tally.bytes);
    json_object_set_new(object, key, json);
}

static void set_flag(json_t *object, const char *key, bool is_set)
{
    if (is_set)
        json_object_set_new(object, key, json_true());
}

static void set_seconds(json_t *object, const char *key, uint64_t nanoseconds)
{
    json_object_set_new(object, key, json_real((double)nanoseconds / 1e9));
}

static void set_site(json_t *object, const char *key, const struct name *site)
{
    if (site_json(site))
        umx_json_set_text(object, key, site_text(site));
}

static json_t *describe_use(const struct array_use *use, bool is_witnessed)
{
    json_t *json = json_object();
    umx_json_set_count(json, "kernel", use->kernel->number);
    umx_json_set_count(json, "launches", use->launches);
    umx_json_set_count(json, "bytes_touched", use->touched);
    if (is_witnessed) {
        umx_json_set_count(json, "bytes_read", use->read);
        umx_json_set_count(json, "bytes_written", use->written);
    }
    set_tally(json, "first_touches", (struct tally){use->firsts, use->first_bytes});
    set_tally(json, "new_granules", (struct tally){use->faults, use->granules * GRANULE_BYTES});
    set_tally(json, "cpu_turns", use->turns.sure);
    set_tally(json, "unsized_turns", use->turns.unsized);
    set_tally(json, "possible_turns", use->turns.possible);
    return json;
}

static json_t *describe_array(const struct array *array, bool is_witnessed)
{
    static const char *const places[PLACES] = {[PLACE_MAPPING] = "mapping",
                                               [PLACE_HEAP] = "heap",
                                               [PLACE_FIXED] = "fixed",
                                               [PLACE_PINNED] = "pinned"};
    json_t *json = json_object(), *uses = json_array();
    if (array->variable)
        umx_json_set_text(json, "variable", array->variable->text);
    set_site(json, "site", array->site);
    set_site(json, "remapped_at", array->remap_site);
    umx_json_set_text(json, "place", places[array->place]);
    umx_json_set_count(json, "bytes", array->bytes);
    umx_json_set_count(json, "blocks", array->most_live);
    umx_json_set_count(json, "times_mapped", array->maps);
    set_flag(json, "unmapped", array->is_unmapped);
    set_flag(json, "fp_atomics", array->has_fp_atomics);
    set_flag(json, "several_gpus", array->has_several_gpus);
    set_tally(json, "used", array->first_uses);
    set_tally(json, "written", array->results);
    set_tally(json, "copies_in", array->in.all);
    set_tally(json, "needless_in", array->in.needless);
    set_tally(json, "doubtful_in", array->in.doubtful);
    set_tally(json, "copies_out", array->out.all);
    set_tally(json, "needless_out", array->out.needless);
    set_tally(json, "doubtful_out", array->out.doubtful);
    MAP_FOREACH (struct array_use, use, &array->uses)
        json_array_append_new(uses, describe_use(use, is_witnessed));
    json_object_set_new(json, "uses", uses);
    return json;
}

static json_t *describe_kernel(const struct region_kernel *region)
{
    const struct kernel *kernel = region->kernel;
    json_t *json = json_object();
    json_object_set(json, "name", code_name(kernel->symbol));
    umx_json_set_count(json, "launches", MAX(kernel->launches, kernel->runs));
    set_flag(json, "used_host", region->used_host);
    if (kernel->spent.count) {
        set_seconds(json, "modelled_seconds", kernel->spent.nanoseconds);
        set_seconds(json, "paging_seconds", region->paging_ns);
        set_seconds(json, "compute_seconds", region->compute_ns);
    }
    return json;
}

/* With XNACK on, a run in which no map copied anything counts as automatic zero-copy. */
static const char *mode_of(const struct process *process)
{
    const struct offload *offload = process->offload;
    if (process->runtime.requires_unified)
        return "unified";
    bool has_no_maps = !offload->has_copies && process->runtime.xnack == UMX_XNACK_ON;
    return offload->has_zero_copy || has_no_maps ? "automatic" : "maps";
}

static bool has_wrong_maps(const struct process *process)
{
    MAP_FOREACH (struct hazard, hazard, &process->hazards)
        if (hazard->count && hazard->cause >= CAUSE_UNMAPPED && hazard->cause <= CAUSE_OVERWRITTEN)
            return true;
    return false;
}

void offload_describe(json_t *document, const struct process *process)
{
    const struct offload *offload = process->offload;
    if (!offload)
        return;
    json_t *json = json_object(), *kernels = json_array(), *maps = json_array();
    umx_json_set_count(json, "pid", (uint64_t)process->pid);
    umx_json_set_text(json, "mode", mode_of(process));
    set_flag(json, "wrong_maps", has_wrong_maps(process));
    set_flag(json, "faulted", process->faulted);
    umx_json_set_count(json, "most_mapped_bytes", offload->most_mapped);
    set_tally(json, "declared_copies", offload->declared);
    set_tally(json, "other_copies", offload->others);
    MAP_FOREACH (struct region_kernel, region, &offload->kernels)
        json_array_append_new(kernels, describe_kernel(region));
    MAP_FOREACH (struct array, array, &offload->arrays)
        json_array_append_new(maps, describe_array(array, offload->is_witnessed));
    json_object_set_new(json, "kernels", kernels);
    json_object_set_new(json, "maps", maps);
    if (!json_object_get(document, "openmp"))
        json_object_set_new(document, "openmp", json_array());
    json_array_append_new(json_object_get(document, "openmp"), json);
}
