/* The kernels that every probe uses, in stream.hip. They run on the default stream.
 *
 * A block holds a pattern: its 64-bit word i is `first + i`. Sizes are multiples of 16 bytes. */
#ifndef UMX_HARNESS_STREAM_H
#define UMX_HARNESS_STREAM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Threads in every workgroup: a multiple of any GPU's wave. */
enum { GROUP_THREADS = 256 };

/** Asks whether a code object suits the GPU. Call it before any launch, since on ROCm 7.2 a launch
 *  that finds none crashes. @return the runtime's error code. */
int stream_loads(void);

/** Writes the pattern. @p groups is how many workgroups the GPU can hold at once. */
void stream_write(void *block, size_t bytes, uint64_t first, unsigned groups);

/** Reads the block, and counts the 16-byte pairs that differ from the pattern. */
void stream_read(const void *block, size_t bytes, uint64_t first, unsigned groups);

/** Waits for the kernels and gives the count so far. @return the runtime's error code. */
int stream_mismatches(unsigned long long *count);

/** A block that needs no allocation, whatever UMX_KINDS allows. Its size is no multiple of a
 *  tile, so that it exercises both loops of a sweep. */
enum { STREAM_SCRATCH_BYTES = 40016 };
int stream_scratch(void **block);

#ifdef __cplusplus
}
#endif

#endif
