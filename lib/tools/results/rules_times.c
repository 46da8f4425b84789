/* The conclusions about noise, the break-even of a copy, and the levels of cache. */
#include "tools/results/levels.h"
#include "tools/results/rules.h"
#include "tools/results/stability.h"

static const struct umx_text nothing;

struct umx_text umx_not_concluded(const char *question)
{
    return umx_text("NOT CONCLUDED: %s. The figures are too unstable to tell.", question);
}

struct umx_text umx_on_unstable(const struct umx_survey *survey)
{
    struct umx_rows unstable = WHERE(survey->all, .stable = UMX_NO);
    size_t count = umx_rows_count(unstable);
    if (count == 0)
        return nothing;
    struct umx_text probes = {""};
    EACH_ROW (row, unstable) {
        struct umx_rows of_probe = WHERE(unstable, .probe = row->probe);
        if (row == umx_rows_next(&of_probe, NULL))
            umx_text_list(&probes, ", ",
                          umx_text("%s %zu", row->probe, umx_rows_count(of_probe)).text);
    }
    return umx_text("%zu of %zu timed figures %s unstable (%s). Such a figure varied by more than "
                    "%d%% while it was measured, and has a ~ in front of it.",
                    count, count + umx_rows_count(WHERE(survey->all, .stable = UMX_YES)),
                    count == 1 ? "is" : "are", probes.text, UMX_STABLE_PERCENT);
}

static struct umx_text unsettled_break_even(const struct umx_row *row)
{
    struct umx_reads reads = umx_copy_wins_between(row);
    struct umx_text text = umx_not_concluded(
        umx_text("how often the GPU has to read %s of pinned memory before a copy beats reading it "
                 "in place",
                 umx_text_bytes(row->bytes).text)
            .text);
    if (reads.most > 0)
        umx_text_add(&text, " The answer lies between %.0f and %.0f reads.", reads.least,
                     reads.most);
    return text;
}

struct umx_text umx_on_break_even(const struct umx_survey *survey)
{
    const struct umx_row *row =
        umx_rows_last(WHERE(survey->main, .name = "break-even", .kind = "pinned"));
    struct umx_text size = umx_text_bytes(row->bytes);
    double wins = umx_copy_wins_from(row);
    if (row->reuses == 0 || survey->has_one_memory) /* There the CPU can fill device memory. */
        return nothing;
    if (!umx_break_even_is_settled(row))
        return unsettled_break_even(row);
    if (wins == 0)
        return umx_text("For %s of pinned memory, a copy to the device never beats reading it in "
                        "place by %d%%.",
                        size.text, UMX_WINNING_MARGIN);
    struct umx_text text =
        umx_text("Copying %s of pinned memory to the device beats reading it in place ", size.text);
    if (wins == 1)
        umx_text_add(&text, "even for a single read.");
    else
        umx_text_add(&text, "once the GPU reads it %.0f times.", wins);
    if (wins > row->reuses && row->stable != UMX_NO)
        umx_text_add(&text, " At %s, the two are within %d%%.",
                     umx_text_count((size_t)row->reuses, "read").text, UMX_WINNING_MARGIN);
    return text;
}

static struct umx_text level_text(const struct umx_level *level)
{
    return umx_text("%s (%s ns, %s %s)", level->name, umx_text_number(level->latency_ns).text,
                    level->is_memory ? "from" : "up to",
                    umx_text_bytes(level->is_memory ? level->least_bytes : level->most_bytes).text);
}

struct umx_text umx_on_levels(const struct umx_survey *survey)
{
    struct umx_rows sweep = umx_latency_sweep(survey->main);
    struct umx_levels levels = umx_levels_of(sweep, &survey->machine.gpu);
    size_t unstable = umx_rows_count(WHERE(sweep, .stable = UMX_NO));
    const struct umx_row *skip = umx_rows_last(
        WHERE(survey->main, .probe = "latency", .status = UMX_ROW_SKIPPED, .kind = ""));
    if (skip->known)
        return umx_text("The latency probe was skipped: %s.", skip->reason);
    if (levels.count == 0)
        return unstable ? umx_not_concluded("which levels of cache the GPU has") : nothing;
    struct umx_text list = {""};
    for (size_t i = 0; i < levels.count; i++)
        umx_text_list(&list, i + 1 < levels.count ? ", " : " and ",
                      level_text(&levels.each[i]).text);
    struct umx_text text = umx_text("The time of one load from device memory shows %s: %s.",
                                    umx_text_count(levels.count, "level").text, list.text);
    if (!levels.each[levels.count - 1].is_memory)
        umx_text_add(&text, " The memory itself was not seen, so there may be more levels.");
    if (unstable)
        umx_text_add(&text, " This leaves out %s.", umx_text_count(unstable, "unstable size").text);
    return text;
}
