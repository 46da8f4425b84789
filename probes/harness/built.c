#include "harness/built.h"

#include <stdbool.h>
#include <string.h>

/* A device's id names every feature. A code object's names those that it insists on. */
static bool runs_on(const char *built, const char *device)
{
    size_t length = strcspn(built, ":");
    if (strcspn(device, ":") != length)
        return false;
    if (strstr(device, "sm_") == device) /* Its code runs on later minor versions too. */
        return strncmp(built, device, length - 1) == 0 && built[length - 1] <= device[length - 1];
    return strncmp(built, device, length) == 0 && strstr(device, built + length);
}

const struct built_kernel *built_find(const struct built_kernel *table, const char *part,
                                      const char *device_target)
{
    const struct built_kernel *best = NULL;
    for (; table->name; table++)
        if (strstr(table->name, part) && runs_on(table->target, device_target) &&
            (!best || strcmp(table->target, best->target) > 0))
            best = table;
    return best;
}

const char *built_method(const struct built_kernel *kernel)
{
    if (!kernel || !kernel->hardware_atomics == !kernel->compare_and_swaps)
        return NULL;
    return kernel->hardware_atomics ? "hardware" : "cas";
}
