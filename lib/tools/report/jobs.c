/* What the ranks of one job tell of each other. The worst GPUs give no figures to compare: a rank
 * that hangs leaves no file, and one that finds no GPU emulates. */
#include "base/text.h"
#include "tools/report/fleet.h"

#include <math.h>

enum { MOST_RANKS_NAMED = 32 };

/* By job id: how many `ranks` it had, those `seen`, and whether any was `measured`. */
static json_t *gather_jobs(const struct umx_fleet *fleet)
{
    json_t *jobs = json_object(), *entry;
    size_t i;
    json_array_foreach (fleet->entries, i, entry) {
        const json_t *own = json_object_get(entry, "job");
        const char *id = umx_json_get_text(own, "id");
        if (!id[0] || !json_object_get(own, "rank"))
            continue;
        if (!json_object_get(jobs, id))
            json_object_set_new(jobs, id, json_pack("{s{}}", "seen"));
        json_t *job = json_object_get(jobs, id);
        double ranks = fmax(umx_json_get_number(own, "ranks"), umx_json_get_number(job, "ranks"));
        umx_json_set_count(job, "ranks", (uint64_t)fmin(ranks, UINT32_MAX));
        if (umx_json_get_number(own, "rank") < ranks)
            json_object_set_new(json_object_get(job, "seen"),
                                umx_text("%.0f", umx_json_get_number(own, "rank")).text,
                                json_true());
        if (umx_json_says(entry, "basis", "measured"))
            json_object_set_new(job, "measured", json_true());
    }
    return jobs;
}

static void flag_if_emulated(const struct umx_member *gpu, const json_t *jobs)
{
    const char *id = umx_json_get_text(json_object_get(gpu->entry, "job"), "id");
    if (!umx_json_says(gpu->entry, "basis", "modelled") ||
        !json_is_true(json_object_get(json_object_get(jobs, id), "measured")))
        return;
    const char *why = umx_json_get_text(json_object_get(gpu->head, "machine"), "why_emulated");
    struct umx_text text =
        umx_text("It emulated a GPU, while other ranks of job %s measured one%s%s.", id,
                 why[0] ? ": " : "", why);
    json_array_append_new(json_object_get(gpu->entry, "reasons"),
                          json_pack("{ss ss ss ss so}", "type", "different", "key", "basis",
                                    "value", "modelled", "peers_value", "measured", "text",
                                    umx_json_text(text.text)));
}

/* If only one file of a job is given, the user chose it, and the others are not missing. */
static json_t *missing_from(const char *id, const json_t *job)
{
    const json_t *seen = json_object_get(job, "seen");
    size_t ranks = (size_t)umx_json_get_number(job, "ranks"), found = json_object_size(seen);
    if (found < 2 || found >= ranks)
        return NULL;
    json_t *first = json_array();
    for (size_t rank = 0; rank < ranks && json_array_size(first) < MOST_RANKS_NAMED; rank++)
        if (!json_object_get(seen, umx_text("%zu", rank).text))
            json_array_append_new(first, json_integer((json_int_t)rank));
    return json_pack("{ss sI sI so}", "job", id, "ranks", (json_int_t)ranks, "count",
                     (json_int_t)(ranks - found), "first", first);
}

json_t *umx_fleet_compare_ranks(struct umx_fleet *fleet)
{
    json_t *jobs = gather_jobs(fleet), *missing = json_array(), *job;
    for (size_t i = 0; i < fleet->gpu_count; i++)
        flag_if_emulated(&fleet->gpus[i], jobs);
    const char *id;
    json_object_foreach (jobs, id, job)
        json_array_append_new(missing, missing_from(id, job));
    json_decref(jobs);
    return missing;
}
