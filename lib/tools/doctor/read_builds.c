/* What a user pastes about a build: the output of a tool that lists bundles, a compiler's command,
 * or a list of targets. */
#include "tools/doctor/reports.h"

#include <ctype.h>
#include <stdlib.h>

#define BEFORE_LIST "=: \"'[\\"
#define AFTER_FILE " \"'`"

static bool has_offer(const struct umx_report *report, const struct umx_target *target)
{
    for (size_t i = 0; i < report->holding.count; i++)
        if (umx_target_equal(&report->holding.offers[i].target, target))
            return true;
    return false;
}

/* A row of the runtime's table, whose end was cut off. */
static void read_cut_row(const struct umx_hit *hit)
{
    struct umx_report *table = umx_report_latest(hit, UMX_FORM_TABLE);
    const char *rest = umx_report_offer(table, hit->after);
    if (table && (!rest || !rest[0]))
        table->is_damaged = true;
}

/* When an entry repeats, the listing has gone on to the next bundle. */
void umx_read_listed_entry(const struct umx_hit *hit)
{
    struct umx_report *report = umx_report_latest(hit, UMX_FORM_LISTING);
    struct umx_target target;
    bool host = umx_starts_with(hit->at, "host-");
    const char *path = umx_after(hit->after, "file://");
    if (hit->line->stamped) {
        read_cut_row(hit);
        return;
    }
    if (host ? !strstr(hit->after, "-linux") : !umx_next_target(hit->after, &target))
        return;
    if (!report || (host ? report->has_host : has_offer(report, &target)))
        report = umx_report_start(hit, UMX_FORM_LISTING);
    if (report && host)
        report->has_host = true;
    else
        umx_report_offer(report, hit->after);
    if (path)
        umx_report_name(report, path, strcspn(path, "#"));
}

/* llvm-objdump --offloading gives an OpenMP image a row "arch gfx90a". */
void umx_read_listed_image(const struct umx_hit *hit)
{
    umx_report_offer(umx_report_current(hit, UMX_FORM_LISTING), hit->at);
}

/* The items of a list are separated by semicolons, by commas, or by spaces alone. */
static int separator_in(const char *gap, size_t length)
{
    if (memchr(gap, ';', length))
        return ';';
    return memchr(gap, ',', length) ? ',' : ' ';
}

/* Reads a list such as `"gfx90a;gfx942"` or `['gfx90a', 'gfx942']`, with one kind of separator.
 * @return What follows it. */
static const char *offer_list(struct umx_report *report, const char *text)
{
    int separator = 0;
    text += strspn(text, BEFORE_LIST);
    while (umx_starts_with(text, "gfx") || umx_starts_with(text, UMX_SPIRV_TARGET)) {
        const char *rest = umx_report_offer(report, text);
        if (!rest) { /* The line was cut within an id. */
            report->is_damaged = true;
            return "";
        }
        size_t gap = strspn(rest, ",; \"'\\");
        int kind = separator_in(rest, gap);
        report->is_damaged |= kind != ' ' && !rest[gap];
        if (!gap || (separator && kind != separator))
            return rest;
        separator = kind;
        text = rest + gap;
    }
    return text;
}

static bool has_output(const struct umx_report *report, const char *output)
{
    const char *file = report->holding.file ? report->holding.file : "";
    return strlen(file) == strcspn(output, AFTER_FILE) && umx_starts_with(output, file);
}

/* Returns the report for a build command, which can span several lines. A command that builds the
 * same file again replaces the earlier command. If the failure came between the two, the later
 * command is ignored and the result is NULL. */
static struct umx_report *build_report(const struct umx_hit *hit, enum umx_report_form form,
                                       const char *output)
{
    struct umx_evidence *evidence = hit->evidence;
    for (size_t i = evidence->count; i-- > 0;) {
        struct umx_report *earlier = &evidence->reports[i];
        if (earlier->form != form)
            continue;
        if (earlier->line + 1 == evidence->lines && !earlier->holding.file)
            return earlier;
        if (!has_output(earlier, output))
            continue;
        if (evidence->seen & UMX_SAW_ERROR)
            return NULL;
        free(earlier->holding.offers);
        earlier->holding.offers = NULL;
        earlier->holding.count = 0;
        earlier->is_damaged = false;
        return earlier;
    }
    return umx_report_start(hit, form);
}

/* Returns the start of the list of targets. A marker such as "-march=gfx" includes that start. */
static const char *list_after(const char *at, const char *marker)
{
    const char *start = strstr(marker, "gfx"), *rest = at + strlen(marker);
    if (start)
        return at + (start - marker);
    return umx_starts_with(rest, ":STRING") ? rest + strlen(":STRING") : rest;
}

static void read_targets(const struct umx_hit *hit, enum umx_report_form form)
{
    const char *marker = hit->pattern->marker, *text = hit->line->text;
    const char *output = umx_after(text, " -o "), *first = list_after(hit->at, marker);
    if (!umx_starts_with(first + strspn(first, BEFORE_LIST), "gfx"))
        return;
    struct umx_report *report = build_report(hit, form, output ? output : "");
    if (!report)
        return;
    report->line = hit->evidence->lines;
    for (const char *at = hit->at; at;)
        at = strstr(offer_list(report, list_after(at, marker)), marker);
    if (strstr(text, "-fopenmp") && !strstr(text, "hipcc") && !strstr(text, "-x hip"))
        report->holding.container = UMX_CONTAINER_OFFLOAD;
    if (output)
        umx_report_name(report, output, strcspn(output, AFTER_FILE));
}

void umx_read_build(const struct umx_hit *hit)
{
    read_targets(hit, UMX_FORM_COMMAND);
}

void umx_read_wish(const struct umx_hit *hit)
{
    read_targets(hit, UMX_FORM_WISH);
}
