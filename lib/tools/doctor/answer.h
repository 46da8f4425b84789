/* The doctor's answer, as the JSON document of docs/reference/doctor.md and as a screen. */
#ifndef UMX_DOCTOR_ANSWER_H
#define UMX_DOCTOR_ANSWER_H

#include "tools/doctor/case.h"

/** Returns a new JSON document with the answer to a case. It sorts the case's findings, worst
 *  first.
 *  @param spellings  As for umx_advice_for(). */
json_t *umx_answer(struct umx_case *matter, bool spellings);

/** Prints an answer for a person to read.
 *  @param all  Print every finding and note, not only the first few. */
void umx_answer_print(const json_t *answer, bool all, FILE *stream);

#endif
