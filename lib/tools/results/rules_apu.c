/* The conclusions for an APU, where the CPU and the GPU share one memory. */
#include "tools/results/rules.h"
#include "tools/results/stability.h"

static const struct umx_text nothing;

struct umx_text umx_on_one_memory(const struct umx_survey *survey)
{
    if (!survey->has_one_memory)
        return nothing;
    struct umx_rows counted = WHERE(survey->main, .probe = "migration", .status = UMX_ROW_OK);
    size_t moved = 0, stayed = umx_rows_count(WHERE(counted, .pages_moved = umx_known(0)));
    EACH_ROW (row, counted)
        moved += row->pages_moved.value > 0;
    return umx_text(
        "The CPU and the GPU share one memory, so \"host\" and \"device\" say only which "
        "side's allocator made a block.%s",
        stayed > 0 && moved == 0 ? " No touch, prefetch or advice moved a page." : "");
}

struct umx_text umx_on_mapping(const struct umx_survey *survey)
{
    struct umx_rows managed = WHERE(survey->main, .kind = "managed", .xnack = UMX_YES);
    const struct umx_row *first = umx_rows_last(WHERE(managed, .name = "gpu-first-touch"));
    const struct umx_row *steady = umx_rows_last(WHERE(managed, .name = "steady-state"));
    if (!survey->has_one_memory || first->gb_per_s == 0 || steady->gb_per_s < 2 * first->gb_per_s)
        return nothing;
    if (steady->gb_per_s < umx_ratio_doubt(first, steady) * first->gb_per_s)
        return umx_not_concluded("whether the GPU's first touch of managed memory is slow");
    return umx_text("With XNACK on, the GPU's first touch of managed memory has to map each page, "
                    "and runs at %s GB/s. Later reads run at %s GB/s, so reuse blocks.",
                    umx_marked_rate(first).text, umx_marked_rate(steady).text);
}

struct umx_text umx_on_allocator_rates(const struct umx_survey *survey)
{
    static const char *const kinds[] = {"device", "pinned", "system"};
    struct umx_rows reads = WHERE(survey->main, .name = "read", .status = UMX_ROW_OK);
    struct umx_text list = {""};
    const struct umx_row *slowest = NULL, *fastest = NULL;
    for (size_t i = 0; survey->has_one_memory && i < UMX_COUNT(kinds); i++) {
        const struct umx_row *row = umx_rows_last(WHERE(reads, .kind = kinds[i]));
        if (row->gb_per_s == 0)
            continue;
        umx_text_list(&list, ", ", umx_text("%s %s", kinds[i], umx_marked_rate(row).text).text);
        slowest = slowest && slowest->gb_per_s <= row->gb_per_s ? slowest : row;
        fastest = fastest && fastest->gb_per_s > row->gb_per_s ? fastest : row;
    }
    if (!slowest || slowest == fastest)
        return nothing;
    if (fastest->gb_per_s < umx_ratio_doubt(slowest, fastest) * slowest->gb_per_s)
        return umx_not_concluded("whether the GPU's rate of reading depends on the allocator");
    return umx_text("In that one memory, the GPU's rate of reading depends on the allocator, in "
                    "GB/s: %s.",
                    list.text);
}

struct umx_text umx_on_needless_copy(const struct umx_survey *survey)
{
    struct umx_rows pinned = WHERE(survey->main, .kind = "pinned", .status = UMX_ROW_OK);
    const struct umx_row *copy = umx_rows_last(WHERE(pinned, .name = "copy-to-device"));
    const struct umx_row *read = umx_rows_last(WHERE(pinned, .name = "read"));
    if (!survey->has_one_memory || copy->gb_per_s == 0 || read->gb_per_s <= copy->gb_per_s)
        return nothing;
    if (read->gb_per_s < umx_ratio_doubt(copy, read) * copy->gb_per_s)
        return umx_not_concluded("whether reading a block in place is faster than copying it");
    return umx_text(
        "A copy \"to the device\" still copies, at %s GB/s, while the GPU reads the same "
        "block in place at %s GB/s. Use one block for both sides; the CPU can use device memory "
        "too.",
        umx_marked_rate(copy).text, umx_marked_rate(read).text);
}

struct umx_text umx_on_coarse_flags(const struct umx_survey *survey)
{
    struct umx_rows coarse = WHERE(survey->main, .probe = "coherence", .grain = UMX_GRAIN_COARSE);
    if (!survey->has_one_memory || !umx_rows_count(WHERE(coarse, .coherent = UMX_YES)) ||
        umx_rows_count(WHERE(coarse, .coherent = UMX_NO)))
        return nothing;
    return umx_text("A running kernel and the CPU saw each other's flags even in coarse-grained "
                    "memory, which nothing promises. Keep flags in fine-grained memory.");
}
