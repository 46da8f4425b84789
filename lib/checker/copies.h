/* Copies, fills and stream-ordered frees. What they use is known from their calls, so it does not
 * matter whether the runtime gives them to the CPU, a copy engine or a kernel. */
#ifndef UMX_CHECKER_COPIES_H
#define UMX_CHECKER_COPIES_H

#include "checker/operations.h"

/** Submits the work of a RECORD_COPY. The caller has the one reference.
 *  @param shape  Its payload, or NULL. */
struct operation *copies_begin(const struct record *record, const struct record_shape *shape);

/** Its call has returned. The guards have to be held. */
void copies_end(struct operation *copy, bool has_failed);

/** Follows the unset bytes that it moves. Call it when a kernel of the runtime's is about to carry
 *  it out. */
void copies_follow_unset(const struct operation *copy);

/** A copy engine is about to write these bytes. @p from is 0 for a fill. That is how the copies in
 *  a graph are seen. The guards have to be held. */
void copies_by_engine(uint64_t to, uint64_t from, uint64_t bytes);

/** Submits a stream-ordered free of @p block, which goes once that has ended. */
void copies_free_in_stream(const struct record *record, struct block *block);

#endif
