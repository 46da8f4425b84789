#include "runtime/library.h"

#include "base/error.h"
#include "base/util.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The same in hipError_t and cudaError_t. */
enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_SUPPORTED = 801 };

static bool is_global(const struct umx_library *library)
{
    return dlsym(RTLD_DEFAULT, library->symbols[0].name);
}

static void *open_any(const struct umx_library *library, const char *prefix, int flags)
{
    for (const char *const *soname = library->sonames; *soname; soname++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", prefix, *soname);
        void *handle = dlopen(path, RTLD_NOW | flags);
        if (handle)
            return handle;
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

umx_status umx_library_bind(const struct umx_library *library)
{
    void *handle = RTLD_DEFAULT;
    if (!is_global(library) && !(handle = load(library)))
        return umx_fail(UMX_ERR_NO_DEVICE, "no %.*s (see %s)",
                        (int)strcspn(library->sonames[0], "."), library->sonames[0],
                        library->home_variable);
    for (const struct umx_symbol *symbol = library->symbols; symbol->name; symbol++) {
        void *address = dlsym(handle, symbol->name);
        if (!address && !symbol->optional)
            return umx_fail(UMX_ERR_NO_DEVICE, "the runtime lacks %s", symbol->name);
        memcpy(symbol->slot, &address, sizeof address);
    }
    return UMX_OK;
}

umx_status umx_library_check(const struct umx_library *library, int code, const char *call)
{
    if (code == 0)
        return UMX_OK;
    umx_set_error(code, "%s returned %s", call, library->error_name(code));
    library->take_last_error();
    switch (code) {
    case INVALID_VALUE:
        return UMX_ERR_INVALID;
    case OUT_OF_MEMORY:
        return UMX_ERR_NO_MEMORY;
    case NO_DEVICE:
        return UMX_ERR_NO_DEVICE;
    case NOT_SUPPORTED:
        return UMX_ERR_UNSUPPORTED;
    default:
        return UMX_ERR_RUNTIME;
    }
}

int umx_library_advice(umx_advice advice)
{
    static const int numbers[] = {
        [UMX_ADVISE_READ_MOSTLY] = 1,        [UMX_ADVISE_NOT_READ_MOSTLY] = 2,
        [UMX_ADVISE_PREFERRED_LOCATION] = 3, [UMX_ADVISE_NO_PREFERRED_LOCATION] = 4,
        [UMX_ADVISE_ACCESSED_BY] = 5,        [UMX_ADVISE_NOT_ACCESSED_BY] = 6,
        [UMX_ADVISE_COARSE_GRAIN] = 100,     [UMX_ADVISE_FINE_GRAIN] = 101,
    };
    return (size_t)advice < UMX_COUNT(numbers) ? numbers[advice] : 0;
}

double umx_library_peak(int memory_khz, int bus_bits)
{
    return 2.0 * memory_khz * 1e3 * bus_bits / 8 / 1e9;
}
