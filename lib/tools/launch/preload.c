#include "tools/launch/preload.h"

#include "base/error.h"
#include "base/util.h"
#include "tools/launch/locate.h"
#include "tools/options/memory.h"

#include <stdlib.h>
#include <string.h>

/* Adds @p item to the end of a list in the environment, since a sanitizer's runtime has to come
 * first. Only the emulator stays after the new item, because its mmap() does not call the next
 * library. */
static void append_to(const char *variable, const char *item)
{
    const char *set = getenv(variable), *old = set ? set : "", *rest = strstr(old, "libumx-emu.so");
    char *all;
    while (rest && rest > old && !strchr(": ", rest[-1]))
        rest--;
    if ((rest ? asprintf(&all, "%.*s%s:%s", (int)(rest - old), old, item, rest)
              : asprintf(&all, "%s%s%s", old, *old ? ":" : "", item)) < 0)
        exit_out_of_memory();
    setenv(variable, all, 1);
    free(all);
}

/* A shared AddressSanitizer ends the program unless it is the first library. This turns that check
 * off, which is safe because umx's libraries pass all calls on to it. ASAN_OPTIONS also reaches a
 * program that a script or mpirun starts. The user's own options come later in the variable, so
 * they take priority. */
static void admit_address_sanitizer(void)
{
    const char *set = getenv("ASAN_OPTIONS"), *old = set ? set : "";
    char *all;
    if (strstr(old, "verify_asan_link_order"))
        return;
    if (asprintf(&all, "verify_asan_link_order=0%s%s", *old ? ":" : "", old) < 0)
        exit_out_of_memory();
    setenv("ASAN_OPTIONS", all, 1);
    free(all);
}

/* An installed tree has its libraries in CMAKE_INSTALL_LIBDIR, and the build tree in lib. */
static const char *folder_of(const char *library_name)
{
    static const char *const folders[] = {UMX_BIN_TO_LIB, "../lib"};
    for (size_t i = 0; i < UMX_COUNT(folders); i++)
        if (locate("%s/%s", folders[i], library_name).exists)
            return folders[i];
    return folders[0];
}

struct location preload_locate(const char *library_name)
{
    return locate("%s/%s", folder_of(library_name), library_name);
}

/* The loader splits LD_PRELOAD at spaces, but splits LD_LIBRARY_PATH only at : and ;. So if the
 * path has a space, the folder goes into LD_LIBRARY_PATH, and only the name into LD_PRELOAD. */
umx_status preload(const char *library_name)
{
    struct location library;
    UMX_TRY(locate_self(&library));
    const char *folder = folder_of(library_name);
    library = locate("%s/%s", folder, library_name);
    if (!library.exists)
        return umx_fail(UMX_ERR_RUNTIME, "a part of umx is missing: %s", library.path);
    if (strpbrk(library.path, ":;"))
        return umx_fail(UMX_ERR_RUNTIME, "cannot preload from a path with : or ; in it: %s",
                        library.path);
    admit_address_sanitizer();
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && strstr(preloaded, library_name))
        return UMX_OK;
    if (strchr(library.path, ' ')) {
        append_to("LD_LIBRARY_PATH", locate("%s", folder).path);
        append_to("LD_PRELOAD", library_name);
    } else {
        append_to("LD_PRELOAD", library.path);
    }
    return UMX_OK;
}
