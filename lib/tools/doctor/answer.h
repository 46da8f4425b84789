/* The doctor's answer, as the JSON document of docs/reference/doctor.md and as a screen. */
#ifndef UMX_DOCTOR_ANSWER_H
#define UMX_DOCTOR_ANSWER_H

#include "tools/doctor/case.h"

/** A new document. It sorts the case's findings, worst first.
 *  @param spellings  As for umx_advice_for(). */
json_t *umx_answer(struct umx_case *matter, bool spellings);

/** @param all  Every finding and note, and not only as many as fit a screen. */
void umx_answer_print(const json_t *answer, bool all, FILE *stream);

#endif
