/* The notes, advice and questions that the doctor adds to the findings of a log. */
#ifndef UMX_DOCTOR_REMARKS_H
#define UMX_DOCTOR_REMARKS_H

#include "tools/doctor/evidence.h"

/** The summary for a failure whose cause the log does not show. */
const char *umx_describe_failure(unsigned seen);

/** Adds the notes and the advice that single lines of the log call for. */
void umx_add_remarks(struct umx_case *matter, const struct umx_evidence *evidence);

/** Adds advice on how to collect the missing evidence. It asks for nothing that the log already
 *  has. */
void umx_ask_for_more(struct umx_case *matter, const struct umx_evidence *evidence);

#endif
