#include "core/runtime/library.h"

#include "base/error.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool is_global(const struct umx_library *library)
{
    return dlsym(RTLD_DEFAULT, library->symbols[0].name);
}

/* dlopen() sets no errno, so only its message shows whether memory ran out or the file is
 * missing. */
static bool lacked_memory(void)
{
    const char *message = dlerror();
    return message &&
           (strstr(message, "failed to map segment") || strstr(message, "cannot map zero-fill") ||
            strstr(message, "annot allocate"));
}

/* Opens the first of the library's sonames that loads. After a failure, errno is ENOMEM only if
 * memory ran out, in this call or an earlier one. */
static void *open_any(const struct umx_library *library, const char *prefix, int flags)
{
    for (const char *const *soname = library->sonames; *soname; soname++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", prefix, *soname);
        int earlier = errno;
        void *handle = dlopen(path, RTLD_NOW | flags);
        if (handle)
            return handle;
        errno = lacked_memory() ? ENOMEM : earlier;
    }
    return NULL;
}

bool umx_library_is_loaded(const struct umx_library *library)
{
    return is_global(library) || open_any(library, "", RTLD_NOLOAD);
}

static void *load(const struct umx_library *library)
{
    const char *home = getenv(library->home_variable);
    char prefix[PATH_MAX / 2];
    snprintf(prefix, sizeof prefix, "%s/%s/", home ? home : library->default_home, library->folder);
    void *handle = open_any(library, "", RTLD_NOLOAD);
    if (!handle && home)
        handle = open_any(library, prefix, 0);
    if (!handle)
        handle = open_any(library, "", 0);
    return handle ? handle : open_any(library, prefix, 0);
}

umx_status umx_library_bind_more(const struct umx_library *library, const char *prefix,
                                 const struct umx_symbol *symbols)
{
    void *handle = RTLD_DEFAULT;
    bool global = is_global(library);
    errno = 0;
    if (!global && !(handle = load(library)) && errno == ENOMEM)
        return umx_fail(UMX_ERR_NO_MEMORY, "no memory to load %.*s",
                        (int)strcspn(library->sonames[0], "."), library->sonames[0]);
    if (!global && !handle)
        return umx_fail(UMX_ERR_NO_DEVICE, "no %.*s (see %s)",
                        (int)strcspn(library->sonames[0], "."), library->sonames[0],
                        library->home_variable);
    for (const struct umx_symbol *symbol = symbols; symbol->name; symbol++) {
        char name[128];
        snprintf(name, sizeof name, "%s%s", prefix, symbol->name);
        void *address = dlsym(handle, name);
        if (!address && !symbol->optional)
            return umx_fail(UMX_ERR_NO_DEVICE, "the runtime lacks %s", name);
        memcpy(symbol->slot, &address, sizeof address);
    }
    return UMX_OK;
}

umx_status umx_library_bind(const struct umx_library *library)
{
    return umx_library_bind_more(library, "", library->symbols);
}
