#include "tools/doctor/openmp.h"

#include "gpus/processors.h"

#include <stdlib.h>

/* LLVM 19 began to keep `requires` in a table, and to match the images to each GPU by itself. */
enum { FIRST_WITH_TABLE = 19, FIRST_TO_CHOOSE_GPUS = 19, FIRST_WITH_VERSION_6 = 20 };

enum { MISREADS_GENERICS = 19, FIRST_TO_LIST_GENERICS = 604 };

/* LLVM's own releases have names like libomptarget.so.19.1, and AMD's like
 * libomptarget.so.19.0git. */
void umx_openmp_read_name(struct umx_openmp *openmp, const char *name)
{
    if (openmp->llvm || !umx_starts_with(name, UMX_OPENMP_RUNTIME "."))
        return;
    openmp->llvm = (unsigned)strtoul(name + strlen(UMX_OPENMP_RUNTIME "."), NULL, 10);
    openmp->is_upstream = openmp->llvm && !strstr(name, "git");
}

bool umx_openmp_is_alone(const struct umx_case *matter)
{
    for (size_t i = 0; i < matter->holding_count; i++)
        if (matter->holdings[i].container != UMX_CONTAINER_OFFLOAD)
            return false;
    return matter->holding_count > 0;
}

static bool has_xnack_everywhere(const struct umx_devices *devices)
{
    for (size_t i = 0; i < devices->count; i++)
        if (devices->kinds[i].target.xnack != '+')
            return false;
    return devices->count > 0;
}

/* ROCr lists a GPU's generic target after its own, and LLVM 19 goes by the last that is listed. */
static void warn_of_generic_target(struct umx_case *matter)
{
    if (umx_release_assumed(&matter->release) < FIRST_TO_LIST_GENERICS)
        return;
    for (size_t i = 0; i < matter->devices.count; i++) {
        const struct umx_processor *gpu =
            umx_processor_named(matter->devices.kinds[i].target.processor);
        if (!gpu || !gpu->generic)
            continue;
        umx_case_note(matter,
                      "From ROCm 6.4 on, the OpenMP runtime of LLVM 19 mistakes %s for %s, finds "
                      "no code for it, and runs on the CPU. Use ROCm's own compiler, or ROCm 6.3. "
                      "OMP_TARGET_OFFLOAD=mandatory shows whether this happens.",
                      matter->devices.kinds[i].target.processor, gpu->generic);
        return;
    }
}

void umx_openmp_prepare(const struct umx_openmp *openmp, struct umx_case *matter)
{
    bool any = false, unified = false;
    for (size_t i = 0; i < matter->holding_count; i++) {
        struct umx_holding *holding = &matter->holdings[i];
        if (holding->container != UMX_CONTAINER_OFFLOAD)
            continue;
        any = true;
        unified |= holding->needs_xnack;
        if (openmp->is_upstream && openmp->llvm < FIRST_WITH_VERSION_6)
            holding->newest_version = 5;
    }
    if (any && openmp->is_upstream && openmp->llvm == MISREADS_GENERICS)
        warn_of_generic_target(matter);
    bool hidden = openmp->unlisted || (openmp->llvm && openmp->llvm < FIRST_WITH_TABLE);
    if (any && hidden && !unified && !has_xnack_everywhere(&matter->devices))
        umx_case_note(matter,
                      "Not checked: whether the OpenMP code has `requires unified_shared_memory`. "
                      "umx can read that only in files from LLVM 19 or later that keep their "
                      "section table. If the code has that directive, it needs HSA_XNACK=1.");
}

bool umx_openmp_passes_over(const struct umx_openmp *openmp, const struct umx_case *matter,
                            size_t device)
{
    const struct umx_devices *devices = &matter->devices;
    bool another_fits = false;
    if (openmp->llvm < FIRST_TO_CHOOSE_GPUS || strcmp(devices->source, "machine") != 0)
        return false;
    for (size_t i = 0; i < matter->holding_count; i++) {
        struct umx_ruling ruling = umx_judge(&matter->holdings[i], &devices->kinds[device].target,
                                             umx_release_assumed(&matter->release));
        if (matter->holdings[i].container != UMX_CONTAINER_OFFLOAD ||
            ruling.cause != UMX_CAUSE_PROCESSOR)
            return false;
    }
    for (size_t i = 0; i < devices->count; i++)
        another_fits |= umx_case_fits(matter, &devices->kinds[i].target);
    return another_fits;
}
