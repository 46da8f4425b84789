#include "tools/survey/rounds.h"

#include "base/util.h"
#include "tools/results/stability.h"

#include <math.h>
#include <stdlib.h>

static bool is_timed(const struct umx_row *row)
{
    return row->status == UMX_ROW_OK && (row->seconds > 0 || row->in_place_seconds > 0);
}

static bool broke(const struct umx_row *row)
{
    return row->status == UMX_ROW_FAILED || row->status == UMX_ROW_FAULT;
}

umx_kind_set rounds_kinds_to_repeat(const json_t *results, size_t first)
{
    umx_kind_set timed = 0, broken = 0;
    for (size_t i = first; i < json_array_size(results); i++) {
        struct umx_row row = umx_row_read(json_array_get(results, i));
        umx_kind kind;
        if (umx_kind_parse(row.kind, &kind))
            continue;
        timed |= is_timed(&row) ? UMX_KIND_BIT(kind) : 0;
        broken |= broke(&row) ? UMX_KIND_BIT(kind) : 0;
    }
    return timed & ~broken;
}

static struct umx_text identity_of(const json_t *row)
{
    struct umx_text text = {""};
    for (const char *const *key = umx_identity_keys; *key; key++)
        umx_text_add(&text, "%.100s\n", umx_value_text(json_object_get(row, *key)).text);
    return text;
}

/* The rounds of atomics can differ in how many updates they time. */
static double time_of(const struct umx_row *row)
{
    if (row->updates_per_s > 0)
        return 1 / row->updates_per_s;
    return row->seconds > 0 ? row->seconds : row->in_place_seconds;
}

static double copy_time_of(const struct umx_row *row)
{
    return row->copy_seconds;
}

static double local_time_of(const struct umx_row *row)
{
    return row->local_seconds;
}

static double sampling_uncertainty_of(const struct umx_row *row)
{
    return row->uncertainty.value;
}

struct rounds {
    struct round {
        json_t *object;
        struct umx_row row;
    } each[MOST_ROUNDS];
    size_t count;
};

struct summary {
    double median, range;
};

static struct summary summary_of(const struct rounds *rounds,
                                 double (*figure)(const struct umx_row *))
{
    double values[MOST_ROUNDS];
    for (size_t i = 0; i < rounds->count; i++)
        values[i] = figure(&rounds->each[i].row);
    double median = umx_median(values, rounds->count);
    return (struct summary){median, values[rounds->count - 1] - values[0]};
}

/* No round is left out as an outlier: one slow round is just what a drift looks like. */
static double uncertainty_of(const struct rounds *rounds)
{
    static double (*const times[])(const struct umx_row *) = {time_of, copy_time_of, local_time_of};
    double uncertainty = summary_of(rounds, sampling_uncertainty_of).median;
    for (size_t i = 0; i < UMX_COUNT(times); i++) {
        struct summary time = summary_of(rounds, times[i]);
        if (time.median > 0)
            uncertainty = fmax(uncertainty, time.range / time.median);
    }
    return uncertainty;
}

static int by_time(const void *left, const void *right)
{
    double a = time_of(&((const struct round *)left)->row);
    double b = time_of(&((const struct round *)right)->row);
    return umx_ascending(&a, &b);
}

/* Of two middle rounds, this is the slower. */
static const struct round *round_to_keep(struct rounds *rounds)
{
    qsort(rounds->each, rounds->count, sizeof *rounds->each, by_time);
    const struct round *kept = &rounds->each[rounds->count / 2];
    for (size_t i = 0; i < rounds->count && kept->row.correct != UMX_NO; i++)
        if (rounds->each[i].row.correct == UMX_NO)
            kept = &rounds->each[i];
    return kept;
}

static void add_round(struct rounds *rounds, json_t *object)
{
    if (rounds->count < MOST_ROUNDS)
        rounds->each[rounds->count++] = (struct round){object, umx_row_read(object)};
}

/* @return A new reference. */
static json_t *merged(json_t *first, const json_t *repeats)
{
    static struct rounds rounds;
    rounds.count = 0;
    add_round(&rounds, first);
    for (size_t i = 0; i < json_array_size(repeats); i++)
        add_round(&rounds, json_array_get(repeats, i));
    struct umx_row verdict = {.rounds = (double)rounds.count};
    umx_row_set_uncertainty(&verdict, umx_known(uncertainty_of(&rounds)));
    json_t *kept = json_copy(round_to_keep(&rounds)->object);
    json_object_update_new(kept, umx_row_json(&verdict));
    return kept;
}

/* @return A new object that maps each identity to a list of its timed rows. */
static json_t *timed_by_identity(const json_t *rows)
{
    json_t *lists = json_object(), *object;
    size_t i;
    json_array_foreach (rows, i, object) {
        struct umx_row row = umx_row_read(object);
        struct umx_text identity = identity_of(object);
        if (!is_timed(&row))
            continue;
        if (!json_object_get(lists, identity.text))
            json_object_set_new_nocheck(lists, identity.text, json_array());
        json_array_append(json_object_get(lists, identity.text), object);
    }
    return lists;
}

/* A break-even row times a read and a copy that also have rows of their own. If those drifted, the
 * rounds of the break-even agreed only by luck. */
static double uncertainty_of_break_even(const struct umx_row *even, const json_t *results)
{
    double worst = even->uncertainty.value;
    for (size_t i = 0; i < json_array_size(results); i++) {
        struct umx_row row = umx_row_read(json_array_get(results, i));
        struct umx_rows alike = WHERE(umx_rows_of(&row, 1), .build = even->build,
                                      .xnack = even->xnack, .bytes = even->bytes);
        if (row.numa_node.known != even->numa_node.known ||
            row.numa_node.value != even->numa_node.value)
            continue;
        if (umx_rows_count(WHERE(alike, .name = "read", .kind = even->kind)) ||
            umx_rows_count(WHERE(alike, .name = "copy-to-device", .kind = "pinned")))
            worst = fmax(worst, row.uncertainty.value);
    }
    return worst;
}

static void doubt_break_evens(json_t *results)
{
    json_t *object;
    size_t i;
    json_array_foreach (results, i, object) {
        struct umx_row row = umx_row_read(object), verdict = {0};
        if (row.in_place_seconds == 0 || !row.uncertainty.known)
            continue;
        umx_row_set_uncertainty(&verdict, umx_known(uncertainty_of_break_even(&row, results)));
        json_object_update_new(object, umx_row_json(&verdict));
    }
}

void rounds_merge(json_t *results, const json_t *later)
{
    json_t *repeats_of = timed_by_identity(later), *object;
    size_t i;
    json_array_foreach (results, i, object) {
        struct umx_row row = umx_row_read(object);
        const json_t *repeats = json_object_get(repeats_of, identity_of(object).text);
        if (repeats && is_timed(&row))
            json_array_set_new(results, i, merged(object, repeats));
    }
    json_array_foreach (later, i, object) {
        struct umx_row row = umx_row_read(object);
        if (broke(&row) || (row.correct == UMX_NO && !is_timed(&row)))
            json_array_append(results, object);
    }
    doubt_break_evens(results);
    json_decref(repeats_of);
}
