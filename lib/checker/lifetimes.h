/* Updates the checker's data when memory is allocated, freed or remapped. */
#ifndef UMX_CHECKER_LIFETIMES_H
#define UMX_CHECKER_LIFETIMES_H

#include "journal/records.h"

/** Each of these takes the record type that has the matching name. */
void lifetimes_allocate(const struct record *record);
void lifetimes_release(const struct record *record);
void lifetimes_released(const struct record *record);
void lifetimes_reuse(const struct record *record);
void lifetimes_share(const struct record *record);
void lifetimes_reset(const struct record *record);

#endif
