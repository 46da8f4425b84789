/* Findings in OpenMP's terms. */
#ifndef UMX_TRACE_OPENMP_WORDS_H
#define UMX_TRACE_OPENMP_WORDS_H

#include "tools/trace/words.h"

/** If the finding is about OpenMP's work, replaces the parts of its text that speak of HIP. */
void openmp_reword(struct words *words);

#endif
