/* The rules are those of docs/guide/memory-model.md. What advice does is from kfd_svm.c in
 * Linux 6.1 and 6.12. */
#include "tools/advise/from_cuda.h"

#include "base/json.h"
#include "base/util.h"
#include "core/choose/rank.h"
#include "tools/advise/answer.h"
#include "tools/advise/cuda_traits.h"
#include "tools/trace/coverage.h"

#include <string.h>

enum { MOST_NAMED = 8 };

/** What holds for the target. */
enum {
    XNACK_ON = 1 << 0,
    XNACK_OFF = 1 << 1, /**< And it can be turned on. */
    NO_XNACK = 1 << 2,
    NO_FAULTS = 1 << 3, /**< Either of those two. */
    OWN_MEMORY = 1 << 4,
    ONE_MEMORY = 1 << 5,
    LOSES_F32 = 1 << 6,
    LOSES_F64 = 1 << 7,
    LOSES_INT = 1 << 8,
};

#define SYSTEM (1u << UMX_FAMILY_SYSTEM)
#define MANAGED (1u << UMX_FAMILY_MANAGED)
#define REGISTERED (1u << UMX_FAMILY_REGISTERED)
#define PINNED (1u << UMX_FAMILY_PINNED)
#define FINE (SYSTEM | MANAGED | REGISTERED | PINNED)

#define FAULTS                                                                                  \
    "Kernels are given memory from malloc, new, the stack or static data. This NVIDIA GPU can " \
    "use "                                                                                      \
    "that, through HMM or ATS. On the AMD GPU, a kernel that touches it gets a fatal fault "
#define STAYS                                                                                    \
    "Managed memory does not migrate when a kernel touches it. It stays on the host, and every " \
    "access crosses the link."
#define ADDS                                                                                    \
    "A kernel that is given this memory holds floating-point atomics. The memory will be "      \
    "fine-grained, so atomicAdd becomes a slow loop, and with -munsafe-fp-atomics its updates " \
    "are "                                                                                      \
    "silently lost."
#define COARSE                                                                                    \
    "Add into memory from hipMalloc. Or make it coarse-grained: with hipMemAdviseSetCoarseGrain " \
    "if it is managed or from malloc, and with hipHostMallocNonCoherent if it is pinned."

/** It applies to a site whose kernels use memory of one of the families, if the target has all of
 *  @c target, and the site has one of @c with (unless that is 0) and none of @c without. */
static const struct change {
    const char *id;
    unsigned families, target, with, without;
    const char *text, *use;
} changes[] = {
    {"system-faults", SYSTEM, XNACK_OFF, .text = FAULTS "with XNACK off.",
     .use = "Allocate it with hipMallocManaged or hipHostMalloc, or run with HSA_XNACK=1."},
    {"system-faults", SYSTEM, NO_XNACK, .text = FAULTS "on a GPU that has no XNACK.",
     .use = "Allocate it with hipMallocManaged or hipHostMalloc."},
    {"system-needs-xnack", SYSTEM, XNACK_ON, .text = FAULTS "whenever XNACK is off.",
     .use = "Set HSA_XNACK=1 in every job, and do not build for xnack-."},
    {"fp-atomics-lost", FINE, LOSES_F32, UMX_MAY_ADD_F32, .text = ADDS, .use = COARSE},
    {"fp-atomics-lost", FINE, LOSES_F64, UMX_MAY_ADD_F64, .text = ADDS, .use = COARSE},
    {"int-atomics-lost", FINE, LOSES_INT, UMX_MAY_UPDATE_INT,
     .text = "A kernel that is given this memory holds integer atomics other than add, exchange "
             "and compare-and-swap. On fine-grained host memory, PCIe silently loses those.",
     .use = COARSE},
    {"atomics-unknown", FINE, LOSES_F32, UMX_ATOMICS_UNREAD,
     .text = "This memory will be fine-grained, where hardware floating-point atomics are silently "
             "lost. The trace could not tell whether its kernels hold any.",
     .use = "Look for atomicAdd on it, or trace again with nvdisasm on PATH."},
    {"managed-stays-on-host", MANAGED, OWN_MEMORY | XNACK_OFF,
     .without = UMX_HINT_PREFETCH | UMX_HINT_PREFER_HOST, .text = STAYS,
     .use = "Use hipMalloc and copies, call hipMemPrefetchAsync before the kernels, or run with "
            "HSA_XNACK=1."},
    {"managed-stays-on-host", MANAGED, OWN_MEMORY | NO_XNACK,
     .without = UMX_HINT_PREFETCH | UMX_HINT_PREFER_HOST, .text = STAYS,
     .use = "Use hipMalloc and copies, or call hipMemPrefetchAsync before the kernels."},
    {"managed-needs-every-prefetch", MANAGED, OWN_MEMORY | NO_FAULTS, UMX_HINT_PREFETCH,
     .text = "Only a prefetch brings managed memory to the GPU. Pages that none covers, or that "
             "have gone back to the host since, stay there.",
     .use = "Prefetch again after each use by the CPU."},
    {"managed-needs-xnack", MANAGED, OWN_MEMORY | XNACK_ON, .without = UMX_HINT_PREFER_HOST,
     .text = "Managed memory migrates by faults only while XNACK is on. Without it the program "
             "still runs, with its pages on the host.",
     .use = "Set HSA_XNACK=1 in every job, and do not build for xnack-."},
    {"read-mostly-ignored", MANAGED | SYSTEM, OWN_MEMORY, UMX_HINT_READ_MOSTLY,
     .text = "cudaMemAdviseSetReadMostly gives each side a copy of a page. AMD's driver accepts "
             "the advice and makes no copy.",
     .use = "Keep a copy of the data in memory from hipMalloc."},
    {"preferred-location-ignored", MANAGED | SYSTEM, OWN_MEMORY | NO_FAULTS, UMX_HINT_PREFER_GPU,
     .text = "A preferred location only steers page faults, and there are none without XNACK.",
     .use = "Call hipMemPrefetchAsync too."},
    {"hints-do-nothing", MANAGED | SYSTEM, ONE_MEMORY, UMX_HINTS,
     .text = "The CPU and the GPU have one memory, so prefetches and advice move nothing.",
     .use = "Leave them out, or keep them for other GPUs."},
    {"registered-address", REGISTERED,
     .text = "The GPU's address for registered memory can differ from the CPU's.",
     .use = "Give kernels the address from hipHostGetDevicePointer."},
};

struct port {
    const struct umx_call_site *const *sites;
    size_t count;
    unsigned target;
};

static unsigned facts_of(const struct umx_node *node)
{
    const struct umx_platform *platform = node->platform;
    unsigned facts = umx_node_is_apu(node) ? ONE_MEMORY : OWN_MEMORY;
    facts |= node->xnack ? XNACK_ON : NO_FAULTS | (node->has_xnack ? XNACK_OFF : NO_XNACK);
    if (platform->fine_fp_atomics != UMX_ATOMICS_LOST)
        return facts;
    return facts | LOSES_F32 | (platform->adds_only_f32 ? 0u : LOSES_F64) |
           (platform->specs.coherent_link ? 0u : LOSES_INT);
}

static bool applies(const struct change *change, const struct umx_seen *seen, unsigned target)
{
    return seen->used && change->families >> umx_kinds[seen->kind].family & 1 &&
           (change->target & target) == change->target &&
           (!change->with || change->with & seen->cuda) && !(change->without & seen->cuda);
}

/** @param id  Or NULL for any change. */
static bool site_has(const struct port *port, size_t site, const char *id)
{
    for (const struct change *change = changes; change < changes + UMX_COUNT(changes); change++)
        if ((!id || strcmp(id, change->id) == 0) &&
            applies(change, &port->sites[site]->seen, port->target))
            return true;
    return false;
}

static bool is_listed(const json_t *list, const char *id)
{
    return json_array_size(list) &&
           umx_json_says(json_array_get(list, json_array_size(list) - 1), "id", id);
}

static struct umx_text some_of(const json_t *names)
{
    struct umx_text text = {""};
    for (size_t i = 0; i < json_array_size(names) && i < MOST_NAMED; i++)
        umx_text_list(&text, ", ",
                      umx_text("%.200s", json_string_value(json_array_get(names, i))).text);
    if (json_array_size(names) > MOST_NAMED)
        umx_text_add(&text, " and %zu more", json_array_size(names) - MOST_NAMED);
    return text;
}

static void add_change(json_t *json, const struct port *port, const struct change *change)
{
    json_t *list = json_object_get(json, "changes");
    if ((change->target & port->target) != change->target || is_listed(list, change->id))
        return;
    json_t *entry = json_object();
    umx_json_set_text(entry, "id", change->id);
    umx_json_set_text(entry, "basis", "documented");
    umx_json_set_text(entry, "text", change->text);
    umx_json_set_text(entry, "use", change->use);
    for (size_t i = 0; i < port->count; i++)
        if (site_has(port, i, change->id))
            umx_adviser_say(entry, "sites", umx_site_label(port->sites[i]));
    const json_t *names = json_object_get(entry, "sites");
    if (names) {
        json_array_append(list, entry);
        umx_adviser_say(
            json, "steps",
            umx_text("%s: %s [documented] %s", some_of(names).text, change->text, change->use)
                .text);
    }
    json_decref(entry);
}

static bool has_variables(const json_t *trace)
{
    return json_is_true(json_object_get(json_object_get(trace, "program"), "managed_variables"));
}

static void add_closing_steps(json_t *json, const struct umx_node *node, const json_t *trace)
{
    if (has_variables(trace))
        umx_adviser_say(json, "steps",
                        "The program has __managed__ variables, whose use the trace does not show. "
                        "They will be fine-grained, so check them for floating-point atomics.");
    umx_adviser_say(
        json, "steps",
        umx_text("Convert the source with hipify-perl, and build it with hipcc --offload-arch=%s. "
                 "`umx trace --emulate` then sees what its kernels touch, with no GPU.",
                 node->processor)
            .text);
}

static struct umx_text outcome(const struct port *port, const struct umx_node *node,
                               const json_t *trace)
{
    size_t changed = 0;
    const char *mode = !node->has_xnack ? "" : node->xnack ? " with XNACK on" : " with XNACK off";
    for (size_t i = 0; i < port->count; i++)
        changed += site_has(port, i, NULL);
    if (changed)
        return umx_text("The memory of %s of %zu can behave differently on %s%s: see the steps of "
                        "the port.",
                        umx_text_count(changed, "call site").text, port->count,
                        node->platform->name, mode);
    bool saw_all = coverage_of(trace) == COVERAGE_WHOLE && !has_variables(trace);
    return umx_text(
        "%sNo memory that kernels were given as an argument follows other rules on %s%s.",
        saw_all ? "" : "The trace saw only a part of the program. ", node->platform->name, mode);
}

void umx_port_from_cuda(json_t *summary, const struct umx_call_site *const *sites, size_t count,
                        const struct umx_node *node, const json_t *trace)
{
    struct port port = {sites, count, facts_of(node)};
    json_t *json = json_object();
    umx_json_set_text(json, "from", "nvidia");
    umx_json_set_text(json, "to", node->platform->name);
    json_object_set_new(json, "changes", json_array());
    for (size_t i = 0; i < UMX_COUNT(changes); i++)
        add_change(json, &port, &changes[i]);
    add_closing_steps(json, node, trace);
    json_object_set_new(summary, "port", json);
    umx_json_set_text(
        summary, "text",
        umx_text("%s %s", outcome(&port, node, trace).text, umx_json_get_text(summary, "text"))
            .text);
}
