/* What a trial adds up to, as a umx-try document (docs/reference/try.md) and on the screen. */
#ifndef UMX_TRY_VERDICT_H
#define UMX_TRY_VERDICT_H

#include "tools/try/trial.h"

json_t *verdict_json(const struct trial *trial);
void verdict_print(const struct trial *trial, FILE *stream);

#endif
