#include "tools/report/fleet.h"

#include "base/error.h"
#include "base/list.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/results/probes.h"

#include <math.h>
#include <stdlib.h>

enum { COUNTED_PAGE_BYTES = 4096 };

static const char *const behaviour_keys[] = {"gpu_access", "cpu_access", "status",   "grain",
                                             "initial",    "correct",    "coherent", "pages_on",
                                             "migrated",   "method",     "link",     NULL};

static const struct {
    struct umx_row like;
    const char *keys[UMX_FIGURES];
} shapes[] = {
    {{.probe = "atomics"}, {"updates_per_s"}},
    {{.probe = "peer", .space = "global"}, {"updates_per_s"}},
    {{.probe = "allocation"}, {"seconds"}},
    {{.name = "break-even"}, {"in_place_seconds", "copy_seconds", "local_seconds"}},
    {{.name = "latency"}, {"latency_ns"}},
    {{.probe = "latency"}, {"latency_ns"}},
    {{.name = "triad"}, {"gb_per_s", "seconds"}},
    {{0}, {"gb_per_s", "faults", "pages_moved"}},
};

struct umx_fleet umx_fleet_new(size_t separate)
{
    return (struct umx_fleet){.separate = separate,
                              .entries = json_array(),
                              .group_numbers = json_object(),
                              .machine_numbers = json_object(),
                              .item_numbers = json_object(),
                              .behaviour_numbers = json_object()};
}

void umx_fleet_free(struct umx_fleet *fleet)
{
    for (size_t i = 0; i < fleet->item_count; i++) {
        json_decref(fleet->items[i].examples);
        free(fleet->items[i].samples);
    }
    for (size_t i = 0; i < fleet->gpu_count; i++)
        json_decref(fleet->gpus[i].head);
    free(fleet->items);
    free(fleet->gpus);
    json_t *owned[] = {fleet->entries, fleet->group_numbers, fleet->machine_numbers,
                       fleet->item_numbers, fleet->behaviour_numbers};
    for (size_t i = 0; i < UMX_COUNT(owned); i++)
        json_decref(owned[i]);
}

static size_t number_of(json_t *numbers, const char *key)
{
    const json_t *known = json_object_get(numbers, key);
    if (known)
        return (size_t)json_integer_value(known);
    size_t next = json_object_size(numbers);
    json_object_set_new_nocheck(numbers, key, json_integer((json_int_t)next));
    return next;
}

/* The values at some keys, as one text. This runs for every row, so it keeps off printf. */
static void spell_values(struct umx_text *text, const json_t *row, const char *const *keys)
{
    char *end = text->text + strlen(text->text);
    for (; *keys; keys++) {
        const json_t *value = json_object_get(row, *keys);
        if (json_is_string(value))
            end = mempcpy(end, json_string_value(value), strnlen(json_string_value(value), 255));
        else if (json_is_real(value))
            end += sprintf(end, "%.0f", json_real_value(value));
        else if (value)
            end = stpcpy(end, umx_value_text(value).text);
        *end++ = '\x1f';
    }
    *end = '\0';
}

static uint32_t behaviour_number(struct umx_fleet *fleet, const json_t *row,
                                 const char *const *keys)
{
    struct umx_text key;
    stpcpy(key.text, keys[0]);
    spell_values(&key, row, keys);
    return (uint32_t)number_of(fleet->behaviour_numbers, key.text);
}

static struct umx_text example_key(const struct umx_fleet *fleet, const struct umx_sample *sample)
{
    return umx_text("%zu %u", fleet->gpus[sample->gpu].machine, sample->behaviour);
}

json_t *umx_fleet_example(const struct umx_fleet *fleet, const struct umx_item *item,
                          const struct umx_sample *sample)
{
    return json_object_get(item->examples, example_key(fleet, sample).text);
}

static struct umx_item *item_at(struct umx_fleet *fleet, const char *key, const json_t *row)
{
    size_t number = number_of(fleet->item_numbers, key), shape = 0;
    if (number < fleet->item_count)
        return &fleet->items[number];
    if (UMX_GROW(fleet->items, fleet->item_count, UINT32_MAX, "rows"))
        return NULL;
    struct umx_row example = umx_row_read(row);
    while (!umx_row_is_like(&example, &shapes[shape].like))
        shape++;
    fleet->items[number] = (struct umx_item){.group = fleet->gpus[fleet->gpu_count - 1].group,
                                             .keys = shapes[shape].keys,
                                             .examples = json_object()};
    return &fleet->items[number];
}

/* Rows of one file that share an identity stay apart, and meet their like in other files. */
static struct umx_item *find_item(struct umx_fleet *fleet, const json_t *row, const char *fact)
{
    size_t gpu = fleet->gpu_count - 1;
    struct umx_text key;
    snprintf(key.text, sizeof key.text, "%zu %s", fleet->gpus[gpu].group, fact);
    spell_values(&key, row, umx_identity_keys);
    struct umx_item *item = item_at(fleet, key.text, row);
    if (item && item->count > 0 && item->samples[item->count - 1].gpu == gpu) {
        umx_text_add(&key, "%zu", ++item->repeats);
        return item_at(fleet, key.text, row);
    }
    if (item)
        item->repeats = 0;
    return item;
}

/* Reading a whole row is slow, so only an unstable one is read. */
static void take_noise(struct umx_sample *sample, const json_t *object)
{
    const json_t *uncertainty = json_object_get(object, "uncertainty");
    sample->spread =
        (float)json_number_value(uncertainty ? uncertainty : json_object_get(object, "spread"));
    sample->noise = 0;
    if (json_is_false(json_object_get(object, "stable"))) {
        struct umx_row row = umx_row_read(object);
        sample->noise = (float)umx_row_noise(&row);
    }
}

/* A fact about the machine is compared as if it were a row with the one key @p fact. For a real
 * row, @p fact is NULL. */
static umx_status add_row(struct umx_fleet *fleet, json_t *row, const char *fact)
{
    struct umx_item *item = find_item(fleet, row, fact ? fact : "");
    if (!item || UMX_GROW(item->samples, item->count, UINT32_MAX, "surveys"))
        return UMX_ERR_NO_MEMORY;
    item->is_fact = fact;
    struct umx_sample *sample = &item->samples[item->count - 1];
    sample->gpu = (uint32_t)(fleet->gpu_count - 1);
    sample->behaviour =
        behaviour_number(fleet, row, fact ? (const char *[]){fact, NULL} : behaviour_keys);
    take_noise(sample, row);
    for (size_t i = 0; i < UMX_FIGURES; i++) {
        const json_t *figure = item->keys[i] ? json_object_get(row, item->keys[i]) : NULL;
        sample->figures[i] = figure ? (float)json_number_value(figure) : NAN;
    }
    if (!umx_fleet_example(fleet, item, sample))
        json_object_set(item->examples, example_key(fleet, sample).text, row);
    return UMX_OK;
}

/* Takes over @p value. */
static umx_status add_fact(struct umx_fleet *fleet, const json_t *about, const char *key,
                           json_t *value)
{
    json_t *row = json_pack("{sO* sO* sO* so*}", "probe", json_object_get(about, "probe"), "build",
                            json_object_get(about, "build"), "xnack",
                            json_object_get(about, "xnack"), key, value);
    umx_status status = value ? add_row(fleet, row, key) : UMX_OK;
    json_decref(row);
    return status;
}

static json_t *copy_of(const json_t *object, const char *key)
{
    return json_incref(json_object_get(object, key));
}

static const json_t *mode_on(const json_t *survey)
{
    size_t i;
    json_t *mode;
    json_array_foreach (json_object_get(survey, "modes"), i, mode)
        if (umx_json_says(mode, "requested", "on"))
            return mode;
    return NULL;
}

static umx_status add_machine_facts(struct umx_fleet *fleet, const json_t *survey)
{
    const json_t *machine = json_object_get(survey, "machine");
    const json_t *gpu = json_object_get(machine, "gpu");
    double gib = umx_json_get_number(gpu, "memory_bytes") / UMX_GIB;
    const struct {
        const char *key;
        json_t *value;
    } facts[] = {
        {"compute_units", copy_of(gpu, "compute_units")},
        {"memory", gib > 0 ? json_sprintf("%.0f GiB", gib) : NULL},
        {"host_link", copy_of(gpu, "host_link")},
        {"xnack_on", copy_of(mode_on(survey), "surveyed")},
        {"interrupted", json_boolean(json_is_true(json_object_get(survey, "interrupted")))},
        {"runtime_version", copy_of(machine, "runtime_version")},
        {"kernel_version", copy_of(machine, "kernel_version")},
    };
    bool failed = false;
    for (size_t i = 0; i < UMX_COUNT(facts); i++)
        failed |= add_fact(fleet, NULL, facts[i].key, facts[i].value) != UMX_OK;
    return failed ? UMX_ERR_NO_MEMORY : UMX_OK;
}

bool umx_row_is_broken(const json_t *row)
{
    const char *status = umx_json_get_text(row, "status");
    return strcmp(status, "failed") == 0 || strcmp(status, "no-binary") == 0;
}

/* A probe that breaks leaves a row that its peers do not have, so how each run ended is a fact. */
static umx_status add_run_facts(struct umx_fleet *fleet, const json_t *results)
{
    json_t *runs = json_object(), *row;
    size_t i;
    json_array_foreach (results, i, row) {
        struct umx_text key;
        key.text[0] = '\0';
        spell_values(&key, row, (const char *[]){"probe", "build", "xnack", NULL});
        if (!json_object_get(runs, key.text) || umx_row_is_broken(row))
            json_object_set_nocheck(runs, key.text, row);
    }
    umx_status status = UMX_OK;
    const char *key;
    json_object_foreach (runs, key, row)
        if (!status)
            status = add_fact(fleet, row, "outcome",
                              umx_row_is_broken(row) ? copy_of(row, "status") : json_string("ok"));
    json_decref(runs);
    return status;
}

/* A survey that stopped early, or was asked for less, has nothing to compare in some probes. One
 * GPU has no pairs to lack. */
static umx_status add_probe_facts(struct umx_fleet *fleet, const json_t *results, size_t devices)
{
    umx_status status = UMX_OK;
    for (const struct umx_probe *probe = umx_probes; probe->name && !status; probe++) {
        if (probe->by_pair && devices < 2)
            continue;
        json_t *about = json_pack("{ss}", "probe", probe->name);
        size_t i = 0;
        while (i < json_array_size(results) &&
               !umx_json_says(json_array_get(results, i), "probe", probe->name))
            i++;
        status = add_fact(fleet, about, "ran", json_boolean(i < json_array_size(results)));
        json_decref(about);
    }
    return status;
}

/* Turns counts into behaviour. Lost updates are never right, whatever else the row says. */
static void settle(json_t *row)
{
    if (json_object_get(row, "pages_moved") && json_object_get(row, "bytes"))
        json_object_set_new(
            row, "migrated",
            json_boolean(2 * COUNTED_PAGE_BYTES * umx_json_get_number(row, "pages_moved") >=
                         umx_json_get_number(row, "bytes")));
    if (json_object_get(row, "lost_updates") && !json_is_false(json_object_get(row, "correct")))
        json_object_set_new(row, "correct",
                            json_boolean(umx_json_get_number(row, "lost_updates") == 0));
}

/* A file that is modelled in any part is never taken as measured. */
static const char *basis_of(const json_t *survey)
{
    const json_t *machine = json_object_get(survey, "machine");
    bool measured = json_is_false(json_object_get(machine, "emulated"));
    bool modelled = json_is_true(json_object_get(machine, "emulated"));
    size_t i;
    json_t *row;
    json_array_foreach (json_object_get(survey, "results"), i, row) {
        measured |= strcmp(umx_json_get_text(row, "basis"), "measured") == 0;
        modelled |= strcmp(umx_json_get_text(row, "basis"), "modelled") == 0;
    }
    return modelled ? "modelled" : measured ? "measured" : "unknown";
}

static struct umx_member new_member(struct umx_fleet *fleet, json_t *survey, const char *path)
{
    json_t *machine = json_object_get(survey, "machine"), *gpu = json_object_get(machine, "gpu");
    const char *basis = basis_of(survey), *target = umx_json_get_text(gpu, "target");
    struct umx_text key =
        umx_text("%s\n%s\n%s\n%.*s", basis, umx_json_get_text(gpu, "platform"),
                 umx_json_get_text(gpu, "name"), (int)strcspn(target, ":"), target);
    struct umx_member member = {.group = number_of(fleet->group_numbers, key.text)};
    key = umx_text("%zu %zu %s", member.group,
                   fleet->gpu_count <= fleet->separate ? fleet->gpu_count : 0,
                   umx_json_get_text(machine, "runtime_version"));
    member.machine = number_of(fleet->machine_numbers, key.text);
    member.entry =
        json_pack("{so sO* sO* sO* sO* ss sI sI s[] s{}}", "file", umx_json_text(path), "host",
                  json_object_get(machine, "host"), "index", json_object_get(gpu, "index"), "pci",
                  json_object_get(gpu, "pci"), "date", json_object_get(survey, "date"), "basis",
                  basis, "group", (json_int_t)member.group, "machine", (json_int_t)member.machine,
                  "reasons", "speed");
    json_object_set(member.entry, "job", json_object_get(survey, "job"));
    json_object_del(machine, "gpus");
    json_object_del(machine, "links");
    member.head = json_pack("{sO* sO* sO* sO*}", "date", json_object_get(survey, "date"), "machine",
                            machine, "modes", json_object_get(survey, "modes"), "interrupted",
                            json_object_get(survey, "interrupted"));
    return member;
}

umx_status umx_fleet_add(struct umx_fleet *fleet, json_t *survey, const char *path)
{
    if (UMX_GROW(fleet->gpus, fleet->gpu_count, UINT32_MAX, "surveys"))
        return UMX_ERR_NO_MEMORY;
    struct umx_machine_facts machine = umx_machine_facts(json_object_get(survey, "machine"));
    size_t devices = umx_machine_count_devices(&machine);
    fleet->gpus[fleet->gpu_count - 1] = new_member(fleet, survey, path);
    json_array_append_new(fleet->entries, fleet->gpus[fleet->gpu_count - 1].entry);
    json_t *results = json_object_get(survey, "results"), *row;
    if (add_machine_facts(fleet, survey) || add_run_facts(fleet, results) ||
        add_probe_facts(fleet, results, devices))
        return UMX_ERR_NO_MEMORY;
    size_t i;
    json_array_foreach (results, i, row) {
        settle(row);
        if (add_row(fleet, row, NULL))
            return UMX_ERR_NO_MEMORY;
    }
    return UMX_OK;
}

double umx_quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, umx_ascending);
    return values[(size_t)ceil(share * (double)(count - 1))];
}
