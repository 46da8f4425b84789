#include "tools/doctor/log_devices.h"

#include "gpus/processors.h"
#include "tools/doctor/reports.h"

/* Returns the override variable that names the processor of @p device, or NULL. */
static const char *override_of(const struct umx_overrides *overrides,
                               const struct umx_target *device)
{
    for (size_t i = 0; i < overrides->substitutes.count; i++)
        if (strcmp(overrides->substitutes.kinds[i].target.processor, device->processor) == 0)
            return overrides->variables[i];
    return NULL;
}

/* Returns the target that an override gives to all GPUs, or NULL. */
static const struct umx_target *common_substitute(const struct umx_overrides *overrides)
{
    bool common = overrides->substitutes.count == 1 &&
                  strcmp(overrides->variables[0], "HSA_OVERRIDE_GFX_VERSION") == 0;
    return common ? &overrides->substitutes.kinds[0].target : NULL;
}

int umx_device_of_processor(const struct umx_devices *devices, const char *processor)
{
    for (size_t i = 0; i < devices->count; i++)
        if (strcmp(devices->kinds[i].target.processor, processor) == 0)
            return (int)i;
    return -1;
}

/* Returns the most reliable list of GPUs, or NULL. Product names count only if the text has just
 * one, since any of several could belong to another machine. */
static const struct umx_gpu_list *best_list(const struct umx_evidence *evidence)
{
    const struct umx_gpu_list *program = &evidence->lists[UMX_BY_PROGRAM];
    const struct umx_gpu_list *machine = &evidence->lists[UMX_BY_MACHINE];
    const struct umx_gpu_list *products = &evidence->lists[UMX_BY_MENTION];
    if (program->count && !(program->lacks_numbers && machine->count))
        return program;
    if (machine->count)
        return machine;
    return products->count == 1 && !evidence->named.count && !evidence->skipped.count ? products
                                                                                      : NULL;
}

/* If a list lacks a GPU that the runtime named, the list is from another machine, or from before an
 * override was set. */
static bool agrees_with_runtime(const struct umx_gpu_list *list, const struct umx_devices *named)
{
    for (size_t i = 0; i < named->count; i++)
        if (!umx_lists_processor(list, named->kinds[i].target.processor))
            return false;
    return true;
}

static int add_listed(struct umx_devices *devices, const struct umx_evidence *evidence,
                      const struct umx_target *target)
{
    const struct umx_target *substitute = common_substitute(&evidence->overrides);
    bool poses = substitute && strcmp(substitute->processor, target->processor) != 0;
    const struct umx_target *seen = poses ? substitute : target;
    int kind = umx_device_of_processor(devices, seen->processor);
    if (kind < 0)
        kind = umx_devices_add(devices, seen);
    if (kind >= 0 && poses)
        devices->kinds[kind].real = *target;
    return kind;
}

/* The GPUs' numbers are not kept if a *_VISIBLE_DEVICES variable has already renumbered the
 * GPUs. */
static void add_list(struct umx_devices *devices, const struct umx_evidence *evidence,
                     const struct umx_gpu_list *list)
{
    bool numbered =
        !devices->gpu_count && !list->lacks_numbers && !(evidence->seen & UMX_SAW_HIDING);
    for (size_t i = 0; i < list->count; i++) {
        const struct umx_target *target = &list->gpus[i].target;
        int kind = target->processor[0] ? add_listed(devices, evidence, target) : -1;
        if (kind < 0 || !numbered)
            continue;
        devices->gpus[devices->gpu_count].kind = kind;
        devices->gpus[devices->gpu_count++].number = list->gpus[i].number;
    }
}

/* An override does not change a product's name. So if the product has the processor that the
 * override names, the override changes nothing. */
static bool is_real(const struct umx_evidence *evidence, const struct umx_device_kind *kind)
{
    const struct umx_gpu_list *products = &evidence->lists[UMX_BY_MENTION];
    return !kind->real.processor[0] && products->count == 1 &&
           umx_lists_processor(products, kind->target.processor);
}

/* If there are several override variables, the fix unsets the variable of a GPU that found no
 * code. */
static void take_overrides(struct umx_devices *devices, const struct umx_evidence *evidence)
{
    umx_device_set missed = 0;
    for (size_t i = 0; i < evidence->count; i++)
        missed |= evidence->reports[i].missed;
    for (size_t i = 0; i < devices->count; i++) {
        const char *variable = is_real(evidence, &devices->kinds[i])
                                   ? NULL
                                   : override_of(&evidence->overrides, &devices->kinds[i].target);
        devices->kinds[i].overridden = variable;
        if (variable && (!devices->override[0] || missed & UMX_DEVICE_BIT(i)))
            snprintf(devices->override, sizeof devices->override, "%s", variable);
    }
}

static void take_xnack_refusal(struct umx_devices *devices, const struct umx_evidence *evidence)
{
    bool off = evidence->seen & UMX_SAW_XNACK_WARNING;
    for (size_t i = 0; i < evidence->named.count; i++)
        off |= evidence->named.kinds[i].target.xnack == '-';
    if (off && evidence->seen & UMX_SAW_XNACK_REQUEST)
        snprintf(devices->xnack_refusal, sizeof devices->xnack_refusal,
                 "HSA_XNACK=1 is in the log, and either did not reach the program or was refused");
}

/* A kernel that faulted did load, so a build for one processor tells which GPU it was. */
static void take_device_of_build(struct umx_devices *devices, const struct umx_evidence *evidence)
{
    const struct umx_holding *only = evidence->count == 1 ? &evidence->reports[0].holding : NULL;
    struct umx_target target = {0};
    if (!only || evidence->reports[0].form != UMX_FORM_COMMAND || only->count != 1)
        return;
    memcpy(target.processor, only->offers[0].target.processor, sizeof target.processor);
    if (!strchr(target.processor, '-'))
        umx_devices_add(devices, &target);
}

static void take_devices(struct umx_case *matter, const struct umx_evidence *evidence)
{
    struct umx_devices *devices = &matter->devices;
    const struct umx_gpu_list *list = best_list(evidence);
    *devices = evidence->named.count || list ? evidence->named : evidence->skipped;
    devices->source = "log";
    if (list && agrees_with_runtime(list, &evidence->named))
        add_list(devices, evidence, list);
    if (!devices->count && evidence->seen & UMX_SAW_FAULT)
        take_device_of_build(devices, evidence);
    devices->is_guess = list == &evidence->lists[UMX_BY_MENTION];
    if (devices->is_guess)
        umx_case_note(matter,
                      "The doctor assumes that the GPU is a %s, because of a product name in the "
                      "text. If that is wrong, name it with --device.",
                      evidence->lists[UMX_BY_MENTION].gpus[0].target.processor);
}

void umx_take_setting(struct umx_case *matter, const struct umx_evidence *evidence)
{
    unsigned release = evidence->release ? evidence->release : evidence->release_mentioned;
    if (evidence->named.count || !matter->devices.count)
        take_devices(matter, evidence);
    if (!matter->release.number)
        matter->release = (struct umx_release){release, {"the log"}};
    take_overrides(&matter->devices, evidence);
    take_xnack_refusal(&matter->devices, evidence);
}

static umx_device_set device_of_number(const struct umx_devices *devices,
                                       const struct umx_gpu_list *list, int number)
{
    for (size_t i = 0; i < list->count; i++) {
        int kind = umx_device_of_processor(devices, list->gpus[i].target.processor);
        if (list->gpus[i].number == number)
            return kind < 0 ? 0 : UMX_DEVICE_BIT(kind);
    }
    return 0;
}

/* Packages are seldom built for integrated GPUs. So if the machine has an integrated and a discrete
 * GPU, the integrated GPU is the suspect. */
umx_device_set umx_suspect_devices(const struct umx_case *matter,
                                   const struct umx_evidence *evidence)
{
    const struct umx_devices *devices = &matter->devices;
    const struct umx_gpu_list *list = best_list(evidence);
    umx_device_set all = 0, integrated = 0;
    bool listed = list && strcmp(devices->source, "log") == 0;
    if (listed && evidence->failing_gpu >= 0 && !list->lacks_numbers &&
        !common_substitute(&evidence->overrides))
        return device_of_number(devices, list, evidence->failing_gpu);
    if (listed && umx_lists_processor(list, ""))
        return 0;
    for (size_t i = 0; i < devices->count; i++) {
        all |= UMX_DEVICE_BIT(i);
        if (umx_processor_has(devices->kinds[i].target.processor, UMX_IS_INTEGRATED))
            integrated |= UMX_DEVICE_BIT(i);
    }
    return integrated ? integrated : all;
}

/* For a GPU with SRAM ECC the runtime always names both features, so an id without them is
 * incomplete. */
size_t umx_possible_ids(const struct umx_target *device, struct umx_target ids[4])
{
    bool has_features = umx_processor_has(device->processor, UMX_HAS_SRAMECC);
    size_t count = 0;
    for (const char *sramecc = "+-"; *sramecc; sramecc++)
        for (const char *xnack = "-+"; has_features && *xnack; xnack++) {
            if ((device->sramecc && device->sramecc != *sramecc) ||
                (device->xnack && device->xnack != *xnack))
                continue;
            ids[count] = *device;
            ids[count].sramecc = *sramecc;
            ids[count++].xnack = *xnack;
        }
    if (count == 0)
        ids[count++] = *device;
    return count;
}
