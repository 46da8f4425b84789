/* What to do about a case. */
#ifndef UMX_DOCTOR_FIXES_H
#define UMX_DOCTOR_FIXES_H

#include "tools/doctor/case.h"

/** Returns a new list of fixes (see advice.h), cheapest first.
 *  @param spellings  Also give the rebuild command for other build systems, such as CMake. */
json_t *umx_advice_for(const struct umx_case *matter, bool spellings);

#endif
