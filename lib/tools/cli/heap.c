/* In umx, no allocation returns NULL: the command ends instead (tools/options/memory.h).
 *
 * The C library, zstd and the disassembler allocate too, and their failures would pass for a file
 * that is missing or damaged. So these three stand in front of the real allocator for the whole
 * process. The probes do not link this file, since a refused block is one of their results. */
#include "tools/options/memory.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#define EXPORTED __attribute__((visibility("default")))

static struct {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
} real;

/* No lock is needed, since the first allocation comes before there are threads. An old dlsym()
 * itself allocates. That allocation gets NULL, which dlsym() can handle. */
static bool is_bound(void)
{
    static bool begun;
    if (!begun) {
        begun = true;
        *(void **)&real.malloc = dlsym(RTLD_NEXT, "malloc");
        *(void **)&real.calloc = dlsym(RTLD_NEXT, "calloc");
        *(void **)&real.realloc = dlsym(RTLD_NEXT, "realloc");
    }
    return real.realloc;
}

EXPORTED void *malloc(size_t bytes)
{
    return is_bound() ? or_out_of_memory(real.malloc(bytes)) : NULL;
}

EXPORTED void *calloc(size_t count, size_t bytes)
{
    return is_bound() ? or_out_of_memory(real.calloc(count, bytes)) : NULL;
}

/* A size of 0 frees the block, and gives NULL. */
EXPORTED void *realloc(void *block, size_t bytes)
{
    if (!is_bound())
        return NULL;
    return bytes ? or_out_of_memory(real.realloc(block, bytes)) : real.realloc(block, 0);
}
