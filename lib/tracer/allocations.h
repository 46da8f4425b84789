/* What other hooks need to know and say of HIP's memory. Thread-safe. */
#ifndef UMX_TRACER_ALLOCATIONS_H
#define UMX_TRACER_ALLOCATIONS_H

#include <stddef.h>

/** Records memory that no traced call allocated, since it may lie where a freed block was.
 *  @param bytes  0 if its size is not known. */
void allocations_note_untraced(const void *pointer, size_t bytes);

/** The size of the driver's buffer at @p pointer, or 0 if it has none there. */
size_t allocations_size_of(const void *pointer);

#endif
