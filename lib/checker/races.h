/* Finds races between operations, and decides how long each operation's uses are kept. */
#ifndef UMX_CHECKER_RACES_H
#define UMX_CHECKER_RACES_H

#include "checker/uses.h"

/** Compares an operation's uses with those of the other operations, and reports the races. It then
 *  keeps the uses. The guards must be held.
 *  @param footprint The uses, linked by @c in_operation. This function takes them over. */
void races_check(struct operation *operation, struct use_list *footprint);

/** Whether an access by the CPU could race with @p operation. */
bool races_concern_cpu(const struct operation *operation);

/** Forgets the uses that no access can race with any more, and takes their guards away. */
void races_retire(void);

#endif
