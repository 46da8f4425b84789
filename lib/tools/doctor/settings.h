/* What the commands and listings pasted beside a log show: variables and versions. */
#ifndef UMX_DOCTOR_SETTINGS_H
#define UMX_DOCTOR_SETTINGS_H

#include "tools/doctor/evidence.h"

/** Notes all the settings on one line. */
void umx_settings_read(struct umx_evidence *evidence, const char *line);

#endif
