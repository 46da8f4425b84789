#include "tools/results/pairs.h"

#include "core/platform/kinds.h"
#include "tools/results/cells.h"
#include "tools/results/stability.h"
#include "tools/results/tables.h"

#include <math.h>
#include <string.h>

enum { MOST_ACROSS = 16 };

struct umx_text umx_pair_key(const char *gpu_pci, const char *peer_pci)
{
    bool ordered = strcmp(gpu_pci, peer_pci) < 0;
    return umx_text("%s %s", ordered ? gpu_pci : peer_pci, ordered ? peer_pci : gpu_pci);
}

/* The GPUs of a matrix, in the order of their numbers. */
struct axis {
    struct end {
        double number;
        const char *pci;
    } ends[MOST_ACROSS];
    size_t count;
    bool is_cut;
    bool repeats; /* Two have one number, as when jobs saw different GPUs of like nodes. */
};

static int compare_ends(struct end a, struct end b)
{
    return a.number != b.number ? (a.number > b.number ? 1 : -1) : strcmp(a.pci, b.pci);
}

static void add_end(struct axis *axis, struct end end)
{
    size_t at = 0;
    while (at < axis->count && compare_ends(axis->ends[at], end) < 0)
        at++;
    if (at < axis->count && compare_ends(axis->ends[at], end) == 0)
        return;
    if (axis->count == MOST_ACROSS) {
        axis->is_cut = true;
        return;
    }
    for (size_t i = 0; i < axis->count; i++)
        axis->repeats |= axis->ends[i].number == end.number;
    memmove(&axis->ends[at + 1], &axis->ends[at], (axis->count++ - at) * sizeof end);
    axis->ends[at] = end;
}

static struct axis axis_of(struct umx_rows rows)
{
    struct axis axis = {0};
    EACH_ROW (row, rows) {
        if (!row->gpu.known || !row->peer.known)
            continue;
        add_end(&axis, (struct end){row->gpu.value, row->gpu_pci});
        add_end(&axis, (struct end){row->peer.value, row->peer_pci});
    }
    return axis;
}

static struct umx_text label_of(const struct axis *axis, size_t i)
{
    return axis->repeats ? umx_text("%s", axis->ends[i].pci)
                         : umx_text("%.0f", axis->ends[i].number);
}

struct matrix {
    const char *caption;
    struct umx_row like;
    struct umx_figure figure; /* With none, the cells name the links. */
    bool is_marked;           /* Its cells say which links are slow. */
};

static bool has_figure(const struct matrix *matrix)
{
    return matrix->figure.offset != 0;
}

/* "xgmi x4" becomes "x4", and "xgmi, 2 hops" "2 hops". */
static const char *short_link(const char *link)
{
    const char *rest = strchr(link, ' ');
    return rest ? rest + 1 : link;
}

static struct umx_text figure_text(struct umx_figure figure, double value)
{
    bool is_rate = figure.offset == offsetof(struct umx_row, gb_per_s);
    return is_rate || value == 0 ? umx_text_number(value) : umx_text_scaled(value);
}

static double highest(struct umx_rows rows, struct umx_figure figure)
{
    double most = 0;
    EACH_ROW (row, rows)
        most = fmax(most, umx_row_figure(row, figure));
    return most;
}

static void add_rate(struct umx_table *table, const struct umx_pairs *pairs,
                     const struct matrix *matrix, const struct umx_row *row, double most)
{
    double value = umx_row_figure(row, matrix->figure);
    double published = row->documented.gb_per_s; /* Rounded, so that eight fit across a screen. */
    struct umx_text note =
        published >= 10 ? umx_text("%.0f", published) : umx_text_number(published);
    bool slow = matrix->is_marked &&
                json_object_get(pairs->slow, umx_pair_key(row->gpu_pci, row->peer_pci).text);
    umx_table_put(table, (struct umx_cell){umx_marked(row, figure_text(matrix->figure, value)).text,
                                           slow ? "SLOW" : note.text, slow ? UMX_BAD : UMX_PLAIN,
                                           value / most});
}

static void add_cell(struct umx_table *table, const struct umx_pairs *pairs,
                     const struct matrix *matrix, const struct umx_row *row, double most)
{
    bool broke = row->status == UMX_ROW_FAILED || row->status == UMX_ROW_FAULT;
    if (!has_figure(matrix))
        umx_table_cell(table, short_link(row->link));
    else if (row->status == UMX_ROW_OK)
        add_rate(table, pairs, matrix, row, most);
    else
        umx_table_put(table,
                      (struct umx_cell){umx_status_text(row), .tone = broke ? UMX_BAD : UMX_QUIET});
}

static struct umx_text caption_of(const struct matrix *matrix, struct umx_rows rows,
                                  const struct axis *axis)
{
    const struct umx_row *example = umx_rows_largest(rows, (struct umx_figure)FIGURE(gb_per_s));
    const struct umx_documented *published = NULL;
    EACH_ROW (row, rows)
        if (row->documented.gb_per_s > 0)
            published = &row->documented;
    struct umx_text caption = umx_text("%s", matrix->caption), size = {""};
    if (published && published->bytes != example->bytes)
        size = umx_text(" at %s", published->bytes > 0 ? umx_text_bytes(published->bytes).text
                                                       : "its best size");
    if (has_figure(matrix) && published)
        umx_text_add(&caption, " (second figure: documented for such a link%s)", size.text);
    if (has_figure(matrix) && example->known)
        umx_text_add(&caption, ", GB/s at %s", umx_text_bytes(example->bytes).text);
    if (axis->is_cut)
        umx_text_add(&caption, ". Only %d GPUs are shown; the JSON has all", MOST_ACROSS);
    return caption;
}

/* Where a case ran in both modes, the rows are those with XNACK on, in which pages move. */
static struct umx_rows rows_of(const struct umx_pairs *pairs, const struct matrix *matrix)
{
    struct umx_rows rows = umx_rows_like(WHERE(pairs->rows, .probe = "peer"), &matrix->like);
    struct umx_rows on = WHERE(rows, .xnack = UMX_YES);
    return umx_rows_next(&on, NULL) ? on : rows;
}

static bool has_link(struct umx_rows rows)
{
    return umx_rows_count(WHERE(rows, .link = "")) < umx_rows_count(rows);
}

static void add_matrix(struct umx_page *page, const struct umx_pairs *pairs,
                       const struct matrix *matrix)
{
    struct umx_rows rows = rows_of(pairs, matrix);
    double most = has_figure(matrix) ? highest(rows, matrix->figure) : 0;
    if (has_figure(matrix) ? most == 0 : !has_link(rows))
        return;
    struct axis axis = axis_of(rows);
    struct umx_table table = umx_table_new(caption_of(matrix, rows, &axis).text, pairs->basis,
                                           &(struct umx_column){.title = "GPU \\ peer"}, 1);
    table.heat = true;
    for (size_t i = 0; i < axis.count; i++)
        umx_table_column(&table, (struct umx_column){label_of(&axis, i).text, .right = true});
    for (const struct end *gpu = axis.ends; gpu < axis.ends + axis.count; gpu++) {
        struct umx_rows own = WHERE(rows, .gpu = umx_known(gpu->number), .gpu_pci = gpu->pci);
        umx_table_cell(&table, label_of(&axis, (size_t)(gpu - axis.ends)).text);
        for (const struct end *peer = axis.ends; peer < axis.ends + axis.count; peer++)
            add_cell(
                &table, pairs, matrix,
                umx_rows_last(WHERE(own, .peer = umx_known(peer->number), .peer_pci = peer->pci)),
                most);
    }
    umx_page_table(page, table);
}

void umx_pairs_add_transfers(struct umx_page *page, const struct umx_pairs *pairs)
{
    static const struct matrix matrices[] = {
        {.caption = "Links: x4 is four xGMI links side by side, and 2 hops is a route through "
                    "another GPU"},
        {"A GPU copies to its peer", {.name = "peer-copy"}, FIGURE(gb_per_s), true},
        {"A kernel reads its peer's memory", {.name = "peer-read"}, FIGURE(gb_per_s), true},
        {"A kernel writes its peer's memory", {.name = "peer-write"}, FIGURE(gb_per_s), true},
    };
    for (size_t i = 0; i < UMX_COUNT(matrices); i++)
        add_matrix(page, pairs, &matrices[i]);
}

void umx_pairs_add_details(struct umx_page *page, const struct umx_pairs *pairs)
{
    static const struct matrix matrices[] = {
        {"A kernel reads managed memory that its peer has filled",
         {.name = "peer-touch", .kind = "managed"},
         .figure = FIGURE(gb_per_s)},
        {"A GPU prefetches managed pages from its peer",
         {.name = "peer-prefetch", .kind = "managed"},
         .figure = FIGURE(gb_per_s)},
        {"Integer atomic adds on a peer's fine-grained memory, in updates a second",
         {.name = "peer-atomics", .kind = "device-fine", .type = "u32"},
         .figure = FIGURE(updates_per_s)},
    };
    for (size_t i = 0; i < UMX_COUNT(matrices); i++)
        add_matrix(page, pairs, &matrices[i]);
}

struct umx_text umx_pairs_range(struct umx_rows rows, struct umx_figure figure)
{
    double most = highest(rows, figure), least = most;
    struct umx_text low = {""}, high = {""};
    EACH_ROW (row, rows) {
        double value = umx_row_figure(row, figure);
        if (value == most)
            high = umx_marked(row, figure_text(figure, value));
        if (value > 0 && value <= least) {
            least = value;
            low = umx_marked(row, figure_text(figure, value));
        }
    }
    return strcmp(low.text, high.text) == 0 ? low : umx_text("%s to %s", low.text, high.text);
}

/* "56", or "54 of 56". */
static struct umx_text count_of(struct umx_rows some, struct umx_rows all)
{
    size_t part = umx_rows_count(some), whole = umx_rows_count(all);
    return part == whole ? umx_text("%zu", whole) : umx_text("%zu of %zu", part, whole);
}

static struct umx_text pages_text(struct umx_rows rows)
{
    size_t counted = 0, stayed = umx_rows_count(WHERE(rows, .pages_moved = umx_known(0)));
    EACH_ROW (row, rows)
        counted += row->pages_moved.known;
    if (counted == 0)
        return umx_text("%s", "");
    if (stayed == 0 || stayed == counted)
        return umx_text("%s", stayed ? "stay" : "move");
    return umx_text("move in %zu", counted - stayed);
}

static void add_move(struct umx_table *table, struct umx_rows rows, bool has_xnack)
{
    struct umx_rows ok = WHERE(rows, .status = UMX_ROW_OK);
    const struct umx_row *example = umx_rows_last(rows);
    if (!example->known)
        return;
    umx_table_cell(table, example->kind);
    umx_table_cell(table, has_xnack ? umx_mode_names[example->xnack == UMX_YES] : "");
    umx_table_cell(table, strcmp(example->name, "peer-touch") ? "a prefetch" : "a kernel reads");
    umx_table_cell(table, umx_text_bytes(example->bytes).text);
    umx_table_cell(table, count_of(ok, rows).text);
    umx_table_cell(table, pages_text(ok).text);
    umx_table_cell(table, umx_pairs_range(ok, (struct umx_figure)FIGURE(gb_per_s)).text);
    umx_table_cell(table, umx_text_number(umx_rows_last(ok)->documented.gb_per_s).text);
}

static void add_moves(struct umx_page *page, const struct umx_pairs *pairs)
{
    static const struct umx_column columns[] = {
        {.title = "kind"},
        {.title = "XNACK"},
        {.title = "case"},
        {.title = "size", .right = true},
        {.title = "pairs", .right = true},
        {.title = "pages"},
        {.title = "GB/s", .right = true},
        {.title = "documented", .right = true},
    };
    struct umx_table table =
        UMX_TABLE_OF("Managed memory that a peer has filled", pairs->basis, columns);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        for (int mode = 0; mode < 2; mode++) {
            struct umx_rows rows = WHERE(pairs->rows, .probe = "peer", .kind = umx_kind_name(kind),
                                         .xnack = umx_flag_of(mode));
            bool has_xnack = !umx_rows_count(WHERE(rows, .build = "cuda"));
            add_move(&table, WHERE(rows, .name = "peer-touch"), has_xnack);
            add_move(&table, WHERE(rows, .name = "peer-prefetch"), has_xnack);
        }
    }
    umx_page_table(page, table);
}

static void add_sums(struct umx_table *table, struct umx_rows rows)
{
    enum umx_sums sums = umx_sums_of(rows);
    struct umx_rows lost = WHERE(rows, .correct = UMX_NO);
    struct umx_text text = umx_text("%s", umx_sums_text(sums));
    if (sums == UMX_SUMS_LOST && umx_rows_count(lost) < umx_rows_count(rows))
        umx_text_add(&text, " in %s", count_of(lost, rows).text);
    umx_table_put(
        table, (struct umx_cell){text.text, .tone = sums == UMX_SUMS_LOST ? UMX_LOST : UMX_PLAIN});
}

static void add_atomic(struct umx_table *table, struct umx_rows rows, const char *adders)
{
    static const char *const promises[] = {
        [UMX_UNSET] = "no promise", [UMX_NO] = "lost", [UMX_YES] = "right"};
    struct umx_rows ok = WHERE(rows, .status = UMX_ROW_OK);
    const struct umx_row *example = umx_rows_last(ok);
    if (!example->known)
        return;
    umx_table_cell(table, example->kind);
    umx_table_cell(table, umx_grain_text(example->grain));
    umx_table_cell(table, adders);
    umx_table_cell(table, example->type);
    umx_table_cell(table, example->method);
    umx_table_cell(table, count_of(ok, rows).text);
    add_sums(table, rows);
    umx_table_cell(table, promises[example->documented.correct]);
    umx_table_cell(table, umx_pairs_range(ok, (struct umx_figure)FIGURE(updates_per_s)).text);
}

static void add_atomics(struct umx_page *page, const struct umx_pairs *pairs)
{
    static const struct umx_column columns[] = {
        {.title = "kind"}, {.title = "grain"},      {.title = "GPUs adding"},
        {.title = "type"}, {.title = "method"},     {.title = "pairs", .right = true},
        {.title = "sum"},  {.title = "documented"}, {.title = "updates/s", .right = true},
    };
    struct umx_table table = UMX_TABLE_OF("Atomic add on a peer's memory", pairs->basis, columns);
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++) {
        struct umx_rows rows = WHERE(pairs->rows, .probe = "peer", .kind = umx_kind_name(kind));
        add_atomic(&table, WHERE(rows, .name = "peer-atomics", .type = "u32"), "one");
        add_atomic(&table, WHERE(rows, .name = "peer-atomics", .type = "f64"), "one");
        add_atomic(&table, WHERE(rows, .name = "shared-atomics"), "both");
    }
    umx_page_table(page, table);
}

void umx_pairs_add_summaries(struct umx_page *page, const struct umx_pairs *pairs)
{
    add_moves(page, pairs);
    add_atomics(page, pairs);
}

void umx_peer_tables(struct umx_page *page, const struct umx_survey *survey)
{
    struct umx_pairs pairs = {.rows = survey->main, .basis = survey->basis};
    umx_pairs_add_transfers(page, &pairs);
    umx_pairs_add_summaries(page, &pairs);
}
