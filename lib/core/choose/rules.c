#include "core/choose/rules.h"

#include "base/util.h"

/* Each rule gives its reason or NULL. It sets the basis if that is not the documentation. */
typedef const char *rule(const struct umx_route *route, umx_basis *basis);

static const struct umx_node_kind *gpu_side(const struct umx_route *route)
{
    return &route->node->kinds[route->strategy->kind];
}

static const struct umx_node_kind *cpu_side(const struct umx_route *route)
{
    return &route->node->kinds[route->strategy->host_kind];
}

static const char *unavailable(const struct umx_route *route, umx_basis *basis)
{
    const struct umx_node_kind *kind =
        gpu_side(route)->unavailable ? gpu_side(route) : cpu_side(route);
    *basis = kind->basis;
    return kind->unavailable;
}

static const char *changes_allocator(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    enum umx_family family = umx_kinds[route->strategy->host_kind].family;
    if (route->work->keep_allocator && family != UMX_FAMILY_SYSTEM &&
        family != UMX_FAMILY_REGISTERED)
        return "It needs an allocator other than malloc.";
    return NULL;
}

static const char *gpu_faults(const struct umx_route *route, umx_basis *basis)
{
    *basis = gpu_side(route)->basis;
    if (!route->work->gpu || gpu_side(route)->behaviour.gpu != UMX_ACCESS_FAULT)
        return NULL;
    if (route->node->xnack || umx_kinds[route->strategy->kind].family != UMX_FAMILY_SYSTEM)
        return "A GPU access to it is a fatal fault.";
    if (route->node->platform->model == UMX_MODEL_CUDA)
        return "A GPU access to malloc memory is a fatal fault, unless the system has HMM or ATS.";
    return route->node->has_xnack
               ? "With XNACK off, a GPU access to malloc memory is a fatal fault."
               : "This GPU has no XNACK, so its access to malloc memory is a fatal fault.";
}

static const char *cpu_faults(const struct umx_route *route, umx_basis *basis)
{
    *basis = cpu_side(route)->basis;
    if (!route->work->cpu || cpu_side(route)->behaviour.cpu != UMX_ACCESS_FAULT)
        return NULL;
    return route->node->platform->model == UMX_MODEL_CUDA
               ? "A CPU access to device memory is a fatal fault."
               : "A CPU access to device memory is a fatal fault, unless the GPU has a large BAR.";
}

static const char *too_large(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    const struct umx_node *node = route->node;
    const struct umx_strategy *strategy = route->strategy;
    enum umx_family family = umx_kinds[strategy->kind].family;
    double bytes = (double)route->work->bytes;
    if (umx_overfills(bytes, node->device_bytes)) {
        if (family == UMX_FAMILY_DEVICE || strategy->prefetches || umx_node_is_apu(node))
            return "It does not fit in the GPU's memory.";
        if (family == UMX_FAMILY_MANAGED && node->hip_5)
            return "It does not fit: HIP 5 refuses a managed block larger than the GPU.";
    }
    if (umx_node_is_apu(node) && umx_strategy_copies(strategy) &&
        umx_overfills(2 * bytes, node->device_bytes))
        return "It does not fit twice in the memory that the CPU and the GPU share.";
    if (strategy->host_kind != UMX_KIND_DEVICE && umx_overfills(bytes, node->host_bytes))
        return "It does not fit in the host's memory.";
    return NULL;
}

static const char *stale(const struct umx_route *route, umx_basis *basis)
{
    const umx_workload *work = route->work;
    if (!work->shared || !((work->cpu | work->gpu) & UMX_USE_WRITE))
        return NULL;
    if (umx_strategy_copies(route->strategy))
        return "Each side has its own copy, so during a kernel one reads stale data.";
    *basis = gpu_side(route)->basis;
    if (gpu_side(route)->grain == UMX_GRAIN_COARSE)
        return "Coarse-grained memory is coherent only between kernels, so during a kernel the CPU "
               "or the GPU can read stale data.";
    *basis = route->node->survey_basis;
    return gpu_side(route)->incoherent ? "In the survey one side read stale data during a kernel."
                                       : NULL;
}

static const char *seen_to_lose(const struct umx_route *route, umx_basis *basis)
{
    unsigned atomics = route->work->atomics;
    if (atomics & (UMX_UPDATE_INT | (UMX_UPDATES_FP & ~route->node->hardware_adds)))
        atomics |= UMX_UPDATE_INT_ADD;
    *basis = route->node->survey_basis;
    return atomics & gpu_side(route)->lost_updates
               ? "In the survey such atomics were silently lost on this kind of memory."
               : NULL;
}

/* An FP add that has no instruction is a CAS loop, which is safe. */
static const char *loses_fp(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    const char *why;
    unsigned adds = route->work->atomics & route->node->hardware_adds;
    if (!(adds & ~gpu_side(route)->kept_updates) ||
        umx_fp_atomics_rule(route->node->platform, gpu_side(route)->grain, &why) ==
            UMX_ATOMICS_SAFE)
        return NULL;
    return "It is fine-grained, where hardware FP atomics are silently lost on this GPU.";
}

static const char *loses_cpu_updates(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    const umx_workload *work = route->work;
    if (!route->node->private_fp_adds || !(work->atomics & UMX_UPDATES_FP) || !work->shared ||
        !(work->cpu & UMX_USE_WRITE) || !route->may_be_on_host)
        return NULL;
    return "On host memory the CPU sees this GPU's FP atomics as a plain load and a store, so "
           "updates that the CPU makes during a kernel can be lost.";
}

static const char *loses_integers(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    if (!(route->work->atomics & UMX_UPDATE_INT) || !route->node->limited_atomics ||
        gpu_side(route)->grain == UMX_GRAIN_COARSE || !route->may_be_on_host)
        return NULL;
    return route->on_host ? "It is fine-grained host memory, where over PCIe all integer atomics "
                            "but add, exchange and CAS are silently lost."
                          : "Its pages can stay on the host, where over PCIe all integer atomics "
                            "but add, exchange and CAS are silently lost.";
}

static const char *suits_one_gpu(const struct umx_route *route, umx_basis *basis)
{
    (void)basis;
    const struct umx_node *node = route->node;
    if (!node->has_peers)
        return NULL;
    if (route->strategy->kind == UMX_KIND_DEVICE)
        return "It is in one GPU's memory, where the others fault unless peer access is enabled.";
    if (route->migrates || (route->strategy->prefetches && !umx_node_is_apu(node)))
        return "Its pages would bounce between the GPUs that use it.";
    if (gpu_side(route)->grain == UMX_GRAIN_COARSE && route->work->atomics && !node->ignores_grain)
        return "It is coarse-grained, where the atomics of several GPUs can undo each other.";
    return NULL;
}

static struct umx_rejection first_broken(const struct umx_route *route)
{
    static const struct {
        const char *cause;
        rule *reject;
    } rules[] = {
        {"unavailable", unavailable},
        {"allocator", changes_allocator},
        {"fault", gpu_faults},
        {"fault", cpu_faults},
        {"does-not-fit", too_large},
        {"stale-data", stale},
        {"lost-atomics", seen_to_lose},
        {"lost-atomics", loses_fp},
        {"lost-atomics", loses_cpu_updates},
        {"lost-atomics", loses_integers},
        {"several-gpus", suits_one_gpu},
    };
    for (size_t i = 0; i < UMX_COUNT(rules); i++) {
        umx_basis basis = UMX_BASIS_DOCUMENTED;
        const char *reason = rules[i].reject(route, &basis);
        if (reason)
            return (struct umx_rejection){rules[i].cause, reason, basis};
    }
    return (struct umx_rejection){0};
}

struct umx_rejection umx_rules_apply(const struct umx_route *route)
{
    struct umx_rejection rejection = first_broken(route);
    if (rejection.cause || !route->work->possible_atomics)
        return rejection;
    umx_workload worst = *route->work;
    worst.atomics |= worst.possible_atomics;
    struct umx_route risky = *route;
    risky.work = &worst;
    rejection = first_broken(&risky);
    if (rejection.cause)
        rejection.reason = "It would silently lose atomics that the kernels might make.";
    return rejection;
}
