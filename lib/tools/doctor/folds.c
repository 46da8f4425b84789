/* A "row" is a line as it appears in the log, and a "line" is what the program printed. Nothing in
 * a log marks where a line was folded into several rows. So three things decide whether two rows
 * are joined: whether the first row is as long as a row can be, whether a known phrase runs across
 * the break, and whether the second row looks like the start of a line. The width of the rows is
 * measured in batches, so that a log of any size is read in bounded memory. */
#include "tools/doctor/folds.h"

#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/patterns.h"

#include <ctype.h>
#include <stdlib.h>

enum { BATCH_ROWS = 1024, NARROWEST = 30, WIDEST = 400, NEAR_SEAM = 64, LONGEST_WORD = 12 };

/* The widths at which a batch may have been folded. */
struct fold {
    size_t exact; /* The width of a terminal, which also splits words, or 0 if none is evident. */
    size_t greatest; /* The widest row. Rows that were folded at spaces come close to this width. */
};

struct unfolder {
    umx_status (*visit)(const struct umx_line *line, void *context);
    void *context;
    struct umx_strings rows;   /* The batch. */
    char line[UMX_LINE_BYTES]; /* The rows that are joined so far. */
    size_t last_width;         /* The width of the last of those rows. */
};

/* Tabs count as `fold` counts them, and a character of several bytes as one. */
static size_t width_of(const char *row)
{
    size_t width = 0;
    for (; *row; row++)
        width += *row == '\t' ? 8 - width % 8 : (*row & 0xc0) != 0x80;
    return width;
}

/* Two lines from one program often start with the same text, apart from digits. */
static bool start_alike(const char *a, const char *b)
{
    enum { COMPARED = 6 };
    for (size_t i = 0; i < COMPARED; i++)
        if (!a[i] ||
            (a[i] != b[i] && !(isdigit((unsigned char)a[i]) && isdigit((unsigned char)b[i]))))
            return false;
    return true;
}

static bool starts_line(const char *row, const char *line_before)
{
    return !row[0] || umx_starts_with(row, "$ ") || umx_starts_with(row, "\"hipError") ||
           umx_stamp_level(row) >= 0 || start_alike(row, line_before);
}

/* A terminal's width need not be the greatest, since a paste can hold prose that was not folded. */
static struct fold measure(const struct umx_strings *rows)
{
    size_t counts[WIDEST + 1] = {0}, commonest = 0, greatest = 0;
    for (size_t i = 0; i < rows->count; i++) {
        size_t width = width_of(rows->items[i]);
        const char *next = i + 1 < rows->count ? rows->items[i + 1] : "";
        greatest = width > greatest ? width : greatest;
        if (width >= NARROWEST && width <= WIDEST && !starts_line(next, rows->items[i]) &&
            !umx_starts_with(next, "  "))
            counts[width]++;
    }
    for (size_t width = NARROWEST; width <= WIDEST; width++)
        commonest = counts[width] >= counts[commonest] ? width : commonest;
    size_t full = counts[commonest], nearly_full = 0, longer = 0;
    for (size_t width = NARROWEST; width <= WIDEST; width++) {
        nearly_full += width < commonest && width + LONGEST_WORD >= commonest ? counts[width] : 0;
        longer += width > commonest ? counts[width] : 0;
    }
    bool stands_out = full > nearly_full && full > 2 * longer;
    bool is_sure = full >= 3 || (commonest == greatest && (full == 2 || commonest % 20 == 0));
    return (struct fold){stands_out && is_sure ? commonest : 0, greatest};
}

/* A full row can be one short, since copying from a terminal drops a space at the end. */
static bool is_full(struct fold fold, size_t width)
{
    return fold.exact && (width == fold.exact || width + 1 == fold.exact);
}

/* Whether the first word of @p row had no room on the row before it. */
static bool had_no_room(struct fold fold, size_t width, const char *row)
{
    size_t blanks = strspn(row, " ");
    return fold.greatest >= NARROWEST && fold.greatest <= WIDEST &&
           width + 1 + blanks + strcspn(row + blanks, " ") >= fold.greatest;
}

/* The length of the target id at @p text, if it is of a processor that umx knows. */
static size_t known_id_length(const char *text)
{
    struct umx_target target;
    size_t length = umx_target_scan(text, &target);
    return length && umx_processor_named(target.processor) ? length : 0;
}

static bool id_crosses(const char *text, size_t seam)
{
    for (const char *at = text; (at = strstr(at, "gfx")) && at < text + seam; at++)
        if (at + known_id_length(at) > text + seam)
            return true;
    return false;
}

static bool ends_in_id(const char *text)
{
    for (const char *at = text; (at = strstr(at, "gfx")); at++)
        if (known_id_length(at) == strlen(at))
            return true;
    return false;
}

static const char *end_of(const char *line)
{
    size_t length = strlen(line);
    return line + (length > NEAR_SEAM ? length - NEAR_SEAM : 0);
}

/* Whether putting @p between at the break completes a target id, or with @p wordings a known
 * phrase. */
static bool mends(const char *line, const char *between, const char *row, bool wordings)
{
    char text[2 * NEAR_SEAM + 2];
    size_t seam = strlen(end_of(line));
    snprintf(text, sizeof text, "%s%s%.*s", end_of(line), between, NEAR_SEAM, row);
    return id_crosses(text, seam) || (wordings && umx_wording_crosses(text, seam));
}

/* Whether the line and the row each match a pattern. A line is read by one pattern only, so joining
 * them would lose the facts of the other. */
static bool are_two_lines(const struct umx_line *line, const char *row)
{
    const struct umx_pattern *first = umx_message_in(line->text), *second = umx_message_in(row);
    const struct umx_pattern *fact = umx_fact_in(row);
    if (line->level >= 0)
        return first && second && !second->is_part && !first->is_part;
    if (fact && !fact->is_part && (first || umx_fact_in(line->text)))
        return true;
    return first && second && (!second->is_part || !first->read || first->is_part);
}

/* If the width is not certain, a row is joined only if that could add evidence, and does not extend
 * a path by mistake. */
static bool is_worth_joining(const struct umx_line *line, const char *row)
{
    const struct umx_pattern *message = umx_message_in(line->text);
    if (message && message->ends_in_path)
        return !strchr(strstr(line->text, message->marker), '/');
    return line->level >= 0 || (message && message->read && !message->is_part) ||
           strstr(row, "gfx") || strchr(row, '/') || umx_message_in(row);
}

/* What to put between the line so far and the next row: "" or " ", or NULL if the row starts a
 * line. */
static const char *joint(const struct unfolder *unfolder, struct fold fold, const char *row)
{
    const char *line = unfolder->line;
    if (!line[0] || starts_line(row, line) || strlen(line) + strlen(row) + 2 > UMX_LINE_BYTES)
        return NULL;
    bool full = is_full(fold, unfolder->last_width);
    bool may_be_folded = full || had_no_room(fold, unfolder->last_width, row);
    if (mends(line, "", row, may_be_folded))
        return "";
    if (!may_be_folded)
        return NULL;
    if (mends(line, " ", row, true))
        return " ";
    char before[UMX_LINE_BYTES], after[UMX_LINE_BYTES];
    struct umx_line so_far = umx_line_of(memcpy(before, line, strlen(line) + 1));
    const char *next = umx_line_of(memcpy(after, row, strlen(row) + 1)).text;
    if (are_two_lines(&so_far, next) || (!full && !is_worth_joining(&so_far, next)))
        return NULL;
    bool within_word = full && unfolder->last_width == fold.exact;
    if (ends_in_id(end_of(line)))
        return ispunct((unsigned char)row[0]) ? "" : " ";
    return within_word && !umx_starts_with(row, "gfx") ? "" : " ";
}

static umx_status end_line(struct unfolder *unfolder)
{
    struct umx_line line = umx_line_of(unfolder->line);
    umx_status status = line.text[0] ? unfolder->visit(&line, unfolder->context) : UMX_OK;
    unfolder->line[0] = '\0';
    return status;
}

static umx_status end_batch(struct unfolder *unfolder)
{
    struct fold fold = measure(&unfolder->rows);
    for (size_t i = 0; i < unfolder->rows.count; i++) {
        const char *row = unfolder->rows.items[i], *between = joint(unfolder, fold, row);
        if (!between)
            UMX_TRY(end_line(unfolder));
        size_t length = strlen(unfolder->line);
        snprintf(unfolder->line + length, sizeof unfolder->line - length, "%s%s",
                 between ? between : "", row);
        unfolder->last_width = width_of(row);
    }
    umx_strings_free(&unfolder->rows);
    unfolder->rows = (struct umx_strings){0};
    return UMX_OK;
}

/* A mail program puts its quote marks before every row, after it has folded them. */
static umx_status take_row(const char *row, void *context)
{
    struct unfolder *unfolder = context;
    while (row[0] == '>' && (row[1] == ' ' || !row[1]))
        row += row[1] ? 2 : 1;
    UMX_TRY(umx_strings_add(&unfolder->rows, row, UMX_LINE_BYTES));
    return unfolder->rows.count == BATCH_ROWS ? end_batch(unfolder) : UMX_OK;
}

umx_status umx_unfolded_visit(FILE *stream,
                              umx_status (*visit)(const struct umx_line *line, void *context),
                              void *context)
{
    struct unfolder unfolder = {.visit = visit, .context = context};
    umx_status status = umx_lines_visit(stream, take_row, &unfolder);
    if (!status)
        status = end_batch(&unfolder);
    if (!status)
        status = end_line(&unfolder);
    umx_strings_free(&unfolder.rows);
    return status;
}
