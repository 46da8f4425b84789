/* What the dynamic loader reads: a file's dynamic section, and the cache of libraries. */
#ifndef UMX_DOCTOR_DYNAMIC_H
#define UMX_DOCTOR_DYNAMIC_H

#include "base/list.h"
#include "binary/span.h"

/** A string that the file lacks is NULL. */
struct umx_dynamic {
    unsigned machine;
    bool no_default_folders;
    char *soname, *rpath, *runpath;
    struct umx_strings needed;
};

/** Call umx_dynamic_free() whether or not it succeeds. A static program needs nothing. */
umx_status umx_dynamic_read(struct umx_span file, struct umx_dynamic *dynamic);
void umx_dynamic_free(struct umx_dynamic *dynamic);

/** The next path that ld.so.cache gives for @p name, or NULL.
 *  @param cache  The file's bytes and a NUL after them. A damaged cache has no entries.
 *  @param next   The entry to search from: 0 at first. It is moved past the one found. */
const char *umx_cache_find(const char *cache, size_t size, const char *name, size_t *next);

#endif
