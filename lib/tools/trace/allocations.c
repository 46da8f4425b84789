#include "tools/trace/allocations.h"

#include "base/json.h"
#include "base/text.h"
#include "tools/trace/gpus.h"
#include "tools/trace/sites.h"

#include <inttypes.h>
#include <sys/param.h>

static const char *access_name(bool reads, bool writes)
{
    static const char *const names[2][2] = {{"none", "write"}, {"read", "readwrite"}};
    return names[reads][writes];
}

/* The emulator may have watched only some of the gaps between launches. Assume that the other gaps
 * are like those. */
static uint64_t steps_by_watching(const struct use *use)
{
    if (!use->watched)
        return 0;
    double share = (double)use->cpu_turns / (double)use->watched;
    return 1 + (uint64_t)(share * (double)(use->launches - 1) + 0.5);
}

/* Counts how often the block passed from the CPU to the GPU, or gives 0 if that cannot be told.
 * There are three signs of the CPU: copies, pages that migrate back, and touches that the emulator
 * saw. */
static uint64_t steps_of(const struct use *use)
{
    uint64_t by_copies = use->copies_in || use->copies_out ? use->turns : 0;
    uint64_t by_pages = MIN(use->arrivals, use->launches);
    return MAX(MAX(by_copies, by_pages), steps_by_watching(use));
}

/* The CPU may have had a turn in each gap that the emulator did not watch. */
static uint64_t most_steps_of(const struct use *use)
{
    if (!use->watched || use->arrivals || use->watched + 1 >= use->launches)
        return 0;
    return 1 + MIN(use->waits, use->cpu_turns + use->launches - 1 - use->watched);
}

/* How the CPU uses the block, or NULL if that cannot be told. The driver can drop the event for a
 * page's return, but the emulator misses none. */
static const char *cpu_use_of(const struct use *use, uint64_t steps)
{
    if (use->returned || use->cpu_turns)
        return "readwrite";
    if (use->copies_in || use->copies_out)
        return access_name(2 * use->copies_out > steps, 2 * use->copies_in > steps);
    return use->arrivals && use->most_touched ? "write" : NULL;
}

/* The bytes that the CPU touches in one turn between two launches, or 0. */
static double cpu_bytes_of(const struct use *use)
{
    double in_place = use->cpu_turns ? (double)use->cpu_bytes / (double)use->cpu_turns : 0;
    double moved = use->arrivals > 1 ? (double)use->came_again / (double)(use->arrivals - 1) : 0;
    return MAX(in_place, moved);
}

static void describe_turns(json_t *json, const struct allocation *allocation)
{
    const struct use *use = &allocation->use;
    uint64_t steps = steps_of(use);
    umx_json_set_count(json, "waits", use->waits);
    if (!steps)
        return;
    umx_json_set_count(json, "steps", steps);
    if (most_steps_of(use) > steps)
        umx_json_set_count(json, "most_steps", most_steps_of(use));
    json_object_set_new(json, "passes", json_real((double)use->launches / (double)steps));
    if (cpu_use_of(use, steps))
        umx_json_set_text(json, "cpu", cpu_use_of(use, steps));
    if (cpu_bytes_of(use) > 0)
        json_object_set_new(json, "cpu_fraction",
                            json_real(MIN(1, cpu_bytes_of(use) / (double)allocation->bytes)));
}

static void describe_copies(json_t *json, const char *key, const struct copies *copies)
{
    if (!copies->count)
        return;
    json_t *described = json_object();
    umx_json_set_count(described, "count", copies->count);
    umx_json_set_count(described, "bytes", copies->bytes);
    umx_json_set_count(described, "pageable_bytes", copies->pageable_bytes);
    umx_json_set_count(described, "whole", copies->whole);
    json_object_set_new(json, key, described);
}

/* If each kernel works on a different tile, the kernels of a step cover more than any one of
 * them. */
static void describe_shares(json_t *json, const struct allocation *allocation)
{
    const struct use *use = &allocation->use;
    double fraction = MIN(1, (double)use->most_touched / (double)allocation->bytes);
    double passes = (double)use->launches / (double)MAX(steps_of(use), 1);
    double tiles = MIN(passes, (double)use->slices / MAX(use->most_slices, 1));
    json_object_set_new(json, "fraction", json_real(fraction));
    if (tiles > 1 && fraction < 1)
        json_object_set_new(json, "step_fraction", json_real(MIN(1, fraction * tiles)));
}

static void describe_touches(json_t *json, const struct allocation *allocation, struct code *code)
{
    const struct use *use = &allocation->use;
    bool adds = use->fp_atomics || code_holds(code, use->swapper) & CODE_FP_LOOPS;
    bool atomics = adds || use->swapper || use->int_atomics;
    describe_shares(json, allocation);
    umx_json_set_text(json, "gpu", access_name(use->was_read || atomics, use->was_written));
    umx_json_set_count(json, "bytes_read", use->read);
    umx_json_set_count(json, "bytes_written", use->written);
    if (adds)
        umx_json_set_text(json, "method", use->fp_atomics ? "hardware" : "cas");
    umx_json_set_text(json, "atomics",
                      adds ? (use->wide_atomics ? "f64" : "f32") : (atomics ? "int" : "none"));
}

static json_t *describe_use(const struct allocation *allocation, struct code *code)
{
    const struct use *use = &allocation->use;
    json_t *json = json_pack("{sI}", "launches", (json_int_t)use->launches);
    gpus_set(json, "gpus", allocation->widest_use);
    describe_turns(json, allocation);
    describe_copies(json, "copies_in", &use->in);
    describe_copies(json, "copies_out", &use->out);
    if (umx_kinds[allocation->kind].family == UMX_FAMILY_DEVICE && !json_object_get(json, "steps"))
        json_object_update_new(json, json_pack("{si sf ss}", "steps", 1, "passes",
                                               (double)use->launches, "cpu", "none"));
    if (use->most_touched)
        describe_touches(json, allocation, code);
    return json;
}

static umx_kind kind_of(const struct allocation *allocation)
{
    bool advised = !allocation->is_fixed && allocation->grain == UMX_GRAIN_COARSE;
    return advised ? umx_kind_of(umx_kinds[allocation->kind].family, UMX_GRAIN_COARSE)
                   : allocation->kind;
}

static json_t *describe_origin(const struct allocation *allocation)
{
    json_t *json = json_object();
    umx_json_set_text(json, "call", allocation->origin_call->text);
    json_object_set(json, "site", site_json(allocation->origin_site));
    return json;
}

static void describe_sharing(json_t *json, const struct allocation *allocation)
{
    if (allocation->gpu.is_known)
        umx_json_set_count(json, "gpu", allocation->gpu.number);
    gpus_set(json, "held_by", allocation->holders);
    gpus_set(json, "used_by", allocation->users);
    if (allocation->between_gpus)
        umx_json_set_count(json, "bytes_between_gpus", allocation->between_gpus);
    if (allocation->is_exported)
        json_object_set_new(json, "exported", json_true());
    if (allocation->is_borrowed)
        json_object_set_new(json, "borrowed", json_true());
}

static bool is_openmp_alone(const struct allocation *allocation)
{
    if (allocation->call && allocation->call->api == API_OPENMP)
        return true;
    bool is_named = allocation->label && allocation->label->api == API_OPENMP;
    return allocation->kind == UMX_KIND_SYSTEM && (allocation->has_regions || is_named) &&
           !allocation->has_other_kernels;
}

static json_t *describe(const struct allocation *allocation, const struct process *process,
                        struct code *code)
{
    json_t *json =
        json_pack("{sI si ss ss sI sI ss sb}", "id", (json_int_t)allocation->number, "pid",
                  process->pid, "kind", umx_kind_name(kind_of(allocation)), "address",
                  umx_text("0x%" PRIx64, allocation->address).text, "bytes",
                  (json_int_t)allocation->bytes, "count", (json_int_t)allocation->count, "grain",
                  umx_grain_name(allocation->grain), "freed", !allocation->live);
    if (allocation->call)
        umx_json_set_text(json, "call", allocation->call->text);
    if (allocation->variable)
        umx_json_set_text(json, "variable", allocation->variable);
    if (allocation->label)
        umx_json_set_text(json, "tag", allocation->label->text);
    if (allocation->label && allocation->label->api == API_OPENMP)
        umx_json_set_text(json, "variable", allocation->label->text);
    if (allocation->role)
        umx_json_set_text(json, "mapped", allocation->role == ROLE_COPY ? "copy" : "original");
    if (is_openmp_alone(allocation))
        umx_json_set_text(json, "interface", "openmp");
    describe_sharing(json, allocation);
    umx_json_set_count(json, "born", allocation->born);
    if (!allocation->live)
        umx_json_set_count(json, "died", allocation->died);
    if (process->events != UMX_EVENTS_UNAVAILABLE) {
        umx_json_set_count(json, "faults", allocation->faults);
        umx_json_set_count(json, "bytes_to_device", allocation->to_device);
        umx_json_set_count(json, "bytes_to_host", allocation->to_host);
        umx_json_set_count(json, "bytes_evicted", allocation->evicted);
    }
    umx_json_set_count(json, "bytes_copied_in", allocation->copied_in);
    umx_json_set_count(json, "bytes_copied_out", allocation->copied_out);
    if (allocation->use.launches)
        json_object_set_new(json, "use", describe_use(allocation, code));
    json_object_set(json, "site", site_json(allocation->site));
    if (allocation->origin_call)
        json_object_set_new(json, "origin", describe_origin(allocation));
    return json;
}

void allocations_list(json_t *list, const struct process *process, struct code *code)
{
    MAP_FOREACH (struct allocation, allocation, &process->allocations) {
        allocation->number = json_array_size(list) + 1;
        json_array_append_new(list, describe(allocation, process, code));
    }
}
