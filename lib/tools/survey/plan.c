#include "tools/survey/plan.h"

#include "base/error.h"
#include "base/util.h"
#include "tools/results/pairs.h"
#include "tools/results/probes.h"
#include "tools/survey/machine.h"

#include <numa.h>
#include <string.h>

#define KIND(name) UMX_KIND_BIT(UMX_KIND_##name)

const char *const survey_builds[] = {
    "xnack-any", "xnack+", "xnack-", "xnack-both", [SURVEY_CUDA_BUILD] = "cuda", NULL};

static bool is_chosen(const struct name_set *set, size_t index)
{
    return set->chosen >> index & 1;
}

static void add_run(struct plan *plan, struct run run)
{
    run.emulated = plan->emulated;
    if (run.kinds && plan->count < MAX_RUNS)
        plan->runs[plan->count++] = run;
}

static umx_kind_set all_kinds(const struct plan *plan)
{
    return plan->settings->kinds ? plan->settings->kinds : UMX_ALL_KINDS;
}

static bool build_applies(const struct plan *plan, const char *build)
{
    if (plan->cuda || strcmp(build, "cuda") == 0)
        return plan->cuda && strcmp(build, "cuda") == 0;
    return strcmp(build, "xnack-any") == 0 ||
           (plan->has_xnack && run_program(umx_probes->name, build).exists);
}

static void plan_probe(struct plan *plan, const struct umx_probe *probe, struct run run)
{
    run.kinds = run.quick && !plan->settings->kinds ? probe->quick_kinds : all_kinds(plan);
    bool is_named = plan->settings->probes.chosen != SURVEY_ALL_NAMES;
    if (probe->device_only && run.quick)
        return;
    if (probe->device_only && is_named && !(run.kinds & KIND(DEVICE)))
        run.skipped = "it needs device in --kinds";
    else if (probe->device_only)
        run.kinds &= KIND(DEVICE);
    add_run(plan, run);
}

/* The first build gets every kind and size. */
static void plan_mode(struct plan *plan, bool xnack)
{
    const struct survey_settings *settings = plan->settings;
    bool quick = false;
    for (size_t b = 0; survey_builds[b]; b++) {
        if (!is_chosen(&settings->builds, b) || !build_applies(plan, survey_builds[b]))
            continue;
        for (size_t p = 0; umx_probes[p].name; p++)
            if (is_chosen(&settings->probes, p) && !umx_probes[p].by_pair)
                plan_probe(plan, &umx_probes[p],
                           (struct run){umx_probes[p].name, survey_builds[b], xnack, .quick = quick,
                                        .numa_node = UMX_ANY_NODE});
        if (!quick)
            plan->first_builds[xnack] = survey_builds[b];
        quick = true;
    }
}

/* The ranks of a node that all see every GPU would each measure the same pairs. */
static const char *why_no_pairs(const struct plan *plan)
{
    if (plan->devices < 2)
        return UMX_NEEDS_TWO_GPUS;
    bool is_named = plan->settings->probes.chosen != SURVEY_ALL_NAMES;
    if (plan->settings->device != 0 && !is_named)
        return "it uses every visible GPU, so only the survey of device 0 runs it, or one that "
               "names it in --probes";
    return NULL;
}

static umx_kind_set kinds_of_family(enum umx_family family)
{
    umx_kind_set kinds = 0;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        kinds |= umx_kinds[kind].family == family ? UMX_KIND_BIT(kind) : 0;
    return kinds;
}

/* There are many pairs, so these run in one build, and on device memory in one mode: XNACK does not
 * change it. They come last, since they wait until every GPU is free. */
static void plan_pairs(struct plan *plan, const struct umx_probe *probe)
{
    umx_kind_set managed = kinds_of_family(UMX_FAMILY_MANAGED);
    umx_kind_set kinds = plan->settings->kinds & (managed | kinds_of_family(UMX_FAMILY_DEVICE));
    const char *skipped = why_no_pairs(plan);
    if (!plan->settings->kinds)
        kinds = KIND(DEVICE) | KIND(DEVICE_FINE) | KIND(MANAGED);
    if (!kinds && !skipped)
        skipped = "it needs a device kind or a managed kind in --kinds";
    for (int mode = 0; mode < 2; mode++) {
        if (!plan->first_builds[mode])
            continue;
        add_run(plan, (struct run){probe->name, plan->first_builds[mode], mode,
                                   .kinds = skipped ? UMX_ALL_KINDS : kinds,
                                   .numa_node = UMX_ANY_NODE, .by_pair = true, .skipped = skipped});
        if (skipped)
            return;
        if (strcmp(plan->first_builds[mode], "xnack+") != 0) /* That loads only in the next mode. */
            kinds &= managed;
    }
}

/* Repeats the full runs of the host-memory probes on each node, and lists the nodes. */
static umx_status plan_nodes(struct plan *plan, json_t *survey)
{
    if (numa_available() < 0)
        return umx_fail(UMX_ERR_RUNTIME, "--numa: this kernel or container offers no NUMA policy");
    umx_kind_set on_host = UMX_ALL_KINDS & ~kinds_of_family(UMX_FAMILY_DEVICE);
    if (!plan->settings->kinds)
        on_host = KIND(SYSTEM) | KIND(PINNED) | KIND(MANAGED);

    json_t *nodes = json_array();
    json_object_set_new(survey, "numa_nodes", nodes);
    size_t unbound = plan->count;
    for (int node = 0; node <= numa_max_node(); node++) {
        if (!numa_bitmask_isbitset(numa_all_nodes_ptr, (unsigned)node))
            continue;
        json_array_append_new(nodes, json_integer(node));
        for (size_t i = 0; i < unbound; i++) {
            struct run run = plan->runs[i];
            size_t p = 0;
            while (umx_probes[p].name != run.probe)
                p++;
            run.kinds &= on_host;
            run.numa_node = node;
            if (!run.quick && umx_probes[p].by_node)
                add_run(plan, run);
        }
    }
    if (plan->count == unbound)
        return umx_fail(UMX_ERR_INVALID,
                        "--numa needs the migration or zero-copy probe and a host kind");
    return UMX_OK;
}

/* A mode that the driver refuses would only repeat the other one, so it is noted and not run. */
static umx_status plan_modes(struct plan *plan, const json_t *when_off, json_t *modes)
{
    for (int mode = 0; mode < 2; mode++) {
        bool named = strcmp(plan->settings->xnack, umx_mode_names[mode]) == 0;
        if (!named && (strcmp(plan->settings->xnack, "both") != 0 || (mode && !plan->has_xnack)))
            continue;
        json_t *machine = mode ? NULL : json_incref((json_t *)when_off);
        if (mode)
            UMX_TRY(machine_ask("1", &machine));
        bool granted = umx_json_says(machine, "xnack", "on") == mode;
        const char *why = umx_json_get_text(machine, "why_no_gpu");
        json_array_append_new(
            modes, json_pack("{ss sb ss}", "requested", umx_mode_names[mode], "surveyed", granted,
                             "why", why[0] ? why : umx_json_get_text(machine, "xnack_why")));
        json_decref(machine);
        plan->has_a_mode |= granted;
        if (granted)
            plan_mode(plan, mode);
    }
    return UMX_OK;
}

umx_status plan_make(struct plan *plan, const struct survey_settings *settings, json_t *survey)
{
    const json_t *machine = json_object_get(survey, "machine");
    struct umx_machine_facts facts = umx_machine_facts(machine);
    plan->settings = settings;
    plan->emulated = facts.emulated == UMX_YES;
    plan->cuda = umx_machine_is_cuda(&facts);
    plan->has_xnack = umx_gpu_has_xnack(&facts.gpu);
    plan->devices = umx_machine_count_devices(&facts);
    json_t *modes = json_array();
    json_object_set_new(survey, "modes", modes);
    UMX_TRY(plan_modes(plan, machine, modes));
    if (!plan->first_builds[0] && !plan->first_builds[1] && plan->has_a_mode)
        return umx_fail(UMX_ERR_INVALID, "none of those builds applies to this GPU");
    if (!plan->has_a_mode)
        return umx_fail(UMX_ERR_RUNTIME, "that XNACK mode cannot be had: %s",
                        umx_json_get_text(json_array_get(modes, 0), "why"));
    if (settings->numa)
        UMX_TRY(plan_nodes(plan, survey));
    for (size_t p = 0; umx_probes[p].name; p++)
        if (is_chosen(&settings->probes, p) && umx_probes[p].by_pair)
            plan_pairs(plan, &umx_probes[p]);
    return UMX_OK;
}
