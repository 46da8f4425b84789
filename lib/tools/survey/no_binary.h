/* Why a probe found no code object for the GPU. */
#ifndef UMX_SURVEY_NO_BINARY_H
#define UMX_SURVEY_NO_BINARY_H

#include "tools/survey/run.h"

/** Gives a `no-binary` row of the run the doctor's `reason`, `cause` and `fixes`, if it has any. */
void no_binary_explain(const struct run *run, const json_t *survey, json_t *row);

#endif
