/* The rule that stops sampling, the merging of rounds, and the finding of cache levels, on seeded
 * random figures. */
#include "base/util.h"
#include "support/suite.h"
#include "tools/results/levels.h"
#include "tools/results/stability.h"
#include "tools/survey/rounds.h"

#include <math.h>
#include <stdlib.h>

enum { TRIALS = 2000, MOST = 25 };

static const struct umx_sampling rule = {UMX_FEWEST_SAMPLES, MOST, .patience = 1};
static unsigned short seed[3] = {1, 2, 3};

static double between(double least, double most)
{
    return least + (most - least) * erand48(seed);
}

/* Each gives times whose median is 1. */
static double even_noise(double width)
{
    return 1 + between(-width, width);
}

static double long_tail(double width)
{
    return 1 + width * (-log(1 - erand48(seed)) - log(2));
}

static double rare_stalls(double width)
{
    double place = erand48(seed);
    return place > 0.9 ? 50 : 1 + width * (2 * place - 1);
}

static double (*const noises[])(double) = {even_noise, long_tail, rare_stalls};

struct figure {
    size_t samples;
    double median;
    struct umx_row row;
};

static struct figure measure(double (*noise)(double), double width, double unit)
{
    double seconds[MOST];
    struct figure figure = {0};
    while (umx_wants_sample(rule, seconds, figure.samples, 0)) {
        ck_assert_uint_lt(figure.samples, MOST);
        seconds[figure.samples++] = unit * noise(width);
    }
    figure.median = umx_median(seconds, figure.samples) / unit;
    umx_row_set_uncertainty(&figure.row, umx_median_uncertainty(seconds, figure.samples));
    return figure;
}

static void check_stable_figures(double (*noise)(double))
{
    size_t stable = 0, far = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct figure figure = measure(noise, between(0, 0.3), pow(10, between(-9, 2)));
        ck_assert_uint_ge(figure.samples, UMX_FEWEST_SAMPLES);
        ck_assert(figure.row.stable == UMX_YES || figure.samples == MOST);
        stable += figure.row.stable == UMX_YES;
        far += figure.row.stable == UMX_YES && fabs(figure.median - 1) > 0.05;
    }
    ck_assert_uint_gt(stable, TRIALS / 10);
    ck_assert_uint_lt(far, stable / 50);
}

START_TEST(a_figure_called_stable_is_near_the_true_median)
{
    for (size_t i = 0; i < UMX_COUNT(noises); i++)
        check_stable_figures(noises[i]);
}
END_TEST

START_TEST(quiet_figures_are_stable_and_wild_ones_are_not)
{
    size_t quiet = 0, wild = 0, samples = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double (*noise)(double) = noises[(size_t)trial % UMX_COUNT(noises)];
        struct figure figure = measure(noise, 0.002, 1);
        quiet += figure.row.stable == UMX_YES;
        samples += figure.samples;
        wild += measure(noise, 0.6, 1).row.stable == UMX_YES;
    }
    ck_assert_uint_gt(quiet, TRIALS * 99 / 100);
    ck_assert_uint_lt(samples, (size_t)8 * TRIALS);
    ck_assert_uint_lt(wild, TRIALS / 100);
}
END_TEST

/* The table is from the binomial distribution: how many samples to leave out at each end. */
START_TEST(the_range_is_the_narrowest_that_holds_the_median_nine_times_in_ten)
{
    static const size_t left_out[][2] = {{5, 0}, {7, 0}, {8, 1}, {11, 2}, {25, 7}, {99, 40}};
    double seconds[99];
    for (size_t i = 0; i < UMX_COUNT(left_out); i++) {
        size_t count = left_out[i][0];
        for (size_t j = 0; j < count; j++)
            seconds[j] = (double)(count - j);
        ck_assert_double_eq_tol(
            umx_median_uncertainty(seconds, count).value,
            (double)(count - 1 - 2 * left_out[i][1]) / ((double)(count + 1) / 2), 1e-12);
    }
    ck_assert(!umx_median_uncertainty(seconds, UMX_FEWEST_SAMPLES - 1).known);
}
END_TEST

START_TEST(patience_stops_the_extra_samples_only)
{
    double seconds[] = {1, 2, 3, 4, 5, 6};
    ck_assert(umx_wants_sample(rule, seconds, 4, 100));
    ck_assert(umx_wants_sample(rule, seconds, 6, 0.9));
    ck_assert(!umx_wants_sample(rule, seconds, 6, 1.1));
}
END_TEST

static void append(json_t *rows, double bytes, double seconds, struct umx_row row)
{
    row.probe = "zero-copy";
    row.kind = row.kind ? row.kind : "pinned";
    row.status = row.status ? row.status : UMX_ROW_OK;
    row.bytes = bytes;
    row.seconds = seconds;
    row.gb_per_s = seconds > 0 ? bytes / seconds : 0;
    json_array_append_new(rows, umx_row_json(&row));
}

/* Each round is steady in itself, as when a link drifts over seconds. */
START_TEST(rounds_show_a_drift_that_samples_do_not)
{
    static const struct umx_row steady = {.uncertainty = {true, 0.001}, .stable = UMX_YES};
    for (int trial = 0; trial < 200; trial++) {
        json_t *results = json_array(), *later = json_array();
        double times[] = {even_noise(0.06), even_noise(0.06), even_noise(0.06)};
        for (size_t round = 0; round < UMX_COUNT(times); round++) {
            append(round ? later : results, 4096, 7, steady);
            append(round ? later : results, 8192, times[round], steady);
        }
        rounds_merge(results, later);
        double median = umx_median(times, 3), apart = (times[2] - times[0]) / median;
        struct umx_row row = umx_row_read(json_array_get(results, 1));
        ck_assert_uint_eq(json_array_size(results), 2);
        ck_assert_int_eq(umx_row_read(json_array_get(results, 0)).stable, UMX_YES);
        ck_assert(row.rounds == 3 && row.seconds == median && row.gb_per_s == 8192 / median);
        ck_assert_double_eq(row.uncertainty.value, fmax(apart, 0.001));
        ck_assert_int_eq(row.stable, umx_flag_of(apart <= 0.05));
        json_decref(results);
        json_decref(later);
    }
}
END_TEST

START_TEST(a_break_even_is_no_steadier_than_the_read_and_the_copy_in_it)
{
    json_t *results = json_array(), *later = json_array();
    append(results, 8, 1, (struct umx_row){.name = "copy-to-device", .uncertainty = {true, 0.3}});
    append(results, 4, 1, (struct umx_row){.name = "read", .uncertainty = {true, 0.9}});
    append(results, 8, 1, (struct umx_row){.name = "write", .uncertainty = {true, 0.9}});
    append(results, 8, 0,
           (struct umx_row){.name = "break-even", .in_place_seconds = 1, .uncertainty = {true, 0}});
    rounds_merge(results, later);
    struct umx_row even = umx_row_read(json_array_get(results, 3));
    ck_assert(even.stable == UMX_NO && even.uncertainty.value == 0.3);
    json_decref(results);
    json_decref(later);
}
END_TEST

START_TEST(no_round_hides_a_fault)
{
    json_t *results = json_array(), *later = json_array();
    append(results, 1, 1, (struct umx_row){.correct = UMX_YES});
    append(results, 2, 1, (struct umx_row){.kind = "device"});
    append(later, 1, 9, (struct umx_row){.correct = UMX_NO});
    append(later, 1, 2, (struct umx_row){.correct = UMX_YES});
    append(later, 2, 0, (struct umx_row){.kind = "device", .status = UMX_ROW_FAILED});
    rounds_merge(results, later);
    ck_assert_int_eq(umx_row_read(json_array_get(results, 0)).correct, UMX_NO);
    ck_assert_int_eq(umx_row_read(json_array_get(results, 2)).status, UMX_ROW_FAILED);
    ck_assert_uint_eq(rounds_kinds_to_repeat(results, 0), UMX_KIND_BIT(UMX_KIND_PINNED));
    json_decref(results);
    json_decref(later);
}
END_TEST

/* A cache of some size holds that share of a larger ring, so each level starts with a slope. */
static double latency_at(double bytes, const double *sizes, const double *times, size_t caches)
{
    double time = times[caches];
    for (size_t i = caches; i-- > 0;)
        time += (times[i] - time) * pow(fmin(sizes[i] / bytes, 1), 3);
    return time;
}

START_TEST(each_level_is_found_and_named)
{
    static const char *const names[] = {"L1 cache", "L2 cache", "Infinity Cache", "memory"};
    for (int trial = 0; trial < 200; trial++) {
        double sizes[] = {between(16, 64) * UMX_KIB, between(2, 8) * UMX_MIB, 256.0 * UMX_MIB};
        double all[4] = {between(15, 80)};
        for (size_t i = 1; i < UMX_COUNT(all); i++)
            all[i] = all[i - 1] * between(1.4, 5);
        struct umx_row rows[40];
        for (size_t i = 0; i < UMX_COUNT(rows); i++) {
            double bytes = ldexp(i % 2 ? 6144 : 4096, (int)i / 2);
            rows[i] = (struct umx_row){.bytes = bytes, .stable = UMX_YES};
            rows[i].latency_ns = latency_at(bytes, sizes, all, 3) * even_noise(0.01);
        }
        rows[14] = (struct umx_row){.bytes = rows[14].bytes, .latency_ns = 1e4, .stable = UMX_NO};
        struct umx_gpu_facts gpu = {.platform = "mi300x", .cache_bytes = sizes[1]};
        struct umx_levels levels = umx_levels_of(umx_rows_of(rows, UMX_COUNT(rows)), &gpu);
        ck_assert_uint_eq(levels.count, UMX_COUNT(names));
        for (size_t i = 0; i < levels.count; i++) {
            ck_assert_str_eq(levels.each[i].name, names[i]);
            ck_assert_double_eq_tol(levels.each[i].latency_ns / all[i], 1, 0.05);
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    return suite_of("stability",
                    (const TTest *const[]){
                        a_figure_called_stable_is_near_the_true_median,
                        quiet_figures_are_stable_and_wild_ones_are_not,
                        the_range_is_the_narrowest_that_holds_the_median_nine_times_in_ten,
                        patience_stops_the_extra_samples_only,
                        rounds_show_a_drift_that_samples_do_not,
                        a_break_even_is_no_steadier_than_the_read_and_the_copy_in_it,
                        no_round_hides_a_fault,
                        each_level_is_found_and_named,
                        NULL,
                    });
}
