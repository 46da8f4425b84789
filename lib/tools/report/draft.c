#include "tools/report/draft.h"

#include "tools/results/stability.h"

size_t umx_report_count(const json_t *report, const char *key)
{
    return json_array_size(json_object_get(report, key));
}

void umx_draft_rest(struct umx_draft *draft, struct umx_card *card, size_t count, size_t shown,
                    const char *what)
{
    if (count <= shown)
        return;
    struct umx_text text = umx_text("And %zu more %s%s; --json and --format csv have all.",
                                    count - shown, what, count - shown > 1 ? "s" : "");
    if (card)
        umx_card_say(card, text.text);
    else
        umx_page_note(draft->page, text.text);
}

struct umx_column umx_column_of(const struct umx_shown *machine, const char *title, bool right)
{
    return (struct umx_column){
        .title = title, .group = machine->name, .basis = machine->basis, .right = right};
}

/* A size of 0 stands for any. */
static const struct umx_row *largest_rate(const struct umx_shown *machine,
                                          const struct umx_row *like, double bytes)
{
    return umx_rows_largest(WHERE(umx_rows_like(machine->rows, like), .bytes = bytes),
                            (struct umx_figure)FIGURE(gb_per_s));
}

bool umx_rates_to_compare(const struct umx_shown *machines, size_t count,
                          const struct umx_row *like, const struct umx_row **rows)
{
    struct umx_rows sizes = {0};
    for (size_t i = 0; i < count; i++) {
        rows[i] = largest_rate(&machines[i], like, 0);
        if (rows[i]->known)
            sizes = umx_rows_like(machines[i].rows, like);
    }
    double shared = 0;
    EACH_ROW (row, sizes) {
        bool all = row->bytes > shared;
        for (size_t i = 0; all && i < count; i++)
            all = !rows[i]->known || largest_rate(&machines[i], like, row->bytes)->known;
        shared = all ? row->bytes : shared;
    }
    for (size_t i = 0; i < count; i++)
        rows[i] = largest_rate(&machines[i], like, shared);
    return shared > 0;
}

struct umx_text umx_rate_text(const struct umx_row *row)
{
    if (row->gb_per_s == 0)
        return umx_text("%s", "");
    return umx_text("%s GB/s at %s", umx_marked_rate(row).text, umx_text_bytes(row->bytes).text);
}
