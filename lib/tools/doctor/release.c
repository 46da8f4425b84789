#include "tools/doctor/release.h"

#include "core/platform/sysfs.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN_MINOR = 99 };

unsigned umx_release_scan(const char *text)
{
    char *end;
    unsigned long major = strtoul(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || major < 1 || major > 30)
        return 0;
    unsigned long minor = end[0] == '.' && isdigit((unsigned char)end[1])
                              ? strtoul(end + 1, NULL, 10)
                              : UNKNOWN_MINOR;
    return minor <= UNKNOWN_MINOR ? (unsigned)(major * 100 + minor) : 0;
}

unsigned umx_release_assumed(const struct umx_release *release)
{
    return release->number ? release->number : UMX_NEWEST_RELEASE;
}

struct umx_text umx_release_name(unsigned number)
{
    return number % 100 == UNKNOWN_MINOR ? umx_text("%u.x", number / 100)
                                         : umx_text("%u.%u", number / 100, number % 100);
}

static struct umx_release release_under(const char *home)
{
    struct umx_sysfs_file file;
    umx_sysfs_read(&file, home, "/.info/version");
    return (struct umx_release){umx_release_scan(file.text), umx_text("%s/.info/version", home)};
}

struct umx_release umx_release_installed(void)
{
    const char *home = getenv("ROCM_PATH");
    return release_under(home && home[0] ? home : "/opt/rocm");
}

static unsigned release_in_name(const char *name)
{
    const char *suffix = strstr(name, ".so.");
    return suffix ? umx_release_scan(suffix + strlen(".so.")) : 0;
}

/* The library's symbolic links lead to a file with a name like libamdhip64.so.6.3.42134. */
struct umx_release umx_release_of_runtime(const char *name, const char *path)
{
    char real[PATH_MAX];
    bool found = path && realpath(path, real);
    struct umx_release named = {release_in_name(name), umx_text("%s", name)};
    if (found && release_in_name(basename(real)))
        named = (struct umx_release){release_in_name(basename(real)), umx_text("%s", real)};
    if (named.number && named.number % 100 != UNKNOWN_MINOR)
        return named;
    struct umx_release beside =
        found ? release_under(umx_text("%s/..", umx_text_folder(real).text).text)
              : umx_release_installed();
    return beside.number && (!named.number || beside.number / 100 == named.number / 100) ? beside
                                                                                         : named;
}
