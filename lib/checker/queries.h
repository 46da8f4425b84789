/* The checker runs a kernel before its launch returns, so a query would always find it done. A
 * program that ignores the answer would then be correctly ordered by luck. A program that expects
 * the GPU to be busy would be surprised.
 *
 * So queries get the answer "not ready" for as long as the kernel took. The first query also gets
 * that answer if it comes straight after the launch. */
#ifndef UMX_CHECKER_QUERIES_H
#define UMX_CHECKER_QUERIES_H

#include "checker/operations.h"

/** Call it when a launch is about to return.
 *  @param began When the launch began to wait for its kernel, from umx_seconds(). */
void queries_note_launch(const struct operation *launch, double began);

/** Implements checker::denies(). The lock must be held. */
bool queries_are_denied(const struct record *query);

#endif
