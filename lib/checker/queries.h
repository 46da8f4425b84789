/* A kernel has run before its launch returns, so a query would always find it done. A program that
 * ignores the answer would then be in order by luck, and one that expects the GPU to be busy would
 * be surprised. So queries are told "not ready" for as long as the kernel took, and at least once
 * if they come at once. */
#ifndef UMX_CHECKER_QUERIES_H
#define UMX_CHECKER_QUERIES_H

#include "checker/operations.h"

/** A launch is about to return, after waiting for its kernel since @p began, by umx_seconds(). */
void queries_note_launch(const struct operation *launch, double began);

/** As checker::denies(), but with the lock held. */
bool queries_are_denied(const struct record *query);

#endif
