#include "tools/advise/port.h"

#include "base/util.h"
#include "core/choose/rank.h"
#include "tools/advise/answer.h"
#include "tools/advise/from_cuda.h"

#include <string.h>

enum { MOST_NAMED = 5 };

struct port {
    const struct umx_platform *from;
    const struct umx_node *to;
    const struct umx_call_site *const *sites;
    size_t count;
    const json_t *trace;
};

static bool leaves_one_memory(const struct port *port)
{
    return port->from->model == UMX_MODEL_SHARED && !umx_node_is_apu(port->to);
}

static bool has_idle_prefetch(const struct port *port, const struct umx_call_site *site)
{
    return site->decision.now->prefetches && umx_node_is_apu(port->to);
}

static bool has_idle_grain(const struct port *port, const struct umx_call_site *site)
{
    return umx_strategy_plain(port->to, site->decision.now)->kind != site->decision.now->kind;
}

static bool may_be_used_in_place(const struct port *port, const struct umx_call_site *site)
{
    return leaves_one_memory(port) && site->decision.now->host_kind == UMX_KIND_DEVICE &&
           site->decision.verdict > UMX_RULING_CHANGE;
}

static bool may_be_prefetched(const struct port *port, const struct umx_call_site *site)
{
    bool prefetches = false;
    size_t i;
    const json_t *call;
    if (!leaves_one_memory(port) || umx_kinds[site->seen.kind].family != UMX_FAMILY_MANAGED)
        return false;
    json_array_foreach (json_object_get(port->trace, "calls"), i, call)
        prefetches |= strstr(umx_json_get_text(call, "call"), "hipMemPrefetchAsync") != NULL;
    return prefetches;
}

static bool may_lose_adds(const struct port *port, const struct umx_call_site *site)
{
    return port->from->fine_fp_atomics == UMX_ATOMICS_SAFE &&
           port->to->platform->fine_fp_atomics == UMX_ATOMICS_LOST &&
           (site->seen.work.atomics & UMX_UPDATES_FP) &&
           umx_kinds[site->seen.kind].grain == UMX_GRAIN_FINE;
}

static const struct step {
    bool (*applies)(const struct port *port, const struct umx_call_site *site);
    const char *text;
} steps[] = {
    {may_lose_adds, "Hardware FP atomics on fine-grained memory are silently lost there. Build "
                    "without -munsafe-fp-atomics, or change the allocation"},
    {may_be_used_in_place,
     "The CPU's accesses to hipMalloc memory are slow or fatal there, and a trace does not show "
     "them. If the CPU fills or reads these blocks in place, use copy-pinned"},
    {may_be_prefetched,
     "Prefetches move pages there. This trace does not show which blocks are prefetched, so a "
     "block is priced with prefetches only if one of them has its size. This concerns"},
    {has_idle_prefetch, "Nothing migrates there, so the prefetches buy nothing and can go"},
    {has_idle_grain, "No atomics are lost there, so coarse grain buys nothing. Keep it if the code "
                     "still has to run on older GPUs"},
};

static struct umx_text sites_for(const struct port *port, const struct step *step)
{
    struct umx_text names = {""};
    size_t found = 0;
    for (size_t i = 0; i < port->count; i++) {
        const struct umx_call_site *site = port->sites[i];
        if (site->decision.now && step->applies(port, site) && found++ < MOST_NAMED)
            umx_text_list(&names, ", ", umx_text("%.200s", umx_site_label(site)).text);
    }
    if (found > MOST_NAMED)
        umx_text_add(&names, " and %zu more", found - MOST_NAMED);
    return names;
}

/* The advice "keep it" depends on how the CPU uses a block, and the trace did not show that. */
static void qualify_headline(json_t *summary, const struct port *port)
{
    if (!sites_for(port, &(struct step){.applies = may_be_used_in_place}).text[0])
        return;
    struct umx_text text =
        umx_text("%s But the trace cannot tell whether the CPU works in some hipMalloc blocks, "
                 "which would need a change: see the steps of the port.",
                 umx_json_get_text(summary, "text"));
    umx_json_set_text(summary, "text", text.text);
}

bool umx_is_port(const struct umx_node *node, const json_t *trace)
{
    return umx_trace_platform(trace) && umx_trace_platform(trace) != node->platform;
}

void umx_port_add(json_t *summary, const struct umx_call_site *const *sites, size_t count,
                  const struct umx_node *node, const json_t *trace)
{
    bool is_of_cuda =
        umx_trace_platform(trace) && umx_trace_platform(trace)->model == UMX_MODEL_CUDA;
    if (is_of_cuda) /* `umx try` replaces only HIP's allocations. */
        json_array_clear(json_object_get(summary, "commands"));
    if (!umx_is_port(node, trace))
        return;
    if (is_of_cuda) {
        umx_port_from_cuda(summary, sites, count, node, trace);
        return;
    }
    struct port port = {umx_trace_platform(trace), node, sites, count, trace};
    const char *processor = port.from->specs.processor;
    json_t *json = json_object();
    umx_json_set_text(json, "from", port.from->name);
    umx_json_set_text(json, "to", node->platform->name);
    if (node->has_xnack && processor && strcmp(processor, node->processor) != 0)
        umx_adviser_say(
            json, "steps",
            umx_text("Build with --offload-arch=%s%s.", node->processor,
                     strcmp(node->processor, "gfx942") == 0 ? ", which needs ROCm 6 or later" : "")
                .text);
    for (const struct step *step = steps; step < steps + UMX_COUNT(steps); step++) {
        struct umx_text names = sites_for(&port, step);
        if (names.text[0])
            umx_adviser_say(json, "steps", umx_text("%s: %s.", step->text, names.text).text);
    }
    qualify_headline(summary, &port);
    if (json_object_get(json, "steps"))
        json_object_set(summary, "port", json);
    json_decref(json);
}
