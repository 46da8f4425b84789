/* A case made from a log. */
#ifndef UMX_DOCTOR_LOG_H
#define UMX_DOCTOR_LOG_H

#include "tools/doctor/case.h"

/** Reads the log and draws what it allows. The case's own devices count only if the log names
 *  none, and its own release always. */
umx_status umx_case_of_log(struct umx_case *matter, FILE *log);

/** Takes only the devices and the release, in the same way, for files to be judged against. */
umx_status umx_case_setting_of_log(struct umx_case *matter, FILE *log);

#endif
