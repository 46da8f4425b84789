/* Records what a directive's maps do, as RECORD_MAPs. Thread-safe.
 *
 * When maps copy, this reports the runtime's own allocations and copies. Under zero-copy the
 * runtime does nothing. This file then applies the rules of the OpenMP specification itself. */
#ifndef UMX_TRACER_OPENMP_MAPS_H
#define UMX_TRACER_OPENMP_MAPS_H

#include "tracer/openmp/directive.h"

/** A part of a string. It is not terminated. */
struct variable_name {
    const char *text;
    size_t length;
};

/** Records the small blocks from malloc that the directive names. Call it before its work. */
void maps_prepare(const struct directive *directive);

/** What the runtime has allocated a block for. */
struct purpose {
    struct variable_name name;
    /** The size of the mapped data, which lie at the block's end. 0 if the block is not for a map,
     *  as with a private array. */
    uint64_t mapped_bytes;
};

/** @param host  The address that the runtime gives with the allocation. */
struct purpose maps_purpose(const struct directive *directive, uint64_t host, uint64_t bytes);

/* The next three functions record what the runtime has done, on the GPU of the directive's
 * record. */

/** @param allocation The block that the runtime allocated for the copy. It is 0 if the copy is in a
 *  block that the program allocated. */
void maps_note_entry(struct directive *directive, uint64_t host, uint64_t copy, uint64_t allocation,
                     struct purpose purpose);
void maps_note_copy(struct directive *directive, enum map_action way, uint64_t host, uint64_t copy,
                    uint64_t bytes);
void maps_note_exit(struct directive *directive, uint64_t allocation);

/** Records that the program has got the GPU's address for @p host. If @p unmaps is set, the map has
 *  also ended. */
void maps_expose(struct directive *directive, uint64_t host, bool unmaps);

/* Call each of the next three functions after the runtime has done that part of a directive. */

void maps_enter(struct directive *directive);
void maps_exit(struct directive *directive);
void maps_update(struct directive *directive);

/** Fills @p arguments with the addresses that the directive's kernel is given. @return how many. */
size_t maps_arguments(const struct directive *directive, struct record_argument *arguments,
                      size_t room);

#endif
