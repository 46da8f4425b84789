/* What to do about a case. A piece of advice is an object with `what`, and `command` if there is
 * something to paste. */
#ifndef UMX_DOCTOR_FIXES_H
#define UMX_DOCTOR_FIXES_H

#include "tools/doctor/case.h"

/** Appends a piece unless the list has it already. @p command may be NULL; the rest is `what`. */
void umx_advice_add(json_t *advice, const char *command, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/** A new list, cheapest first.
 *  @param cause      The one that the answer gives.
 *  @param spellings  Add a rebuild's flag as other build systems spell it. */
json_t *umx_advice_for(const struct umx_case *matter, enum umx_cause cause, bool spellings);

#endif
