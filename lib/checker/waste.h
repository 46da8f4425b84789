/* Finds redundant copies. A copy is redundant if its destination already has the same data. It is
 * also redundant if its destination on the device is overwritten before anything reads it. */
#ifndef UMX_CHECKER_WASTE_H
#define UMX_CHECKER_WASTE_H

#include "checker/uses.h"

/** Sets the copy's @c changes_nothing. Call it before the runtime gets the call, with the guards
 *  held. */
void waste_compare(struct operation *copy);

/** Judges a copy or a fill. Call it once all the work before it has run. */
void waste_follow_copy(const struct operation *copy);

/** Notes which copied data a kernel has read or overwritten. @p operation can be NULL. */
void waste_follow_kernel(const struct operation *operation, const struct use_list *footprint);

/** Forgets the copies to and from @p at. */
void waste_forget(struct extent at);

#endif
