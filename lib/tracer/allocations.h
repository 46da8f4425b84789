/* Functions with which other hooks look up and record HIP's memory. Thread-safe. */
#ifndef UMX_TRACER_ALLOCATIONS_H
#define UMX_TRACER_ALLOCATIONS_H

#include "tracer/call.h"

/** Fills in the addresses, the room, the kind and the grain of a block whose size is set. */
void allocations_describe(struct record_allocate *block, void *pointer, umx_kind kind);

/** Call it with true before the thread allocates device memory, and with false afterwards. The
 *  checker may then add slack to the block. */
void allocations_pad(bool is_wanted);

/** Records memory that no traced call allocated, since it may lie where a freed block was. */
void allocations_note_untraced(const void *pointer);

/** Writes a RECORD_ALLOCATE for device memory that @p call has imported or mapped. */
void allocations_borrow(struct call *call, void *pointer, size_t bytes, enum block_source source);

/** Gives the bytes from @p pointer to the end of its driver buffer, or 0 if it is in none. */
size_t allocations_bytes_from(const void *pointer);

/** Gives the size of the driver buffer at @p pointer, or 0 if it is in none. */
size_t allocations_size_of(const void *pointer);

#endif
