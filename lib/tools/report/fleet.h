/* Many surveys, reduced as they are read to a few numbers for each row of each GPU.
 *
 * GPUs of one model and one basis are a group, and are each other's peers. Those of a group that
 * run one release of the runtime are a machine, which is merged into one survey. */
#ifndef UMX_REPORT_FLEET_H
#define UMX_REPORT_FLEET_H

#include "base/json.h"

enum { UMX_FIGURES = 3 };

/** What one GPU gave for an item. */
struct umx_sample {
    uint32_t gpu;
    uint32_t behaviour;         /**< The same for rows with one status, grain, access and so on. */
    float figures[UMX_FIGURES]; /**< NaN where absent. */
    float spread;               /**< Its `uncertainty`, or in an older survey its `spread`. */
    float noise;                /**< See umx_row_noise(). */
};

/** One row of the survey, or one fact of the machine, over a group. */
struct umx_item {
    size_t group;
    bool is_fact;
    const char *const *keys; /**< The figures' names, the chief one first; some can be NULL. */
    json_t *examples;        /**< The first row of each machine and behaviour. */
    struct umx_sample *samples;
    size_t count;
    size_t repeats; /**< Rows of the latest file that had the identity of this one. */
};

struct umx_member {
    size_t group, machine;
    json_t *entry; /**< In the report's `gpus`. */
    json_t *head;  /**< The survey, less its rows. */
};

struct umx_fleet {
    struct umx_item *items;
    struct umx_member *gpus;
    size_t item_count, gpu_count, separate;
    json_t *entries;
    /** Each maps a key to a number, in order of first sight. */
    json_t *group_numbers, *machine_numbers, *item_numbers, *behaviour_numbers;
};

/** The first @p separate surveys will each be a machine of their own. */
struct umx_fleet umx_fleet_new(size_t separate);
void umx_fleet_free(struct umx_fleet *fleet);

/** Takes what it needs from a checked survey, which it changes and the caller still releases. */
umx_status umx_fleet_add(struct umx_fleet *fleet, json_t *survey, const char *path);

/** Whether a row's probe failed or did not load. */
bool umx_row_is_broken(const json_t *row);

/** The row that stands for a sample's machine and behaviour. */
json_t *umx_fleet_example(const struct umx_fleet *fleet, const struct umx_item *item,
                          const struct umx_sample *sample);

/** Samples that are next to each other and have one behaviour. */
struct umx_run {
    struct umx_sample *samples;
    size_t count;
};

/** The run that starts at @p from and stops short of @p end. */
struct umx_run umx_run_at(struct umx_sample *from, const struct umx_sample *end);

/** The longest of such runs that was not skipped, or of equals the healthiest; else the first. */
struct umx_run umx_run_prevailing(const struct umx_fleet *fleet, const struct umx_item *item,
                                  struct umx_run all);

/** Sorts an item's samples by behaviour, and returns them all. */
struct umx_run umx_item_sort(struct umx_item *item);

/** Sorts the values, and returns the one that lies @p share of the way up, rounding up. */
double umx_quantile(double *values, size_t count, double share);

/** These add `reasons` to the GPUs' entries, and the second also fills the report's `speeds`. */
void umx_fleet_compare_behaviour(struct umx_fleet *fleet);
umx_status umx_fleet_compare_speed(struct umx_fleet *fleet, double tolerance, json_t *speeds);

/** Flags ranks that emulated while others measured, and returns the report's `missing`. */
json_t *umx_fleet_compare_ranks(struct umx_fleet *fleet);

/** Whether a GPU has a reason that is more than a note. */
bool umx_gpu_is_flagged(const json_t *entry);

/** A new array of the entries of those GPUs. */
json_t *umx_fleet_flagged(const struct umx_fleet *fleet);

/** Fills the report's `machines`. Call it after the comparisons. */
umx_status umx_fleet_merge(struct umx_fleet *fleet, json_t *machines);

#endif
