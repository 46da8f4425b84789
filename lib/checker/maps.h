/* Applies OpenMP's maps to the mirrors of the host's pages (see mirrors.h). */
#ifndef UMX_CHECKER_MAPS_H
#define UMX_CHECKER_MAPS_H

#include "journal/records.h"

/** Takes in a RECORD_MAP. */
void maps_follow(const struct record *record);

/** Takes in a RECORD_COPY. It notes the CPU's changes before the copy can overwrite them. */
void maps_before_copy(const struct record *record);

/** Call it when the work of a directive has ended. Its copies to the host have then arrived. */
void maps_conclude(void);

/** Takes in a RECORD_RUNTIME or a RECORD_GAP, either of which can limit the checks of maps. */
void maps_note_limit(const struct record *record);

/** Whether the checks of maps are on, and have seen all of the program's maps. */
bool maps_are_followed(void);

/** Whether kernels may use host memory that no map covers, as with unified shared memory. */
bool maps_are_optional(void);

#endif
