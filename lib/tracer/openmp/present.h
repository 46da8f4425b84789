/* The table of host memory that is mapped to each GPU, with OpenMP's reference counts.
 *
 * The runtime keeps such a table only for maps that copy. This table has the zero-copy maps too, so
 * that the checks know what each directive would have done. Hold present_lock() around all other
 * calls. */
#ifndef UMX_TRACER_OPENMP_PRESENT_H
#define UMX_TRACER_OPENMP_PRESENT_H

#include <stdbool.h>
#include <stdint.h>

struct mapping {
    uint64_t start, end;
    uint64_t copy;       /**< Where its first byte is on the GPU. 0 under zero-copy. */
    uint64_t allocation; /**< The block that holds that copy. */
    uint32_t references; /**< Only counted under zero-copy. */
    int device;
};

void present_lock(void);
void present_unlock(void);

/** Gives the lowest mapping that overlaps these bytes, or NULL. If @p bytes is 0, it gives the
 *  mapping that contains the address. The result is valid until the table changes. */
struct mapping *present_find(int device, uint64_t address, uint64_t bytes);

/** Gives the mapping whose copy is in the block at @p allocation, or NULL. */
struct mapping *present_find_copy(int device, uint64_t allocation);

/** Adds a mapping, which must not overlap another. @return false if the table is full. */
bool present_add(struct mapping mapping);

void present_remove(struct mapping *mapping);

#endif
