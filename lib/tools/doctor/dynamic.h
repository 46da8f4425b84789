/* What the dynamic loader reads: a file's dynamic section, and the cache of libraries. */
#ifndef UMX_DOCTOR_DYNAMIC_H
#define UMX_DOCTOR_DYNAMIC_H

#include "base/list.h"
#include "binary/span.h"

/** The contents of a dynamic section. A string that the file lacks is NULL. */
struct umx_dynamic {
    unsigned machine;
    bool no_default_folders;
    char *soname, *rpath, *runpath;
    struct umx_strings needed;
};

/** Reads a file's dynamic section. A static program gives an empty list of needed libraries. Call
 *  umx_dynamic_free() afterwards, even after a failure. */
umx_status umx_dynamic_read(struct umx_span file, struct umx_dynamic *dynamic);
void umx_dynamic_free(struct umx_dynamic *dynamic);

/** Returns the next path that ld.so.cache gives for the library @p name, or NULL.
 *  @param cache  The bytes of ld.so.cache, followed by a NUL. A damaged cache has no entries.
 *  @param next   The entry to start at, which is 0 in the first call. It is moved past the entry
 *  that is found. */
const char *umx_cache_find(const char *cache, size_t size, const char *name, size_t *next);

#endif
