/* Reads environment variables and versions from the commands and listings in a pasted log. */
#ifndef UMX_DOCTOR_SETTINGS_H
#define UMX_DOCTOR_SETTINGS_H

#include "tools/doctor/evidence.h"

/** Notes all the settings on one line. */
void umx_settings_read(struct umx_evidence *evidence, const char *line);

#endif
