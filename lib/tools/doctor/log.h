/* A case made from a log. */
#ifndef UMX_DOCTOR_LOG_H
#define UMX_DOCTOR_LOG_H

#include "tools/doctor/case.h"

/** Reads a log, and adds to the case the findings that the log supports. GPUs that the case already
 *  has are kept, unless the runtime names GPUs in the log. A release that the case already has is
 *  always kept. */
umx_status umx_case_of_log(struct umx_case *matter, FILE *log);

/** Takes only the GPUs and the release from a log, by the same rules. This is for checking files
 *  against the machine that the log came from. */
umx_status umx_case_setting_of_log(struct umx_case *matter, FILE *log);

#endif
