/* Surveys and traces, merged into one umx-report document (docs/reference/report.md) and written
 * out.
 *
 *   files -> check.c -> fleet.c -> jobs.c, behaviour.c, speed.c, merge.c -> the document
 *   the document -> csv.c
 *   the document -> the sections of draft.h, in the order of sections.c -> a page (render/page.h)
 */
#ifndef UMX_REPORT_REPORT_H
#define UMX_REPORT_REPORT_H

#include "base/json.h"

/** The most machines that a page sets side by side. */
enum { UMX_REPORT_COLUMNS = 8 };

struct umx_report_options {
    bool separate;    /**< The first UMX_REPORT_COLUMNS surveys are each a machine of their own. */
    bool merge;       /**< Like machines are merged even if a few files are named one by one. */
    double tolerance; /**< The fraction by which a GPU may trail its peers; 0 for the defaults. */
};

/** Reads files, and the .json files in folders, one at a time. A file that cannot be used is an
 *  entry in the document's `errors`. The caller releases the document.
 *  @return NULL, with umx_last_error() set, if memory ran out. */
json_t *umx_report_build(char *const *paths, size_t count,
                         const struct umx_report_options *options);

/** Whether a path is a plain file that holds a survey, a trace or a list of allocations, of
 *  any version. */
bool umx_report_is_input(const char *path);

void umx_report_html(const json_t *report, FILE *stream);
void umx_report_markdown(const json_t *report, FILE *stream);
void umx_report_csv(const json_t *report, FILE *stream);

/** The conclusions alone, for a terminal. */
void umx_report_print(const json_t *report, FILE *stream);

#endif
