/* The text of the checks' findings. Each function writes the text for the causes of that name. */
#ifndef UMX_TRACE_MISUSE_WORDS_H
#define UMX_TRACE_MISUSE_WORDS_H

#include "tools/trace/words.h"

void words_cpu_race(struct words *words);
void words_stream_race(struct words *words);
void words_free_race(struct words *words);
void words_out_of_bounds(struct words *words);
void words_long_copy(struct words *words);
void words_unset_read(struct words *words);
void words_refused(struct words *words);
void words_false_sharing(struct words *words);
void words_redundant_copy(struct words *words);

#endif
