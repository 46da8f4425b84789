/* Finding a program's shared libraries by the rules of glibc's loader, without running anything. */
#ifndef UMX_DOCTOR_LOADER_H
#define UMX_DOCTOR_LOADER_H

#include <umx.h>

/** A library that a file needs. */
struct umx_need {
    const char *name;
    const char *needed_by;
    const char *path; /**< NULL if it is not found. */
    bool cycle;       /**< This library led to @c needed_by, so the two form a cycle. */
};

struct umx_loader {
    char *cache;
    size_t cache_bytes;
};

void umx_loader_open(struct umx_loader *loader);
void umx_loader_close(struct umx_loader *loader);

/** Calls @p visit once for each library that @p path needs, directly or indirectly, in the loader's
 *  order. It stops when @p visit fails. If a library is damaged, the libraries that it needs are
 *  skipped. */
umx_status umx_loader_follow(const struct umx_loader *loader, const char *path,
                             umx_status (*visit)(const struct umx_need *need, void *context),
                             void *context);

#endif
