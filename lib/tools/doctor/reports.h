/* Helpers for the functions in readers.h: finding target ids, and starting and filling reports
 * (struct umx_report). Once a log has too many reports, no new report is started and NULL is
 * returned instead. So every function that fills a report accepts NULL. */
#ifndef UMX_DOCTOR_REPORTS_H
#define UMX_DOCTOR_REPORTS_H

#include "tools/doctor/readers.h"

/** Finds the next target id in @p text, which may be NULL.
 *  @return The text after the id. NULL if there is no id, or if the line is cut off inside the
 *  id. */
const char *umx_next_target(const char *text, struct umx_target *target);

/** Returns the text after @p phrase in the line, or NULL if the line lacks the phrase. If @p phrase
 *  is NULL, it returns the line from the marker on. */
const char *umx_hit_field(const struct umx_hit *hit, const char *phrase);

/** Adds the next target id in @p text to the GPUs that the runtime named. */
umx_device_set umx_name_device(struct umx_evidence *evidence, const char *text);

struct umx_report *umx_report_start(const struct umx_hit *hit, enum umx_report_form form);

/** Returns the latest report of this form from the process that printed the line, or NULL. */
struct umx_report *umx_report_latest(const struct umx_hit *hit, enum umx_report_form form);

/** Returns that latest report if it is still open, and otherwise starts a new report. */
struct umx_report *umx_report_current(const struct umx_hit *hit, enum umx_report_form form);

/** Sets the name of the report's file, unless the report already has one. */
void umx_report_name(struct umx_report *report, const char *name, size_t length);

/** Adds the next target id in @p text to the report's offers.
 *  @return The text after the id, or NULL. */
const char *umx_report_offer(struct umx_report *report, const char *text);

/** Records that the report's bundle has no code for the next target id in @p text. */
void umx_report_miss(const struct umx_hit *hit, struct umx_report *report, const char *text);

bool umx_lists_processor(const struct umx_gpu_list *list, const char *processor);

#endif
