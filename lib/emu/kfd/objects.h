/* A buffer object is a handle for storage that has no GPU address of its own.
 *
 * hipMemCreate makes the driver create one. The runtime exports it as a file descriptor, and
 * imports that into libdrm once for each GPU that needs the memory. It can then map the object at
 * any number of addresses. Each such mapping is called a view (buffers.h).
 *
 * Callers hold the memory lock. A function that returns int gives 0 or an errno value. */
#ifndef UMX_EMU_KFD_OBJECTS_H
#define UMX_EMU_KFD_OBJECTS_H

#include "emu/kfd/storage.h"

/** The driver's requests to allocate and free. Memory that has an address is a buffer, not an
 *  object, and is passed on to allocations.h. */
int objects_allocate(void *request);
int objects_free(void *request);

/** Creates an object for the driver. The object takes over one reference to @p storage. */
uint64_t objects_add(const struct storage *storage);

/** The storage behind a handle of the driver's, or NULL. */
struct storage *objects_of_handle(uint64_t handle);

/** Creates an object for libdrm, through which @p gpu can map the memory of @p descriptor. */
int objects_import(int descriptor, const struct gpu *gpu, uint32_t *id);

/** Frees an object. If it was a GPU's last object for that storage, the GPU's views of it go
 *  too. */
int objects_release(uint32_t id);

/** NULL if there is no such object. */
struct storage *objects_storage(uint32_t id);

/** The first maps the object at @p at for its GPU, leaving out its first @p skipped bytes. The
 *  second removes that mapping. */
int objects_map(uint32_t id, uint64_t skipped, struct interval at);
int objects_unmap(uint32_t id, uint64_t address);

void objects_after_fork(void);

#endif
