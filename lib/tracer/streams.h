/* Which stream and GPU a handle of HIP's means. Thread-safe, and it takes no lock. */
#ifndef UMX_TRACER_STREAMS_H
#define UMX_TRACER_STREAMS_H

#include "journal/records.h"

/** The calling thread's current GPU. It neither starts HIP nor changes its last error. */
struct record_gpu streams_current_gpu(void);

/** Remembers a stream that was just created on the current GPU. */
void streams_add(void *handle, bool is_non_blocking);

/** Like streams_add(), for a stream on a given GPU. CUDA's handles follow the same rules as
 *  HIP's. */
void streams_add_on(void *handle, bool is_non_blocking, struct record_gpu gpu);

/** Forgets a stream. @return false if it was not remembered. */
bool streams_remove(void *handle);

/** Sets a record's stream. The record's GPU must be the current GPU, and for a created stream it is
 *  replaced by the stream's GPU. A stream that is not remembered counts as blocking, on an unknown
 *  GPU.
 *  @param per_thread The null stream means the thread's own. */
void streams_describe(struct record *record, void *handle, bool per_thread);

#endif
