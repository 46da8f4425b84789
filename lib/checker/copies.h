/* Copies, fills and stream-ordered frees. The arguments of their calls say which bytes they use. So
 * it does not matter whether the runtime gives the work to the CPU, a copy engine or a kernel. */
#ifndef UMX_CHECKER_COPIES_H
#define UMX_CHECKER_COPIES_H

#include "checker/operations.h"

/** Submits the work of a RECORD_COPY. The caller owns the only reference to the result.
 *  @param shape The record's payload, or NULL. */
struct operation *copies_begin(const struct record *record, const struct record_shape *shape);

/** Call it when the copy's call has returned. The guards must be held. */
void copies_end(struct operation *copy, bool has_failed);

/** Carries the unset bytes of the copy's source over to its destination. Call it when a kernel of
 *  the runtime is about to do the copy. */
void copies_follow_unset(const struct operation *copy);

/** Notes that a copy engine is about to write these bytes. @p from is 0 for a fill. This is the
 *  only way to see the copies in a graph. The guards must be held. */
void copies_by_engine(uint64_t to, uint64_t from, uint64_t bytes);

/** Submits a stream-ordered free of @p block. The block is removed once the free has ended. */
void copies_free_in_stream(const struct record *record, struct block *block);

#endif
