/* One OpenMP directive or routine that uses a GPU, from the start of its hook to its return.
 *
 * The hooks see which variables a directive names. OMPT then tells, in the same thread, what the
 * runtime allocates, copies and launches for them. Each such piece gets a record of its own. */
#ifndef UMX_TRACER_OPENMP_DIRECTIVE_H
#define UMX_TRACER_OPENMP_DIRECTIVE_H

#include "tracer/call.h"
#include "tracer/openmp/abi.h"

struct directive {
    struct call call;
    const struct offload_place *place; /**< Where it is in the source, or NULL. */
    struct offload_maps maps;          /**< A routine has no maps. */
    const void *region;                /**< The id of the region of a `target` directive. */
    umx_kind kind;                     /**< The kind of memory that it allocates. */
    bool has_device;                   /**< The runtime has started to run it on a GPU. */
};

/** Enters a hook. If @c call.traced is then set, the caller must call directive_end().
 *  @param name The name that its records get. Its @c api must be API_OPENMP. */
void directive_begin(struct directive *directive, struct hook *name);

void directive_end(struct directive *directive);

/** Gives the directive that the calling thread is in, or NULL. */
struct directive *directive_current(void);

/** Starts a piece of work on a GPU. @return the record, whose body is for the caller to fill in. */
struct record *directive_proceed(struct directive *directive, int device);

/** Writes that record.
 *  @param name A variable's name of @p length bytes, or NULL. */
void directive_write(struct directive *directive, enum record_type type, const void *name,
                     size_t length);

/** Writes a RECORD_GAP, unless this gap has been written already. */
void directive_note_gap(enum record_gap gap);

#endif
