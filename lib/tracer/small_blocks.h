/* Blocks from malloc that are smaller than a page. There are too many to record, but OpenMP
 * programs map them just like larger blocks. So the latest are remembered, and a block is recorded
 * once a directive names it. Thread-safe, and it takes no lock. */
#ifndef UMX_TRACER_SMALL_BLOCKS_H
#define UMX_TRACER_SMALL_BLOCKS_H

#include "tracer/hook.h"

/** Starts to remember small blocks. Before this call, the other functions do nothing. */
void small_blocks_start(void);

void small_blocks_add(const void *pointer, size_t bytes, struct hook *allocator,
                      const void *caller);

/** Forgets a block that is being freed. @return whether it had been recorded in the journal. */
bool small_blocks_remove(const void *pointer);

/** Records the remembered block that starts at @p address, unless it has been recorded already. */
void small_blocks_record(uint64_t address);

#endif
