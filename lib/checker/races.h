/* Races between operations, and how long the notes of what each has used are kept. */
#ifndef UMX_CHECKER_RACES_H
#define UMX_CHECKER_RACES_H

#include "checker/uses.h"

/** Holds what an operation has used against that of the others, reports the races, and keeps it.
 *  The guards have to be held.
 *  @param footprint  Uses, linked by @c in_operation, which this takes. */
void races_check(struct operation *operation, struct use_list *footprint);

/** Whether the CPU's accesses are held against those of @p operation. */
bool races_concern_cpu(const struct operation *operation);

/** Forgets the uses that no access can race with any more, and takes their guards away. */
void races_retire(void);

#endif
