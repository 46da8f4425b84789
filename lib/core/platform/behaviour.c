#include "core/platform/behaviour.h"

#include "base/util.h"

#include <fnmatch.h>
#include <strings.h>

#define CRUSHER "OLCF Crusher Quick-Start Guide"
#define ROCM "ROCm documentation and the Linux amdkfd source"
#define CUDA "CUDA C++ Programming Guide"

enum link { ANY_LINK, COHERENT_LINK };

/* The first match wins. The atomics column is from ROCm's "Hardware atomics operation support", and
 * the caches are from its "GPU hardware specifications". An MI300X reports a memory clock of
 * 1300 MHz on 8192 bits, and its documented peak is 5.3 TB/s. */
static const struct {
    const char *processor;
    enum link link;
    struct umx_platform platform;
} platforms[] = {
    {"gfx908", ANY_LINK, {"mi100", UMX_MODEL_DISCRETE, UMX_ATOMICS_LOST, ROCM, 2, 0}},
    {"gfx90a", COHERENT_LINK, {"mi250x", UMX_MODEL_DISCRETE, UMX_ATOMICS_LOST, CRUSHER, 2, 0}},
    {"gfx90a", ANY_LINK, {"mi210", UMX_MODEL_DISCRETE, UMX_ATOMICS_LOST, ROCM, 2, 0}},
    {"gfx94[02]", COHERENT_LINK, {"mi300a", UMX_MODEL_SHARED, UMX_ATOMICS_SAFE, ROCM, 4, 256}},
    {"gfx94[12]", ANY_LINK, {"mi300x", UMX_MODEL_DISCRETE, UMX_ATOMICS_SAFE, ROCM, 4, 256}},
    {"gfx950", ANY_LINK, {"mi350", UMX_MODEL_DISCRETE, UMX_ATOMICS_SAFE, ROCM, 4, 256}},
    {"gfx90[29c]", ANY_LINK, {"vega-apu", UMX_MODEL_SHARED, UMX_ATOMICS_UNKNOWN, ROCM, 0, 0}},
    {"gfx103[356]", ANY_LINK, {"rdna-apu", UMX_MODEL_SHARED, UMX_ATOMICS_LOST, ROCM, 0, 0}},
    {"gfx1103", ANY_LINK, {"rdna-apu", UMX_MODEL_SHARED, UMX_ATOMICS_LOST, ROCM, 0, 0}},
    {"gfx115?", ANY_LINK, {"rdna-apu", UMX_MODEL_SHARED, UMX_ATOMICS_LOST, ROCM, 0, 0}},
    {"gfx103?", ANY_LINK, {"rdna2", UMX_MODEL_DISCRETE, UMX_ATOMICS_LOST, ROCM, 0, 128}},
    {"gfx110?", ANY_LINK, {"rdna3", UMX_MODEL_DISCRETE, UMX_ATOMICS_LOST, ROCM, 0, 96}},
    {"gfx120?", ANY_LINK, {"rdna4", UMX_MODEL_DISCRETE, UMX_ATOMICS_SAFE, ROCM, 0, 64}},
    {"sm_*", ANY_LINK, {"nvidia", UMX_MODEL_CUDA, UMX_ATOMICS_SAFE, CUDA, 2, 0}},
};

const struct umx_platform *umx_platform_find(const char *processor, bool coherent_link)
{
    static const struct umx_platform unknown = {.name = "unknown", .source = ""};
    for (size_t i = 0; i < UMX_COUNT(platforms); i++)
        if (fnmatch(platforms[i].processor, processor, 0) == 0 &&
            (coherent_link || platforms[i].link == ANY_LINK))
            return &platforms[i].platform;
    return &unknown;
}

const struct umx_platform *umx_platform_named(const char *name)
{
    for (size_t i = 0; i < UMX_COUNT(platforms); i++)
        if (strcasecmp(platforms[i].platform.name, name) == 0)
            return &platforms[i].platform;
    return NULL;
}

size_t umx_largest_cache(const umx_device *device)
{
    const struct umx_platform *platform = umx_platform_named(device->platform);
    size_t outer = platform ? platform->outer_cache_mib * UMX_MIB : 0;
    return outer > device->cache_bytes ? outer : device->cache_bytes;
}

static const struct umx_behaviour UNKNOWN = {0};
static const struct umx_behaviour FAULTS = {UMX_PLACE_HOST, UMX_ACCESS_FAULT, UMX_ACCESS_LOCAL};
static const struct umx_behaviour STAYS = {UMX_PLACE_HOST, UMX_ACCESS_ZERO_COPY, UMX_ACCESS_LOCAL};
static const struct umx_behaviour MOVES = {UMX_PLACE_HOST, UMX_ACCESS_MIGRATE, UMX_ACCESS_MIGRATE};
static const struct umx_behaviour SHARED = {UMX_PLACE_HOST, UMX_ACCESS_LOCAL, UMX_ACCESS_LOCAL};

static struct umx_behaviour device_memory(enum umx_memory_model model, const umx_device *device)
{
    umx_access reach = model == UMX_MODEL_SHARED ? UMX_ACCESS_LOCAL : UMX_ACCESS_ZERO_COPY;
    return (struct umx_behaviour){UMX_PLACE_DEVICE, UMX_ACCESS_LOCAL,
                                  device->cpu_access ? reach : UMX_ACCESS_FAULT};
}

struct umx_behaviour umx_behaviour_of(const struct umx_platform *platform, const umx_device *device,
                                      umx_kind kind, struct umx_circumstances block)
{
    enum umx_family family = umx_kinds[kind].family;
    if (family == UMX_FAMILY_DEVICE)
        return device_memory(platform->model, device);
    if (family == UMX_FAMILY_SYSTEM && !device->pageable_access && !(block.mapped && device->svm))
        return FAULTS;

    bool may_move = umx_kind_can_move(kind) && device->svm && !block.stays_on_host;
    switch (platform->model) {
    case UMX_MODEL_SHARED:
        return SHARED;
    case UMX_MODEL_DISCRETE: /* On AMD, pageable access means that XNACK is on. */
        return may_move && device->pageable_access ? MOVES : STAYS;
    case UMX_MODEL_CUDA: /* Whether malloc memory moves differs between HMM and ATS systems. */
        return family == UMX_FAMILY_SYSTEM ? UNKNOWN : may_move ? MOVES : STAYS;
    default:
        return UNKNOWN;
    }
}

umx_atomics umx_fp_atomics_rule(const struct umx_platform *platform, umx_grain grain,
                                const char **why)
{
    if (platform->model == UMX_MODEL_CUDA) {
        *why = "NVIDIA GPUs have no grain, and their FP atomics work on any memory they reach";
        return UMX_ATOMICS_SAFE;
    }
    if (grain == UMX_GRAIN_COARSE) {
        *why = "the page is coarse-grained, where hardware FP atomics work";
        return UMX_ATOMICS_SAFE;
    }
    if (platform->fine_fp_atomics == UMX_ATOMICS_SAFE) {
        *why = "this GPU performs hardware FP atomics on memory of either grain";
        return UMX_ATOMICS_SAFE;
    }
    if (grain == UMX_GRAIN_FINE && platform->fine_fp_atomics == UMX_ATOMICS_LOST) {
        *why = "the page is fine-grained, where this GPU drops hardware FP atomics; use a "
               "coarse-grained kind or a CAS loop";
        return UMX_ATOMICS_LOST;
    }
    *why = grain == UMX_GRAIN_FINE ? "no rule is known for this GPU on fine-grained memory"
                                   : "the runtime does not report the page's grain";
    return UMX_ATOMICS_UNKNOWN;
}
