/* One survey for each machine: what most of its GPUs do, at their median speed. */
#include "base/error.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/report/fleet.h"
#include "tools/results/conclusions.h"

#include <math.h>
#include <stdlib.h>

static int by_machine(const void *left, const void *right, void *gpus)
{
    const struct umx_sample *a = left, *b = right;
    size_t first = ((struct umx_member *)gpus)[a->gpu].machine;
    size_t second = ((struct umx_member *)gpus)[b->gpu].machine;
    if (first != second)
        return first > second ? 1 : -1;
    return (a->behaviour > b->behaviour) - (a->behaviour < b->behaviour);
}

static void set_median(json_t *row, const char *key, struct umx_run run, size_t figure,
                       double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < run.count; i++)
        if (!isnan(run.samples[i].figures[figure]))
            values[count++] = run.samples[i].figures[figure];
    if (count == 0)
        return;
    double median = (umx_quantile(values, count, 0.5) + values[(count - 1) / 2]) / 2;
    if (json_is_integer(json_object_get(row, key)) && median < 0x1p62)
        umx_json_set_count(row, key, (uint64_t)llround(median));
    else
        json_object_set_new(row, key, json_real(median));
    if (figure == 0)
        json_object_set_new(row, "range", json_pack("[ff]", values[0], values[count - 1]));
}

/* A merged figure is unstable if it was so on at least half of the GPUs. */
static void set_stability(json_t *row, struct umx_run run, double *values)
{
    for (size_t i = 0; i < run.count; i++)
        values[i] = run.samples[i].noise;
    double noise = umx_quantile(values, run.count, 0.5);
    if (noise > 0 || json_object_get(row, "stable"))
        json_object_set_new(row, "stable", json_boolean(noise == 0));
    if (noise > 0)
        json_object_set_new(row, "uncertainty", json_real(noise));
}

/* The row came from one GPU. Those of its times and counts that get no median are removed. */
static void take_medians(json_t *row, const struct umx_item *item, struct umx_run run,
                         double *values)
{
    static const char *const own[] = {"seconds",     "spread",          "samples",      "rounds",
                                      "uncertainty", "pages_to_device", "pages_to_host"};
    for (size_t i = 0; i < UMX_COUNT(own); i++)
        json_object_del(row, own[i]);
    for (size_t i = 0; i < UMX_FIGURES && item->keys[i]; i++)
        set_median(row, item->keys[i], run, i, values);
    set_stability(row, run, values);
    double saved =
        umx_json_get_number(row, "in_place_seconds") - umx_json_get_number(row, "local_seconds");
    if (json_object_get(row, "reuses") && saved > 0)
        umx_json_set_count(row, "reuses",
                           (uint64_t)fmin(umx_json_get_number(row, "copy_seconds") / saved, 1e15) +
                               1);
}

/* A probe that broke on only some GPUs flags those GPUs. It says nothing of the machine. */
static bool broke_on_a_few(const json_t *row, const json_t *entry, const json_t *machine,
                           size_t gpus)
{
    if (!umx_row_is_broken(row) || (double)gpus >= umx_json_get_number(machine, "gpus"))
        return false;
    size_t i;
    json_t *reason;
    json_array_foreach (json_object_get(entry, "reasons"), i, reason)
        if (umx_json_says(reason, "key", "outcome") &&
            umx_json_says(reason, "probe", umx_json_get_text(row, "probe")))
            return true;
    return false;
}

static void merge_item(const struct umx_fleet *fleet, struct umx_item *item, json_t *machines,
                       double *values)
{
    qsort_r(item->samples, item->count, sizeof *item->samples, by_machine, fleet->gpus);
    for (size_t from = 0, end = 0; from < item->count; from = end) {
        size_t number = fleet->gpus[item->samples[from].gpu].machine;
        while (end < item->count && fleet->gpus[item->samples[end].gpu].machine == number)
            end++;
        json_t *machine = json_array_get(machines, number);
        struct umx_run run =
            umx_run_prevailing(fleet, item, (struct umx_run){item->samples + from, end - from});
        json_t *row = umx_fleet_example(fleet, item, run.samples);
        if (broke_on_a_few(row, fleet->gpus[run.samples->gpu].entry, machine, run.count))
            continue;
        if (run.count > 1)
            take_medians(row, item, run, values);
        umx_json_set_count(row, "gpus", run.count);
        json_object_set(row, "basis", json_object_get(machine, "basis"));
        json_array_append(json_object_get(machine, "results"), row);
    }
}

/* A machine is described as its first GPU that nothing is wrong with, if it has one. */
static void add_machines(const struct umx_fleet *fleet, json_t *machines)
{
    for (const struct umx_member *gpu = fleet->gpus; gpu < fleet->gpus + fleet->gpu_count; gpu++) {
        if (gpu->machine == json_array_size(machines))
            json_array_append_new(machines, json_pack("{ss sO sO si s{}}", "name", "", "basis",
                                                      json_object_get(gpu->entry, "basis"), "group",
                                                      json_object_get(gpu->entry, "group"), "gpus",
                                                      0, "hosts"));
        json_t *machine = json_array_get(machines, gpu->machine);
        umx_json_set_count(machine, "gpus", (uint64_t)umx_json_get_number(machine, "gpus") + 1);
        json_t *hosts = json_object_get(machine, "hosts");
        const char *host = umx_json_get_text(gpu->entry, "host");
        if (host[0])
            umx_json_set_count(hosts, host, (uint64_t)umx_json_get_number(hosts, host) + 1);
    }
    for (int healthy_only = 0; healthy_only < 2; healthy_only++) {
        for (size_t i = fleet->gpu_count; i-- > 0;) {
            const struct umx_member *gpu = &fleet->gpus[i];
            if (healthy_only && json_array_size(json_object_get(gpu->entry, "reasons")) > 0)
                continue;
            json_t *machine = json_array_get(machines, gpu->machine);
            json_object_update(machine, gpu->head);
            json_object_set(machine, "file", json_object_get(gpu->entry, "file"));
        }
    }
}

enum { NAME_LEVELS = 6 };

/* The GPU's name, with more to tell it from others at each level. */
static struct umx_text name_at(const json_t *merged, size_t number, int level)
{
    const json_t *machine = json_object_get(merged, "machine");
    const json_t *gpu = json_object_get(machine, "gpu");
    const char *name = umx_json_get_text(gpu, "name");
    name = name[0] ? name : umx_json_get_text(gpu, "platform");
    name = name[0] ? name : "Unknown GPU";
    struct umx_text ordinal = umx_text("#%zu", number + 1);
    double gpus = umx_json_get_number(merged, "gpus");
    struct umx_text median = umx_text("median of %.0f", gpus);
    bool one_host = json_object_size(json_object_get(merged, "hosts")) <= 1;
    const char *details[NAME_LEVELS] = {"",
                                        umx_json_get_text(merged, "basis"),
                                        umx_json_get_text(machine, "runtime_version"),
                                        one_host ? umx_json_get_text(machine, "host") : median.text,
                                        gpus > 1 ? median.text : umx_json_get_text(merged, "file"),
                                        ordinal.text};
    return umx_text("%s%s%s", name, details[level][0] ? ", " : "", details[level]);
}

static void name_machines(json_t *machines)
{
    json_t *machine;
    size_t i;
    for (int level = 0; level < NAME_LEVELS; level++) {
        json_t *uses = json_object();
        json_array_foreach (machines, i, machine) {
            struct umx_text name = name_at(machine, i, level);
            umx_json_set_count(uses, name.text, (uint64_t)umx_json_get_number(uses, name.text) + 1);
        }
        json_array_foreach (machines, i, machine) {
            struct umx_text name = name_at(machine, i, level);
            if (!umx_json_get_text(machine, "name")[0] && umx_json_get_number(uses, name.text) <= 1)
                umx_json_set_text(machine, "name", name.text);
        }
        json_decref(uses);
    }
}

umx_status umx_fleet_merge(struct umx_fleet *fleet, json_t *machines)
{
    double *values = calloc(fleet->gpu_count + 1, sizeof *values);
    if (!values)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory to merge the surveys");
    add_machines(fleet, machines);
    name_machines(machines);
    size_t i;
    json_t *machine;
    json_array_foreach (machines, i, machine)
        json_object_set_new(machine, "results", json_array());
    for (i = 0; i < fleet->item_count; i++)
        if (!fleet->items[i].is_fact)
            merge_item(fleet, &fleet->items[i], machines, values);
    json_array_foreach (machines, i, machine)
        umx_survey_conclude(machine);
    free(values);
    return UMX_OK;
}
