#include "tools/trace/regions.h"

#include "base/demangle.h"
#include "base/json.h"
#include "tools/trace/code.h"
#include "tools/trace/sites.h"

#include <stdio.h>
#include <stdlib.h>

/** The symbol is __omp_offloading_DEVICE_FILE_FUNCTION_lLINE. More can follow the line. */
struct region {
    struct umx_text function;
    long line; /**< 0 if the symbol is not of that form. */
};

static struct umx_text plain_name(struct umx_text symbol)
{
    char *plain = umx_demangle(symbol.text);
    if (plain) {
        const char *name = umx_after(plain, "(anonymous namespace)::");
        name = name ? name : plain;
        const char *end = name + strcspn(name, "<(");
        const char *space = memrchr(name, ' ', (size_t)(end - name));
        name = space ? space + 1 : name;
        symbol = umx_text("%.*s", (int)(end - name), name);
    }
    free(plain);
    return umx_text("%s", code_fortran_name(symbol.text));
}

static struct region region_named(const char *symbol)
{
    struct region region = {0};
    const char *end = NULL;
    int start = 0;
    if (sscanf(symbol, "__omp_offloading_%*x_%*x_%n", &start) < 0 || !start)
        return region;
    for (const char *at = symbol + start; (at = strstr(at, "_l")); at++)
        end = at[2] >= '1' && at[2] <= '9' ? at : end;
    if (end) {
        region.function = plain_name(umx_text("%.*s", (int)(end - symbol) - start, symbol + start));
        region.line = strtol(end + 2, NULL, 10);
    }
    return region;
}

static struct region region_of(const struct kernel *kernel)
{
    return region_named(kernel->symbol->text);
}

json_t *regions_early_name(struct name *symbol)
{
    struct region region = region_named(symbol->text);
    return region.line
               ? umx_json_text(umx_text("line %ld of %s", region.line, region.function.text).text)
               : json_incref(code_name(symbol));
}

bool regions_is_kernel(const struct kernel *kernel)
{
    return region_of(kernel).line;
}

/** The file of the innermost frame of the kernel's launch, or "". */
static const char *file_of(const struct kernel *kernel)
{
    for (size_t i = 0; i < kernel->share_count; i++) {
        const struct launch *launch = kernel->shares[i].latest;
        const json_t *stack = launch ? json_object_get(site_json(launch->site), "stack") : NULL;
        if (stack)
            return basename(umx_json_get_text(json_array_get(stack, 0), "file"));
    }
    return "";
}

struct umx_text regions_place(const struct kernel *kernel)
{
    struct region region = region_of(kernel);
    return *file_of(kernel) ? umx_text("%s:%ld", file_of(kernel), region.line)
                            : umx_text("line %ld of %s", region.line, region.function.text);
}

void regions_name(const struct process *process)
{
    MAP_FOREACH (struct kernel, kernel, &process->kernels) {
        struct region region = region_of(kernel);
        if (!region.line || kernel->symbol->json)
            continue;
        struct umx_text name = regions_place(kernel);
        if (*file_of(kernel))
            umx_text_add(&name, " in %s", region.function.text);
        kernel->symbol->json = umx_json_text(name.text);
    }
}
