#include "tools/advise/recipe.h"

#include "base/text.h"
#include "base/util.h"

#include <math.h>
#include <string.h>

enum stage { ALLOCATE, ADVISE, BEFORE_FIRST, BEFORE_EACH, AFTER_EACH, AFTER_LAST, FREE, STAGES };

const struct umx_stage umx_stages[STAGES + 1] = {
    [ALLOCATE] = {"allocate", "The CPU uses host, and kernels use device."},
    [ADVISE] = {"advise", "Advise."},
    [BEFORE_FIRST] = {"before_first_step", "Once, when the buffer has its first contents."},
    [BEFORE_EACH] = {"before_kernels", "In each step, after the CPU's pass."},
    [AFTER_EACH] = {"after_kernels", "In each step, after the kernels."},
    [AFTER_LAST] = {"after_last_step", "After the last step."},
    [FREE] = {"free", "Free."},
};

#define MALLOC "host = malloc(bytes);"
#define MANAGED "hipMallocManaged(&host, bytes, hipMemAttachGlobal);"

/* How the block that the CPU uses is made and released. */
static const struct {
    const char *allocate[2], *release[2];
} blocks[UMX_KIND_COUNT] = {
    [UMX_KIND_SYSTEM] = {{MALLOC}, {"free(host);"}},
    [UMX_KIND_SYSTEM_COARSE] = {{MALLOC}, {"free(host);"}},
    [UMX_KIND_REGISTERED] = {{MALLOC, "hipHostRegister(host, bytes, hipHostRegisterDefault);"},
                             {"hipHostUnregister(host);", "free(host);"}},
    [UMX_KIND_PINNED] = {{"hipHostMalloc(&host, bytes, hipHostMallocDefault);"},
                         {"hipHostFree(host);"}},
    [UMX_KIND_PINNED_COARSE] = {{"hipHostMalloc(&host, bytes, hipHostMallocNonCoherent);"},
                                {"hipHostFree(host);"}},
    [UMX_KIND_DEVICE] = {{"hipMalloc(&host, bytes);"}, {"hipFree(host);"}},
    [UMX_KIND_MANAGED] = {{MANAGED}, {"hipFree(host);"}},
    [UMX_KIND_MANAGED_COARSE] = {{MANAGED}, {"hipFree(host);"}},
};

static void append(json_t *array, const char *text)
{
    if (text)
        json_array_append_new(array, json_string(text));
}

static void call(json_t *calls, enum stage stage, const char *statement)
{
    append(json_object_get(calls, umx_stages[stage].key), statement);
}

static void add_blocks(json_t *calls, const struct umx_strategy *strategy)
{
    bool copies = umx_strategy_copies(strategy), advised = umx_kinds[strategy->kind].advised;
    call(calls, ALLOCATE, "void *host, *device;");
    if (advised || strategy->prefetches) {
        call(calls, ALLOCATE, "int gpu;");
        call(calls, ALLOCATE, "hipGetDevice(&gpu);");
    }
    call(calls, FREE, copies ? "hipFree(device);" : NULL);
    for (size_t i = 0; i < 2; i++) {
        call(calls, ALLOCATE, blocks[strategy->host_kind].allocate[i]);
        call(calls, FREE, blocks[strategy->host_kind].release[i]);
    }
    call(calls, ALLOCATE,
         copies                                  ? "hipMalloc(&device, bytes);"
         : strategy->kind == UMX_KIND_REGISTERED ? "hipHostGetDevicePointer(&device, host, 0);"
                                                 : "device = host;");
    if (advised)
        call(calls, ADVISE, "hipMemAdvise(host, bytes, hipMemAdviseSetCoarseGrain, gpu);");
}

static void add_moves(json_t *calls, const struct umx_route *route)
{
    bool copies = umx_strategy_copies(route->strategy);
    if (route->to_device)
        call(calls, route->to_device == UMX_ONCE ? BEFORE_FIRST : BEFORE_EACH,
             copies ? "hipMemcpy(device, host, bytes, hipMemcpyHostToDevice);"
                    : "hipMemPrefetchAsync(host, bytes, gpu, 0);");
    /* HIP 5.2 and 6.3 start a prefetch without waiting for the kernel before it on its stream. */
    if (route->to_host && !copies)
        call(calls, AFTER_EACH, "hipDeviceSynchronize();");
    if (route->to_host)
        call(calls, route->to_host == UMX_ONCE ? AFTER_LAST : AFTER_EACH,
             copies ? "hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost);"
                    : "hipMemPrefetchAsync(host, bytes, hipCpuDeviceId, 0);");
    if (route->work->gpu && !(copies && route->to_host == UMX_EACH_STEP))
        call(calls, route->work->cpu ? AFTER_EACH : AFTER_LAST, "hipDeviceSynchronize();");
}

static json_t *calls_of(const struct umx_route *route)
{
    json_t *calls = json_object();
    for (enum stage stage = 0; stage < STAGES; stage++)
        json_object_set_new(calls, umx_stages[stage].key, json_array());
    add_blocks(calls, route->strategy);
    add_moves(calls, route);
    return calls;
}

/* A program that relies on XNACK is built not to load without it. Any other runs in both modes. */
static json_t *flags_of(const struct umx_route *route)
{
    const struct umx_node *node = route->node;
    bool cuda = node->platform->model == UMX_MODEL_CUDA;
    json_t *flags = json_array();
    append(flags, umx_text(cuda ? "-arch=%s%s" : "--offload-arch=%s%s", node->processor,
                           route->on_demand ? ":xnack+" : "")
                      .text);
    if (!cuda && (route->work->atomics & node->hardware_adds))
        append(flags, "-munsafe-fp-atomics");
    return flags;
}

static json_t *environment_of(const struct umx_node *node)
{
    json_t *settings = json_array();
    if (node->has_xnack)
        append(settings, node->xnack ? "HSA_XNACK=1" : "HSA_XNACK=0");
    return settings;
}

/* The probes take blocks from 4 MiB, and the triad needs room for three. */
static struct umx_text confirm_of(const struct umx_route *route)
{
    const struct umx_strategy *strategy = route->strategy;
    const umx_workload *work = route->work;
    double mib = fmin(fmax(round((double)work->bytes / UMX_MIB), 4), 1024);
    return umx_text("umx survey --probes placement,zero-copy%s%s%s --kinds %s%s --size %.0fMiB%s",
                    umx_kind_can_move(strategy->kind) ? ",migration" : "",
                    work->atomics ? ",atomics" : "", work->shared ? ",coherence" : "",
                    umx_kind_name(strategy->host_kind),
                    umx_strategy_copies(strategy) ? ",device" : "", mib,
                    !route->node->has_xnack ? ""
                    : route->node->xnack    ? " --xnack on"
                                            : " --xnack off");
}

/* The cost of allocating the block, where one is published; else "". */
static struct umx_text set_up_of(const struct umx_route *route)
{
    enum umx_family family = umx_kinds[route->strategy->kind].family;
    const struct umx_curve *curve =
        &route->node
             ->rates[family == UMX_FAMILY_DEVICE ? UMX_RATE_SET_UP_DEVICE : UMX_RATE_SET_UP_PINNED];
    double seconds = umx_curve_seconds(curve, (double)route->work->bytes);
    if (!(seconds >= 1e-3) || family == UMX_FAMILY_SYSTEM || route->on_demand)
        return umx_text("%s", "");
    return umx_text("Allocating it takes about %.0f ms more, once [modelled from %s].",
                    1e3 * seconds, curve->source);
}

static json_t *caveats_of(const struct umx_route *route)
{
    const struct umx_node *node = route->node;
    const umx_workload *work = route->work;
    umx_kind kind = route->strategy->kind;
    enum umx_family family = umx_kinds[kind].family;
    const struct umx_platform *platform = node->platform;
    unsigned fp = work->atomics & UMX_UPDATES_FP;
    struct umx_text set_up = set_up_of(route);
    const struct {
        bool applies;
        const char *text;
    } caveats[] = {
        {set_up.text[0] != 0, set_up.text},
        {umx_strategy_copies(route->strategy) && (work->gpu & UMX_USE_WRITE) && !route->to_host,
         "What kernels write stays on the device, since the CPU does not read it."},
        {umx_strategy_copies(route->strategy) &&
             node->kinds[route->strategy->host_kind].behaviour.gpu == UMX_ACCESS_MIGRATE,
         "With XNACK on, a copy can fault malloc memory in, which is many times slower: ROCm 5.2 "
         "does so at any size. Pinned or registered memory has no such risk."},
        {route->in.parts + route->out.parts > 0,
         "Between the steps, copy only the part that the CPU uses. The predicted time assumes that "
         "you do."},
        {umx_strategy_copies(route->strategy) && platform->caveats.copies,
         platform->caveats.copies},
        {route->strategy->host_kind == UMX_KIND_DEVICE && !work->cpu && (work->gpu & UMX_USE_READ),
         "A kernel has to initialise the buffer. If the CPU initialises it, use copy-pinned."},
        {!node->host_bytes && umx_overfills((double)work->bytes, node->device_bytes),
         "The host has to hold all of it, and the size of its memory is not known."},
        {umx_node_is_apu(node) && family == UMX_FAMILY_DEVICE &&
             umx_overfills((double)work->bytes, (size_t)umx_node_usual_room(node)),
         "By default hipMalloc can have only three quarters of this GPU's memory. An administrator "
         "can raise that limit. The other allocators do not have it."},
        {kind == UMX_KIND_SYSTEM_COARSE, "hipMemAdvise applies to whole pages and stays in force "
                                         "after free(), so it can affect other blocks."},
        {family == UMX_FAMILY_SYSTEM && route->migrates && route->may_be_on_host,
         "A block this small can come from the brk heap, where pages never migrate. Call "
         "mallopt(M_MMAP_THRESHOLD, 131072) first thing."},
        {family == UMX_FAMILY_MANAGED && umx_overfills((double)work->bytes, node->device_bytes),
         "HIP 5 refuses a managed block larger than the GPU, so this needs HIP 6."},
        {route->strategy->prefetches && !node->xnack && node->limited_atomics,
         "With XNACK off, a prefetch leaves the pages on the host if the process sees several GPUs "
         "that only PCIe joins."},
        {route->strategy->prefetches && !node->xnack && node->limited_atomics &&
             kind == UMX_KIND_MANAGED && (work->atomics & UMX_UPDATE_INT),
         "On pages that a prefetch leaves on the host, most integer atomics are silently lost. "
         "managed-prefetch-coarse has no such risk."},
        {route->migrates && route->returns && !node->survey_basis && platform->caveats.returns,
         platform->caveats.returns},
        {kind == UMX_KIND_DEVICE && !umx_strategy_copies(route->strategy) && work->cpu,
         "The CPU uses hipMalloc memory directly, which is slow on a GPU with its own memory, "
         "and crashes on many."},
        {(fp & ~node->hardware_adds) != 0,
         "This GPU has no hardware FP64 add, so those atomics are CAS loops: safe, but slow."},
        {work->atomics != fp && node->kinds[kind].grain == UMX_GRAIN_FINE &&
             platform->fine_fp_atomics == UMX_ATOMICS_LOST,
         "If any of these atomics are floating-point CAS loops, they have to stay so: build "
         "without -munsafe-fp-atomics, and with clang 22 add -fatomic-fine-grained-memory."},
        {work->shared && route->on_host && node->limited_atomics && work->atomics,
         "The link has to support PCIe atomics, or even CAS does nothing on host memory."},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < UMX_COUNT(caveats); i++)
        append(list, caveats[i].applies ? caveats[i].text : NULL);
    return list;
}

json_t *umx_recipe(const struct umx_route *route)
{
    return json_pack("{so so so ss so}", "calls", calls_of(route), "compiler_flags",
                     flags_of(route), "environment", environment_of(route->node), "confirm",
                     confirm_of(route).text, "caveats", caveats_of(route));
}
