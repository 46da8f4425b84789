#include "tools/launch/cuda.h"

#include "base/util.h"
#include "journal/records.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct umx_text toolkit_of_compiler(void)
{
    char path[PATH_MAX];
    for (const char *folder = getenv("PATH"); folder && *folder; folder += *folder == ':') {
        int length = (int)strcspn(folder, ":");
        if (realpath(umx_text("%.*s/nvcc", length, folder).text, path))
            return umx_text_folder(umx_text_folder(path).text);
        folder += length;
    }
    return (struct umx_text){""};
}

/** Looks for a file at each of @p places, which end with NULL, in each CUDA toolkit. Returns the
 *  first path that exists, or "". */
static struct umx_text find(const char *const *places)
{
    struct umx_text compilers = toolkit_of_compiler();
    const char *const toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"),
                                    getenv("CUDA_ROOT"), getenv("CUDATOOLKIT_HOME"),
                                    compilers.text,      "/usr/local/cuda"};
    for (size_t i = 0; i < UMX_COUNT(toolkits); i++) {
        for (const char *const *place = places; toolkits[i] && *toolkits[i] && *place; place++) {
            struct umx_text path = umx_text("%s/%s", toolkits[i], *place);
            if (access(path.text, R_OK) == 0)
                return path;
        }
    }
    return (struct umx_text){""};
}

/* The last place is that of the HPC SDK, whose nvcc is in compilers/bin. */
void cuda_inject(const char *library)
{
    static const char *const places[] = {"lib64/libcupti.so", "lib/libcupti.so",
                                         "extras/CUPTI/lib64/libcupti.so",
                                         "../cuda/extras/CUPTI/lib64/libcupti.so", NULL};
    setenv("CUDA_INJECTION64_PATH", library, 0);
    setenv(JOURNAL_CUPTI_LIST, umx_text("%s:libcupti.so.13:libcupti.so.12", find(places).text).text,
           0);
}

struct umx_text cuda_program(const char *name)
{
    struct umx_text path = find((const char *const[]){umx_text("bin/%s", name).text, NULL});
    return *path.text ? path : umx_text("%s", name);
}
