/* The words of the findings about OpenMP's maps. */
#ifndef UMX_TRACE_MAP_WORDS_H
#define UMX_TRACE_MAP_WORDS_H

#include "tools/trace/words.h"

/** These give the hazard's variable as a clause would name it, with and without its array section.
 *  They give "..." if the name is not known. */
const char *words_variable(const struct hazard *hazard);
const char *words_bare_variable(const struct hazard *hazard);

/** Gives sentences that explain how to map the memory that a region used, in C or in Fortran. */
struct umx_text words_map_all(const struct hazard *hazard);

void words_unmapped(struct words *words);
void words_not_mapped_to(struct words *words);
void words_not_updated(struct words *words);
void words_not_returned(struct words *words);
void words_overwritten(struct words *words);
void words_repeated_map(struct words *words);

#endif
