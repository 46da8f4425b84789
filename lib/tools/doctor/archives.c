#include "tools/doctor/archives.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KPACK_TARGET "@GFXARCH@"

static void add_paths_of(struct umx_text *list, const char *variable)
{
    const char *value = getenv(variable);
    if (value && value[0])
        umx_text_list(list, ":", value);
}

struct umx_text umx_archives_of(const umx_binary *binary, const char *file)
{
    struct umx_text list = {""};
    char real[PATH_MAX];
    const char *path;
    add_paths_of(&list, "ROCM_KPACK_PATH");
    bool replaced = list.text[0];
    if (!replaced)
        add_paths_of(&list, "ROCM_KPACK_PATH_PREFIX");
    struct umx_text folder = umx_text_folder(realpath(file, real) ? real : file);
    for (size_t i = 0; !replaced && (path = umx_binary_kpack_path(binary, i)); i++)
        umx_text_list(&list, ":",
                      path[0] == '/' ? path : umx_text("%s/%s", folder.text, path).text);
    return list;
}

bool umx_archives_find(const char *pattern, const struct umx_target *device, struct umx_text *path)
{
    const char *mark = strstr(pattern, KPACK_TARGET);
    for (unsigned dropped = 0; dropped < 4; dropped++) {
        struct umx_target form = *device;
        if (dropped & 1)
            form.sramecc = 0;
        if (dropped & 2)
            form.xnack = 0;
        *path = mark ? umx_text("%.*s%s%s", (int)(mark - pattern), pattern,
                                umx_target_id(&form).text, mark + strlen(KPACK_TARGET))
                     : umx_text("%s", pattern);
        if (access(path->text, F_OK) == 0)
            return true;
    }
    return false;
}
