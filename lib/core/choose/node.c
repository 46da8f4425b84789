#include "core/choose/node.h"

#include "base/error.h"
#include "base/util.h"
#include "core/platform/kinds.h"

#include <strings.h>

/* An MI250X is one of its two dies, in a node like Frontier's or LUMI's; RDNA3 is a 7900 XTX. The
 * adds are from ROCm's "Hardware atomics operation support". */
static const struct target {
    const char *name, *id;
    size_t device_gib, host_gib;
    bool coherent_link;
    unsigned hardware_adds;
} targets[] = {
    {"mi100", "gfx908:xnack-", 32, 0, false, UMX_UPDATE_F32},
    {"mi210", "gfx90a:xnack-", 64, 0, false, UMX_UPDATES_FP},
    {"mi250x", "gfx90a:xnack-", 64, 512, true, UMX_UPDATES_FP},
    {"mi300a", "gfx942:xnack-", 128, 0, true, UMX_UPDATES_FP},
    {"mi300x", "gfx942:xnack-", 192, 0, false, UMX_UPDATES_FP},
    {"rdna3", "gfx1100", 24, 0, false, UMX_UPDATE_F32},
};

static const struct target *find_target(const char *name)
{
    for (size_t i = 0; i < UMX_COUNT(targets); i++)
        if (strcasecmp(targets[i].name, name) == 0)
            return &targets[i];
    return NULL;
}

static struct umx_node_kind documented_kind(const struct umx_node *node, const umx_device *device,
                                            umx_kind kind)
{
    struct umx_node_kind facts = {
        .behaviour = umx_behaviour_of(node->platform, device, kind, (struct umx_circumstances){0}),
        .grain = umx_kinds[kind].grain,
        .basis = UMX_BASIS_DOCUMENTED,
    };
    enum umx_family family = umx_kinds[kind].family;
    if (family == UMX_FAMILY_MANAGED && !device->svm)
        facts.grain = UMX_GRAIN_COARSE;
    if (node->platform->model == UMX_MODEL_CUDA && family != UMX_FAMILY_DEVICE &&
        facts.grain == UMX_GRAIN_COARSE)
        facts.unavailable = "NVIDIA GPUs have no coarse-grained memory.";
    return facts;
}

umx_status umx_node_documented(umx_device device, bool xnack, struct umx_node *node)
{
    static const struct target other = {.hardware_adds = UMX_UPDATES_FP};
    const struct umx_platform *platform = umx_platform_named(device.platform);
    if (!platform)
        return umx_fail(UMX_ERR_UNSUPPORTED, "no rules are known for the platform '%.60s'",
                        device.platform);
    const struct target *known = find_target(platform->name), *target = known ? known : &other;
    bool has_xnack = strstr(device.target, "xnack");
    *node = (struct umx_node){
        .platform = platform,
        .has_xnack = has_xnack,
        .xnack = xnack && has_xnack,
        .xnack_refused = xnack && !has_xnack,
        .svm = device.svm,
        .limited_atomics = platform->fine_fp_atomics != UMX_ATOMICS_SAFE && !target->coherent_link,
        .private_fp_adds =
            platform->fine_fp_atomics == UMX_ATOMICS_SAFE && platform->model == UMX_MODEL_DISCRETE,
        .hardware_adds = target->hardware_adds,
        .device_bytes = device.memory_bytes,
        .host_bytes = target->host_gib * UMX_GIB,
    };
    sscanf(device.target, "%31[a-z0-9_]", node->processor);
    if (has_xnack)
        device.pageable_access = xnack;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        node->kinds[kind] = documented_kind(node, &device, kind);
    umx_rates_published(node->rates, platform->name, node->xnack);
    return UMX_OK;
}

umx_status umx_target_choose(const char *name, struct umx_gpu_choice *choice)
{
    *choice = (struct umx_gpu_choice){0};
    if (!umx_gpu_name_parse(name, &choice->wanted))
        return umx_fail(UMX_ERR_INVALID, "no target is called '%.60s'; expected %s, or %s", name,
                        UMX_TARGET_NAMES, UMX_GPU_NAME_FORMS);
    for (size_t i = 0; i < UMX_COUNT(targets); i++)
        umx_gpu_choice_offer(choice, targets[i].name);
    const char *processor = choice->wanted.target.processor;
    const struct target *relative = find_target(umx_platform_find(processor, false)->name);
    if (!choice->chosen && relative)
        choice->chosen = relative->name;
    if (!choice->chosen)
        return umx_fail(UMX_ERR_INVALID,
                        "there are no figures for %s; expected %s, or a survey as the profile",
                        processor, UMX_TARGET_NAMES);
    return UMX_OK;
}

umx_xnack umx_target_mode(const char *name)
{
    struct umx_gpu_name gpu;
    if (!name || !umx_gpu_name_parse(name, &gpu) || !gpu.target.xnack)
        return UMX_XNACK_UNKNOWN;
    return gpu.target.xnack == '+' ? UMX_XNACK_ON : UMX_XNACK_OFF;
}

/* Over PCIe the CPU reaches device memory only with a large BAR, which a name does not tell. */
umx_status umx_node_named(const char *name, umx_xnack asked, struct umx_node *node)
{
    struct umx_gpu_choice choice;
    umx_status status = umx_target_choose(name, &choice);
    if (status)
        return status;
    umx_xnack named = umx_target_mode(name);
    if (asked && named && (asked == UMX_XNACK_ON) != (named == UMX_XNACK_ON))
        return umx_fail(UMX_ERR_INVALID, "the target '%.60s' and XNACK %s conflict", name,
                        umx_xnack_name(asked));
    bool xnack = asked == UMX_XNACK_ON || named == UMX_XNACK_ON;
    const struct target *target = find_target(choice.chosen);
    umx_device device = {.platform = target->name,
                         .memory_bytes = target->device_gib * UMX_GIB,
                         .svm = true,
                         .cpu_access = target->coherent_link};
    snprintf(device.target, sizeof device.target, "%s", target->id);
    return umx_node_documented(device, xnack, node);
}
