/* The requests that make, map and free driver buffers. Callers hold the memory lock.
 * Here and in the other modules, a request's handler returns 0 or an errno value. */
#ifndef UMX_EMU_KFD_ALLOCATIONS_H
#define UMX_EMU_KFD_ALLOCATIONS_H

#include "emu/kfd/storage.h"

int allocations_make(void *request);
int allocations_free(void *request);
int allocations_map(void *request);
int allocations_unmap(void *request);

/** The storage behind a buffer. Pinned pages, doorbells and registers have none, and give NULL. */
struct storage *allocations_storage(const struct buffer *buffer);

/** Makes a buffer whose handle is @p address. It takes over one reference to @p storage. */
int allocations_add_import(const struct storage *storage, uint64_t address);

/** Lets a GPU reach an object's storage at the view's addresses. It fails if any GPU maps something
 *  else there. */
int allocations_add_view(const struct buffer *view);

#endif
