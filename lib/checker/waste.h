/* Copies that the program could do without: those that repeat what is there already, and those
 * whose destination on the device is overwritten before anything reads it. */
#ifndef UMX_CHECKER_WASTE_H
#define UMX_CHECKER_WASTE_H

#include "checker/uses.h"

/** Call it before a copy's call, with the guards held. It sets @c changes_nothing. */
void waste_compare(struct operation *copy);

/** Judges a copy or a fill. Call it once all the work before it has run. */
void waste_follow_copy(const struct operation *copy);

/** Follows what a kernel has used. @p operation can be NULL. */
void waste_follow_kernel(const struct operation *operation, const struct use_list *footprint);

/** Forgets the copies to and from @p at. */
void waste_forget(struct extent at);

#endif
