/* The tables of kinds or builds, down, against machines and XNACK modes, across. */
#include "base/list.h"
#include "tools/report/draft.h"
#include "tools/results/cells.h"
#include "tools/results/stability.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ASPECTS = 4 };

/* What a cell is about. */
struct subject {
    const struct umx_shown *machine;
    const char *name;     /* Of its kind or build. */
    enum umx_flag xnack;  /* Unset for both modes. */
    struct umx_rows rows; /* The aspect's rows of that kind and mode. */
};

/* What a cell says. With no text, it has nothing to say. */
struct saying {
    struct umx_text text, note;
    enum umx_tone tone;
};

/* A column of each machine, or one for each of its modes. */
struct aspect {
    struct saying (*say)(const struct subject *subject);
    const char *title;
    struct umx_row like;
    bool by_mode, right;
};

struct matrix {
    const char *caption;
    struct aspect aspects[MOST_ASPECTS];
    bool of_builds;
};

static struct saying toned(const char *text, enum umx_tone tone)
{
    return (struct saying){.text = umx_text("%s", text), .tone = tone};
}

static struct saying say_status(const struct umx_row *row)
{
    bool bad = row->status == UMX_ROW_FAILED || row->status == UMX_ROW_FAULT;
    return toned(row->status == UMX_ROW_OK ? "" : umx_status_text(row), bad ? UMX_BAD : UMX_QUIET);
}

static struct saying say_home(const struct subject *subject)
{
    const struct umx_row *row = umx_rows_last(subject->rows);
    struct saying saying = toned(umx_place_text(row->initial), UMX_PLAIN);
    if (row->grain)
        umx_text_list(&saying.text, ", ", umx_grain_name(row->grain));
    return saying;
}

static struct saying say_accesses(const struct subject *subject)
{
    static const enum umx_tone tones[] = {[UMX_ACCESS_LOCAL] = UMX_TONE_LOCAL,
                                          [UMX_ACCESS_ZERO_COPY] = UMX_TONE_ZERO_COPY,
                                          [UMX_ACCESS_MIGRATE] = UMX_TONE_MIGRATE,
                                          [UMX_ACCESS_FAULT] = UMX_BAD};
    const struct umx_row *row = umx_rows_last(subject->rows);
    umx_access gpu = row->documented.gpu_access, cpu = row->documented.cpu_access;
    struct saying saying = say_status(row);
    if (row->gpu_access)
        saying = toned(umx_accesses_text(row->gpu_access, row->cpu_access, " / ", "not tried").text,
                       tones[row->gpu_access]);
    if (gpu && (gpu != row->gpu_access || cpu != row->cpu_access))
        saying.note =
            umx_text("documented: %s", umx_accesses_text(gpu, cpu, " / ", "not tried").text);
    return saying;
}

static struct saying say_coherence(const struct subject *subject)
{
    const struct umx_row *row = umx_rows_last(subject->rows);
    bool coarse = row->grain == UMX_GRAIN_COARSE;
    if (!row->coherent)
        return say_status(row->status == UMX_ROW_FAILED ? row : umx_no_row());
    if (row->coherent == UMX_NO)
        return toned("no", coarse ? UMX_WARN : UMX_BAD);
    return toned(coarse ? "yes, by luck" : "yes", UMX_PLAIN);
}

static struct saying say_build(const struct subject *subject)
{
    static const enum umx_tone tones[] = {[UMX_NOT_RUN] = UMX_QUIET,
                                          [UMX_RUN_FAILED] = UMX_BAD,
                                          [UMX_RAN] = UMX_GOOD,
                                          [UMX_NO_BINARY] = UMX_BAD};
    const struct umx_build *build =
        umx_survey_build(&subject->machine->survey, subject->name, subject->xnack == UMX_YES);
    if (!build)
        return toned("", UMX_PLAIN);
    struct saying saying = toned(umx_outcome_name(build->outcome), tones[build->outcome]);
    if (build->outcome != build->documented)
        saying.note = umx_text("documented: %s", umx_outcome_name(build->documented));
    else if (build->triad->seconds > 0)
        saying.note =
            umx_text("triad of %s: %s µs", umx_text_bytes(build->triad->bytes).text,
                     umx_marked(build->triad, umx_text_number(1e6 * build->triad->seconds)).text);
    return saying;
}

static struct saying with_size(struct saying saying, const struct umx_row *row)
{
    saying.note = umx_text("at %s", umx_text_bytes(row->bytes).text);
    return saying;
}

static struct saying say_rate(const struct subject *subject)
{
    const struct umx_row *row = umx_rows_largest(WHERE(subject->rows, .status = UMX_ROW_OK),
                                                 (struct umx_figure)FIGURE(gb_per_s));
    if (!row->known)
        return say_status(umx_rows_last(WHERE(subject->rows, .status = UMX_ROW_FAILED)));
    return with_size(toned(umx_marked_rate(row).text, UMX_PLAIN), row);
}

static struct saying say_time(const struct subject *subject)
{
    const struct umx_row *row = umx_rows_largest(subject->rows, (struct umx_figure)FIGURE(seconds));
    if (!row->known)
        return say_status(umx_rows_last(WHERE(subject->rows, .status = UMX_ROW_FAILED)));
    return with_size(toned(umx_marked(row, umx_text_seconds(row->seconds)).text, UMX_PLAIN), row);
}

static struct saying say_break_even(const struct subject *subject)
{
    const struct umx_row *row = umx_rows_largest(WHERE(subject->rows, .status = UMX_ROW_OK),
                                                 (struct umx_figure)FIGURE(in_place_seconds));
    double reads = umx_copy_wins_from(row);
    if (!row->known)
        return toned("", UMX_PLAIN);
    if (!umx_break_even_is_settled(row))
        return with_size(toned("not concluded: unstable", UMX_WARN), row);
    return with_size(reads > 0 ? toned(umx_text_count((size_t)reads, "read").text, UMX_PLAIN)
                               : toned("never", UMX_QUIET),
                     row);
}

/* @return The largest share of its updates that a row lost. */
static double worst_loss(struct umx_rows rows)
{
    struct umx_rows wrong = WHERE(rows, .correct = UMX_NO);
    double worst = 0;
    EACH_ROW (row, wrong)
        worst = fmax(worst, row->lost_updates.value / fmax(row->updates, 1));
    return worst;
}

static struct saying say_sums_of(enum umx_sums sums, double loss)
{
    static const enum umx_tone tones[] = {[UMX_SUMS_FAILED] = UMX_BAD, [UMX_SUMS_LOST] = UMX_LOST};
    struct saying saying = toned(umx_sums_text(sums), tones[sums]);
    if (loss > 0 && loss <= 1)
        umx_text_add(&saying.text, " %.3g%%", 100 * loss);
    return saying;
}

static struct saying say_sums(const struct subject *subject)
{
    return say_sums_of(umx_sums_of(subject->rows), worst_loss(subject->rows));
}

static struct saying say_float_sums(const struct subject *subject)
{
    struct umx_rows floats = WHERE(subject->rows, .type = "f32");
    struct umx_rows doubles = WHERE(subject->rows, .type = "f64");
    enum umx_sums first = umx_sums_of(floats), second = umx_sums_of(doubles);
    return say_sums_of(first > second ? first : second,
                       fmax(worst_loss(floats), worst_loss(doubles)));
}

/* NULL past the last. */
static const char *row_name(const struct matrix *matrix, size_t number)
{
    if (matrix->of_builds)
        return umx_builds_by_coverage[number];
    return number < UMX_KIND_COUNT ? umx_kind_name((umx_kind)number) : NULL;
}

/* What a column is about. */
struct across {
    const struct umx_shown *machine;
    const struct aspect *aspect;
    enum umx_flag xnack;
};

static struct saying say(const struct across *across, const char *name)
{
    struct umx_rows rows = umx_rows_like(across->machine->rows, &across->aspect->like);
    return across->aspect->say(&(struct subject){
        across->machine, name, across->xnack, WHERE(rows, .kind = name, .xnack = across->xnack)});
}

static struct umx_text title_of(const struct across *across)
{
    struct umx_text title = umx_text("%s", across->aspect->title);
    if (across->xnack)
        umx_text_list(&title, ", ",
                      umx_text("XNACK %s", umx_mode_names[across->xnack == UMX_YES]).text);
    return title.text[0] ? title : umx_text("no XNACK");
}

struct grid {
    const struct matrix *matrix;
    struct umx_table table;
    struct across *columns; /* Those after the names. */
    size_t count;
};

/* Adds a column, unless it has nothing to say. */
static void add_column(struct grid *grid, struct across across)
{
    size_t i = 0;
    while (row_name(grid->matrix, i) && !say(&across, row_name(grid->matrix, i)).text.text[0])
        i++;
    if (!row_name(grid->matrix, i))
        return;
    *UMX_APPEND(grid->columns, grid->count) = across;
    umx_table_column(&grid->table,
                     umx_column_of(across.machine, title_of(&across).text, across.aspect->right));
}

static void add_machine(struct grid *grid, const struct umx_shown *machine)
{
    for (size_t i = 0; i < MOST_ASPECTS && grid->matrix->aspects[i].say; i++) {
        const struct aspect *aspect = &grid->matrix->aspects[i];
        if (aspect->by_mode && machine->has_xnack) {
            add_column(grid, (struct across){machine, aspect, UMX_NO});
            add_column(grid, (struct across){machine, aspect, UMX_YES});
        } else {
            add_column(grid, (struct across){machine, aspect, UMX_UNSET});
        }
    }
}

/* Adds a row, unless it has nothing to say. */
static void add_row(struct grid *grid, const char *name)
{
    size_t first = 0;
    while (first < grid->count && !say(&grid->columns[first], name).text.text[0])
        first++;
    if (first == grid->count)
        return;
    umx_table_put(&grid->table, (struct umx_cell){.text = name, .tone = UMX_CODE});
    for (size_t i = 0; i < grid->count; i++) {
        struct saying saying = say(&grid->columns[i], name);
        umx_table_put(&grid->table, (struct umx_cell){saying.text.text,
                                                      saying.text.text[0] ? saying.note.text : "",
                                                      .tone = saying.tone});
    }
}

static void add_matrix(struct umx_draft *draft, const struct matrix *matrix)
{
    struct umx_column names = {.title = matrix->of_builds ? "build" : "kind"};
    struct grid grid = {matrix, .table = umx_table_new(matrix->caption, NULL, &names, 1)};
    for (size_t i = 0; i < draft->count; i++)
        add_machine(&grid, &draft->machines[i]);
    for (size_t i = 0; row_name(matrix, i); i++)
        add_row(&grid, row_name(matrix, i));
    umx_page_table(draft->page, grid.table);
    free(grid.columns);
}

void umx_draft_allocators(struct umx_draft *draft)
{
    static const struct matrix placement = {
        "Allocator × XNACK: what a GPU touch does / what a CPU touch then does. Local stays on its "
        "own side, zero-copy crosses the link each time, migrate moves the pages, and a fault "
        "kills the process or, from ROCm 7 on, makes all its later GPU calls fail.",
        .aspects = {{say_home, "start, grain", .like = {.probe = "placement"}},
                    {say_accesses, "", {.probe = "placement"}, .by_mode = true}}};
    static const struct matrix coherence = {
        "Coherence: do a running kernel and the CPU see each other's flags? Coarse grain promises "
        "nothing.",
        .aspects = {{say_coherence, "", {.probe = "coherence"}, .by_mode = true}}};
    static const struct matrix costs = {
        "Allocation: the time of each step in a block's life, at the largest size.",
        .aspects = {{say_time, "allocate", {.name = "allocate"}, .right = true},
                    {say_time, "GPU writes first", {.name = "first-touch"}, true, true},
                    {say_time, "CPU writes first", {.name = "cpu-first-touch"}, .right = true},
                    {say_time, "free", {.name = "free"}, .right = true}}};
    umx_page_section(draft->page, "allocators", "Allocators");
    add_matrix(draft, &placement);
    add_matrix(draft, &coherence);
    add_matrix(draft, &costs);
}

void umx_draft_builds(struct umx_draft *draft)
{
    static const struct matrix builds = {
        "Build × XNACK: which builds load. xnack-any has no suffix on --offload-arch, and "
        "xnack-both has one code object for each mode.",
        .aspects = {{say_build, "", .by_mode = true}}, .of_builds = true};
    umx_page_section(draft->page, "builds", "Builds");
    add_matrix(draft, &builds);
}

void umx_draft_rates_table(struct umx_draft *draft)
{
    static const struct matrix rates = {
        "Every kind in place, in steady state: GB/s at the largest size.",
        .aspects = {{say_rate, "read", {.name = "read"}, .by_mode = true, .right = true},
                    {say_rate, "write", {.name = "write"}, .by_mode = true, .right = true}}};
    add_matrix(draft, &rates);
}

void umx_draft_break_even_table(struct umx_draft *draft)
{
    struct umx_text caption =
        umx_text("Break-even: how often the GPU has to read the data before one copy to the GPU is "
                 "at least %d%% faster than zero-copy. Where the pages migrate, a copy never is.",
                 UMX_WINNING_MARGIN);
    struct matrix break_even = {
        caption.text,
        .aspects = {{say_break_even, "", {.name = "break-even"}, .by_mode = true, .right = true}}};
    add_matrix(draft, &break_even);
}

#define GLOBAL_ATOMICS .probe = "atomics", .space = "global"

void umx_draft_atomics_table(struct umx_draft *draft)
{
    static const struct matrix sums = {
        "Atomic add: is the sum right? LOST is the share of updates that silently vanished, in the "
        "worst case.",
        .aspects = {
            {say_sums, "integer", .like = {GLOBAL_ATOMICS, .type = "u32"}},
            {say_float_sums, "FP, CAS loop", .like = {GLOBAL_ATOMICS, .method = "cas"}},
            {say_float_sums, "FP, hardware", .like = {GLOBAL_ATOMICS, .method = "hardware"}},
            {say_float_sums, "FP, method unknown", .like = {GLOBAL_ATOMICS, .method = ""}}}};
    add_matrix(draft, &sums);
}
