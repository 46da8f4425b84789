/* Every wording that the doctor knows. To teach it another, add a row to patterns.c, and a log to
 * tests/doctor/cases. */
#ifndef UMX_DOCTOR_PATTERNS_H
#define UMX_DOCTOR_PATTERNS_H

#include "tools/doctor/readers.h"

/** Returns the first pattern for a message of a runtime or a library that @p text matches, or
 *  NULL. */
const struct umx_pattern *umx_message_in(const char *text);

/** Returns the first pattern for a description of the GPUs or the build that @p text matches, or
 *  NULL. */
const struct umx_pattern *umx_fact_in(const char *text);

/** The UMX_FROM_ bits that @p text hints at. */
unsigned umx_packages_in(const char *text);

/** Whether @p text contains a known phrase that starts before offset @p seam and ends after it. */
bool umx_wording_crosses(const char *text, size_t seam);

#endif
