/* Which GPUs are slower than their peers. docs/reference/report.md gives the rule. */
#include "base/error.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/report/fleet.h"
#include "tools/results/pairs.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

enum { FEWEST_FOR_SCATTER = 6 };

/* A measure is compared whole, and then in parts: rows that agree in some keys. A part is noisier
 * than the whole, so it may have to trail by more. */
static const struct level {
    const char *keys[6];
    double least_tolerance;
    size_t fewest_rows;
    bool of_links; /* It compares each pair of GPUs with the same pair on other nodes. */
} levels[] = {
    {{NULL}, 0, 1, false},
    {{"case", "space", "method"}, 0.25, 3, false},
    {{"kind"}, 0.25, 3, false},
    {{"case", "space", "method", "kind", "xnack"}, 0.40, 1, false},
    {{"gpu_pci", "peer_pci"}, 0.25, 3, true},
    {{"gpu_pci", "peer_pci", "case", "xnack"}, 0.40, 1, true},
};

static const char between_gpus[] = "GPU to GPU";

/* What a rate of 0 counts as, so that it has a logarithm. */
static const double least_share = 1e-9;

/* A row belongs to the first of these that it meets. Those with no name time the CPU, or
 * repeat others. */
static const struct measure {
    struct umx_row like;
    const char *name;
    double tolerance;
} measures[] = {
    {{.probe = "allocation"}, NULL, 0},
    {{.name = "peer-copy"}, between_gpus, 0.25},
    {{.name = "peer-read"}, between_gpus, 0.25},
    {{.name = "peer-write"}, between_gpus, 0.25},
    {{.name = "peer-atomics"}, "atomics between GPUs", 0.25},
    {{.probe = "peer", .pages_moved = {true, 0}}, NULL, 0},
    {{.probe = "peer"}, "migration between GPUs", 0.25},
    {{.name = "cpu-read"}, NULL, 0},
    {{.name = "cpu-write"}, NULL, 0},
    {{.name = "break-even"}, NULL, 0},
    {{.name = "steady-state"}, "re-reading", 0.25},
    {{.name = "after-prefetch"}, "re-reading", 0.25},
    {{.probe = "migration", .pages_moved = {true, 0}}, NULL, 0},
    {{.probe = "migration", .kind = "registered"}, NULL, 0},
    {{.probe = "migration", .kind = "pinned"}, NULL, 0},
    {{.probe = "migration", .kind = "device"}, NULL, 0},
    {{.probe = "migration"}, "migration", 0.25},
    {{.probe = "atomics"}, "atomic throughput", 0.25},
    {{.name = "latency"}, "pointer chasing", 0.25},
    {{.probe = "latency"}, "latency of the caches", 0.25},
    {{.name = "copy-to-device"}, "host to GPU", 0.25},
    {{.name = "copy-to-host"}, "GPU to host", 0.25},
    {{.pages_on = UMX_PLACE_DEVICE}, "GPU memory", 0.15},
    {{.pages_on = UMX_PLACE_HOST, .name = "write"}, "GPU to host", 0.25},
    {{.pages_on = UMX_PLACE_HOST}, "host to GPU", 0.25},
    {{.kind = "device"}, "GPU memory", 0.15},
    {{.name = "write"}, "GPU to host", 0.25},
    {{0}, "host to GPU", 0.25},
};

/* An item whose speed can be compared. */
struct timed {
    const struct umx_item *item;
    const struct measure *measure;
    const json_t *row;
    struct umx_run run;
    double median, weight;
    double spread, noise; /* The medians of the GPUs' own. */
    char *part;           /* Its values at the keys of the level being compared. */
};

/* A GPU's speed in one item, as a share of the median. */
struct share {
    const struct timed *timed;
    uint32_t gpu;
    float figure;
    double share;
    double doubt; /* The factor by which unstable figures may have put the share off. */
};

struct comparison {
    struct umx_fleet *fleet;
    double tolerance;
    double *values; /* Room for a number for each GPU. */
    json_t *speeds;
};

static bool is_latency(const struct timed *timed)
{
    return strcmp(timed->item->keys[0], "latency_ns") == 0;
}

/* With two middle figures, the faster one is taken as the median: a fault only slows a GPU. */
static bool find_median(struct timed *timed, double *values)
{
    size_t count = 0;
    for (size_t i = 0; i < timed->run.count; i++)
        if (timed->run.samples[i].figures[0] > 0)
            values[count++] = timed->run.samples[i].figures[0] * (is_latency(timed) ? -1.0 : 1.0);
    if (count < 2)
        return false;
    timed->median = fabs(umx_quantile(values, count, 0.5));
    for (size_t i = 0; i < timed->run.count; i++)
        values[i] = -timed->run.samples[i].spread;
    timed->spread = -umx_quantile(values, timed->run.count, 0.5);
    for (size_t i = 0; i < timed->run.count; i++)
        values[i] = timed->run.samples[i].noise;
    timed->noise = umx_quantile(values, timed->run.count, 0.5);
    return true;
}

static bool prepare(const struct comparison *comparison, struct umx_item *item, struct timed *timed)
{
    struct umx_run run = umx_run_prevailing(comparison->fleet, item, umx_item_sort(item));
    const json_t *row = umx_fleet_example(comparison->fleet, item, run.samples);
    *timed = (struct timed){.item = item, .measure = measures, .row = row, .run = run};
    struct umx_row example = umx_row_read(row);
    while (!umx_row_is_like(&example, &timed->measure->like))
        timed->measure++;
    timed->weight = fmax(example.bytes, 1);
    /* A NUMA node is near some GPUs and far from others. */
    return timed->measure->name && example.status == UMX_ROW_OK && !example.numa_node.known &&
           example.correct != UMX_NO && find_median(timed, comparison->values);
}

static int by_part(const void *left, const void *right)
{
    const struct timed *a = left, *b = right;
    if (a->item->group != b->item->group)
        return a->item->group > b->item->group ? 1 : -1;
    return strcmp(a->part, b->part);
}

static int by_gpu_and_share(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    if (a->gpu != b->gpu)
        return a->gpu > b->gpu ? 1 : -1;
    if (a->share != b->share)
        return a->share > b->share ? 1 : -1;
    return (a->timed->weight > b->timed->weight) - (a->timed->weight < b->timed->weight);
}

static size_t gather(const struct timed *items, size_t count, struct share *shares)
{
    size_t used = 0;
    for (const struct timed *timed = items; timed < items + count; timed++) {
        for (size_t i = 0; i < timed->run.count; i++) {
            const struct umx_sample *sample = &timed->run.samples[i];
            double ratio = sample->figures[0] / timed->median;
            if (ratio > 0 || (ratio == 0 && !is_latency(timed)))
                shares[used++] =
                    (struct share){timed, sample->gpu, sample->figures[0],
                                   is_latency(timed) ? 1 / ratio : fmax(ratio, least_share),
                                   (1 + (double)sample->noise) * (1 + timed->noise)};
        }
    }
    return used;
}

/* Leaves one share for each GPU: the median of its shares, each weighted by its bytes. So the
 * largest blocks, which have the least noise, decide. */
static size_t reduce(struct share *shares, size_t count)
{
    qsort(shares, count, sizeof *shares, by_gpu_and_share);
    size_t gpus = 0;
    for (size_t from = 0, end = 0; from < count; from = end) {
        double weight = 0;
        for (; end < count && shares[end].gpu == shares[from].gpu; end++)
            weight += shares[end].timed->weight;
        for (weight /= 2; from + 1 < end && weight >= shares[from].timed->weight; from++)
            weight -= shares[from].timed->weight;
        shares[gpus++] = shares[from];
    }
    return gpus;
}

/* How far behind the slowest GPU could be by chance, judged from how much most GPUs differ. */
static double scatter(const struct share *shares, size_t gpus, double *values)
{
    if (gpus < FEWEST_FOR_SCATTER)
        return 0;
    for (size_t i = 0; i < gpus; i++)
        values[i] = -fabs(log(shares[i].share));
    double deviation = 1.4826 * -umx_quantile(values, gpus, 0.5);
    return 1 - exp(-deviation * sqrt(2 * log(100 * (double)gpus)));
}

static struct umx_text figure_words(const struct timed *timed, double figure)
{
    if (figure == 0)
        return umx_text("0");
    if (strcmp(timed->item->keys[0], "updates_per_s") == 0)
        return umx_text("%s/s", umx_text_scaled(figure).text);
    return umx_text("%s %s", umx_text_number(figure).text, is_latency(timed) ? "ns" : "GB/s");
}

static struct umx_text row_words(struct umx_row row)
{
    const char *mode = row.xnack == UMX_YES ? " with XNACK on" : "";
    if (row.peer.known)
        return umx_text("%s%s%s by GPU %.0f on GPU %.0f%s", row.name, row.bytes > 0 ? " of " : "",
                        row.bytes > 0 ? umx_text_bytes(row.bytes).text : "", row.gpu.value,
                        row.peer.value, mode);
    if (strcmp(row.probe, "atomics") == 0)
        return umx_text("%s %s %s on %s%s", row.method, row.type, row.operation,
                        strcmp(row.space, "lds") == 0 ? "LDS" : row.kind, mode);
    return umx_text("%s of %s of %s memory%s", row.name, umx_text_bytes(row.bytes).text, row.kind,
                    mode);
}

static json_t *slower_json(const struct share *share, struct umx_text text)
{
    const struct timed *timed = share->timed;
    umx_text_add(&text, " (%s: %s against %s).", row_words(umx_row_read(timed->row)).text,
                 figure_words(timed, share->figure).text, figure_words(timed, timed->median).text);
    json_t *reason = json_object();
    umx_json_set_text(reason, "type", "slower");
    umx_json_set_text(reason, "measure", timed->measure->name);
    json_object_set_new(reason, "share", json_real(share->share));
    umx_json_set_text(reason, "key", timed->item->keys[0]);
    json_object_set_new(reason, "value", json_real(share->figure));
    json_object_set_new(reason, "peers_value", json_real(timed->median));
    umx_json_set_text(reason, "text", text.text);
    return reason;
}

static struct umx_text link_of(const json_t *object)
{
    return umx_pair_key(umx_json_get_text(object, "gpu_pci"),
                        umx_json_get_text(object, "peer_pci"));
}

/* A measure that is slow as a whole covers each of its links. */
static bool is_told(const json_t *reasons, const struct timed *timed)
{
    size_t i;
    json_t *reason;
    json_array_foreach (reasons, i, reason)
        if (umx_json_says(reason, "measure", timed->measure->name) &&
            umx_json_says(reason, "type", "slower") &&
            (!json_object_get(reason, "peer_pci") ||
             strcmp(link_of(reason).text, link_of(timed->row).text) == 0))
            return true;
    return false;
}

static void flag_measure(json_t *reasons, const struct share *share)
{
    const char *measure = share->timed->measure->name;
    json_array_append_new(reasons,
                          slower_json(share, umx_text("%c%s is at %.0f%% of its peers' speed",
                                                      toupper((unsigned char)measure[0]),
                                                      measure + 1, 100 * share->share)));
}

static bool is_routed(const json_t *object)
{
    return strstr(umx_json_get_text(object, "link"), "hops");
}

/* A slow link also slows the routes that pass over it, so the direct links go first. */
static void flag_link(json_t *reasons, const struct share *share)
{
    static const char *const keys[] = {"gpu", "peer", "gpu_pci", "peer_pci", "link"};
    const json_t *object = share->timed->row;
    struct umx_row row = umx_row_read(object);
    struct umx_text text = umx_text("The %s between GPU %.0f (%s) and GPU %.0f (%s)",
                                    is_routed(object) ? "route" : "link", row.gpu.value,
                                    row.gpu_pci, row.peer.value, row.peer_pci);
    umx_text_add(&text, " is at %.0f%% of its speed on the other nodes", 100 * share->share);
    json_t *reason = slower_json(share, text);
    for (size_t i = 0; i < UMX_COUNT(keys); i++)
        json_object_set(reason, keys[i], json_object_get(object, keys[i]));
    size_t at = json_array_size(reasons);
    while (!is_routed(object) && at > 0 && is_routed(json_array_get(reasons, at - 1)))
        at--;
    json_array_insert_new(reasons, at, reason);
}

/* The place of a GPU's note that a measure is too unstable, or the number of its reasons. */
static size_t find_doubt(const json_t *reasons, const char *measure)
{
    size_t i;
    json_t *reason;
    json_array_foreach (reasons, i, reason)
        if (umx_json_says(reason, "key", "stable") && umx_json_says(reason, "measure", measure))
            break;
    return i;
}

static void note_doubt(json_t *reasons, const struct share *share)
{
    const char *measure = share->timed->measure->name;
    json_t *note = slower_json(
        share,
        umx_text("The figures of \"%s\" are too unstable to tell whether it is slower than "
                 "its peers. It may be at %.0f%% to %.0f%% of their speed",
                 measure, 100 * share->share / share->doubt, 100 * share->share * share->doubt));
    umx_json_set_text(note, "type", "note");
    umx_json_set_text(note, "key", "stable");
    json_array_append_new(reasons, note);
}

/* A GPU is flagged only if it is slow at the best end of its noise. If it is slow only at the worst
 * end, it is neither flagged nor cleared. */
static void judge(json_t *entry, const struct share *share, double limit, const struct level *level)
{
    json_t *reasons = json_object_get(entry, "reasons");
    if (share->share / share->doubt >= limit || is_told(reasons, share->timed))
        return;
    size_t doubt = find_doubt(reasons, share->timed->measure->name);
    if (share->share * share->doubt >= limit) {
        if (doubt == json_array_size(reasons))
            note_doubt(reasons, share);
    } else if (share->share < 1 / (1 + share->timed->spread)) {
        json_array_remove(reasons, doubt);
        (level->of_links ? flag_link : flag_measure)(reasons, share);
    }
}

static void record(const struct comparison *comparison, const struct share *shares, size_t gpus,
                   double tolerance)
{
    const struct timed *timed = shares->timed;
    double *values = comparison->values;
    for (size_t i = 0; i < gpus; i++) {
        values[i] = shares[i].share;
        json_object_set_new(json_object_get(comparison->fleet->gpus[shares[i].gpu].entry, "speed"),
                            timed->measure->name, json_real(values[i]));
    }
    double slowest = umx_quantile(values, gpus, 0);
    json_array_append_new(comparison->speeds,
                          json_pack("{sI ss sI sf sf sf}", "group", (json_int_t)timed->item->group,
                                    "measure", timed->measure->name, "gpus", (json_int_t)gpus,
                                    "slowest", slowest, "fastest", values[gpus - 1], "limit",
                                    1 - tolerance));
}

static umx_status compare(const struct comparison *comparison, const struct timed *items,
                          size_t count, const struct level *level)
{
    size_t samples = 0;
    for (size_t i = 0; i < count; i++)
        samples += items[i].run.count;
    struct share *shares = calloc(samples + 1, sizeof *shares);
    if (!shares)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory to compare the GPUs");
    size_t gpus = reduce(shares, gather(items, count, shares));
    double tolerance =
        comparison->tolerance > 0 ? comparison->tolerance : items->measure->tolerance;
    tolerance = fmax(tolerance, level->least_tolerance);
    tolerance = fmax(tolerance, scatter(shares, gpus, comparison->values));
    for (size_t i = 0; i < gpus; i++)
        judge(comparison->fleet->gpus[shares[i].gpu].entry, &shares[i], 1 - tolerance, level);
    if (level == levels && gpus > 0)
        record(comparison, shares, gpus, tolerance);
    free(shares);
    return UMX_OK;
}

/* Moves the items that time a link to the front. @return How many there are. */
static size_t bring_links_forward(struct timed *items, size_t count)
{
    size_t links = 0;
    for (size_t i = 0; i < count; i++) {
        if (items[i].measure->name != between_gpus)
            continue;
        struct timed other = items[links];
        items[links++] = items[i];
        items[i] = other;
    }
    return links;
}

static umx_status compare_parts(const struct comparison *comparison, struct timed *items,
                                size_t count, const struct level *level)
{
    if (level->of_links)
        count = bring_links_forward(items, count);
    for (struct timed *timed = items; timed < items + count; timed++) {
        struct umx_text part = umx_text("%s", timed->measure->name);
        for (const char *const *key = level->keys; *key; key++)
            umx_text_add(&part, "\n%.32s", umx_value_text(json_object_get(timed->row, *key)).text);
        free(timed->part);
        timed->part = strdup(part.text);
    }
    qsort(items, count, sizeof *items, by_part);
    for (size_t from = 0, end = 0; from < count; from = end) {
        while (end < count && by_part(items + from, items + end) == 0)
            end++;
        if (end - from >= level->fewest_rows &&
            compare(comparison, items + from, end - from, level))
            return UMX_ERR_NO_MEMORY;
    }
    return UMX_OK;
}

umx_status umx_fleet_compare_speed(struct umx_fleet *fleet, double tolerance, json_t *speeds)
{
    struct comparison comparison = {fleet, tolerance, calloc(fleet->gpu_count + 1, sizeof(double)),
                                    speeds};
    struct timed *items = calloc(fleet->item_count + 1, sizeof *items);
    bool failed = !items || !comparison.values;
    size_t count = 0;
    for (size_t i = 0; i < fleet->item_count && !failed; i++)
        count += prepare(&comparison, &fleet->items[i], &items[count]);
    for (size_t i = 0; i < UMX_COUNT(levels) && !failed; i++)
        failed = compare_parts(&comparison, items, count, &levels[i]);
    for (size_t i = 0; i < count; i++)
        free(items[i].part);
    free(items);
    free(comparison.values);
    return failed ? umx_fail(UMX_ERR_NO_MEMORY, "no memory to compare the GPUs") : UMX_OK;
}
