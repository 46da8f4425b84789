#include "tools/doctor/devices.h"

#include "base/error.h"
#include "binary/span.h"
#include "core/platform/sysfs.h"
#include "core/platform/xnack.h"
#include "gpus/processors.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NODE "/sys/class/kfd/kfd/topology/nodes/%d"
#define OVERRIDE "HSA_OVERRIDE_GFX_VERSION"

enum { LONGEST_NAME = 200 };

enum {
    FIRST_WITH_EMPTY_LIST = 507,
    FIRST_WITH_SRAMECC_VARIABLE = 507,
    FIRST_WITH_UUIDS = 602,
    FIRST_WITH_NODE_OVERRIDE = 603
};

int umx_devices_add(struct umx_devices *devices, const struct umx_target *target)
{
    size_t number = 0;
    while (number < devices->count && !umx_target_equal(&devices->kinds[number].target, target))
        number++;
    if (number == UMX_MAX_DEVICES)
        return -1;
    if (number == devices->count)
        devices->kinds[devices->count++] = (struct umx_device_kind){.target = *target};
    return (int)number;
}

struct umx_text umx_devices_list(const struct umx_devices *all, umx_device_set devices,
                                 const char *separator, bool processors)
{
    struct umx_text list = {""};
    const struct umx_device_kind *kinds = all->kinds;
    for (size_t i = 0; i < all->count; i++) {
        if (!(devices & UMX_DEVICE_BIT(i)))
            continue;
        umx_text_list(&list, separator,
                      processors ? kinds[i].target.processor
                                 : umx_target_id(&kinds[i].target).text);
        for (size_t j = i + 1; processors && j < all->count; j++)
            if (strcmp(kinds[i].target.processor, kinds[j].target.processor) == 0)
                devices &= ~UMX_DEVICE_BIT(j);
    }
    return list;
}

static bool is_set_to(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

static umx_status complete(const char *text, struct umx_target *target)
{
    const struct umx_processor *known = umx_processor_named(target->processor);
    if (strstr(target->processor, "-") || strcmp(target->processor, UMX_SPIRV_TARGET) == 0)
        return umx_fail(UMX_ERR_INVALID, "'%.100s' is a target for code, and not a GPU", text);
    if (!known)
        return UMX_OK;
    if ((target->xnack && !(known->traits & UMX_HAS_XNACK)) ||
        (target->sramecc && !(known->traits & UMX_HAS_SRAMECC)))
        return umx_fail(UMX_ERR_INVALID, "'%.100s' names a feature that %s does not have", text,
                        known->name);
    if (!target->sramecc && known->traits & UMX_HAS_SRAMECC)
        target->sramecc = '+';
    /* An integrated GPU gets no default, since recent runtimes do leave xnack out of its id. */
    if (!target->xnack && known->traits & UMX_HAS_XNACK && !(known->traits & UMX_IS_INTEGRATED))
        target->xnack = is_set_to("HSA_XNACK", "1") && known->traits & UMX_CAN_RETRY ? '+' : '-';
    return UMX_OK;
}

umx_status umx_device_parse(const char *text, struct umx_gpu_name *name)
{
    if (!umx_gpu_name_parse(text, name))
        return umx_fail(UMX_ERR_INVALID,
                        "'%.100s' is neither a target id, such as gfx90a:sramecc+:xnack-, nor a "
                        "product that umx knows, such as mi250x",
                        text);
    return complete(text, &name->target);
}

size_t umx_device_name_length(const char *list)
{
    struct umx_gpu_name name;
    size_t whole = strcspn(list, ",;\n");
    for (size_t length = whole < LONGEST_NAME ? whole : LONGEST_NAME; length > 0; length--)
        if ((length == whole || isspace((unsigned char)list[length])) &&
            umx_gpu_name_parse(umx_text("%.*s", (int)length, list).text, &name))
            return length;
    return whole;
}

size_t umx_override_scan(const char *text, struct umx_target *target)
{
    unsigned long parts[3];
    const char *at = text;
    for (int i = 0; i < 3; i++) {
        char *end;
        if ((i > 0 && *at++ != '.') || !isdigit((unsigned char)*at))
            return 0;
        parts[i] = strtoul(at, &end, 10);
        at = end;
    }
    if (parts[0] > 63 || parts[1] > 255 || parts[2] > 255)
        return 0;
    *target = (struct umx_target){0};
    snprintf(target->processor, sizeof target->processor, "gfx%lu%lu%lx", parts[0], parts[1],
             parts[2]);
    return (size_t)(at - text);
}

struct machine {
    struct umx_topology topology;
    const char *root;
    unsigned release;
};

static int node_of(const struct machine *machine, int gpu)
{
    struct umx_sysfs_file file;
    for (int node = 0; node < 2 * UMX_MAX_GPUS; node++)
        if (umx_sysfs_read(&file, machine->root, NODE "/gpu_id", node) &&
            strtoul(file.text, NULL, 10) == machine->topology.gpus[gpu].gpu_id)
            return node;
    return -1;
}

/* A selection of GPUs. Each item is an index into the topology, or into an earlier selection. */
struct choice {
    int items[UMX_MAX_GPUS];
    int count;
};

static bool holds(const struct choice *choice, int item)
{
    for (int i = 0; i < choice->count; i++)
        if (choice->items[i] == item)
            return true;
    return false;
}

/* Returns the index in @p among of the only GPU whose UUID starts with @p word, or -1. */
static int find_uuid(const struct machine *machine, const struct choice *among, const char *word)
{
    int found = -1, matches = 0;
    for (int i = 0; i < among->count; i++) {
        struct umx_sysfs_file file;
        char uuid[32];
        umx_sysfs_read(&file, machine->root, NODE "/properties", node_of(machine, among->items[i]));
        snprintf(uuid, sizeof uuid, "GPU-%016" PRIx64, umx_sysfs_property(&file, "unique_id"));
        if (strlen(word) > strlen("GPU-") && strncasecmp(uuid, word, strlen(word)) == 0) {
            found = i;
            matches++;
        }
    }
    return matches == 1 ? found : -1;
}

static long read_rocr_word(const struct machine *machine, const struct choice *among, char *word)
{
    char *end;
    word += strspn(word, " \t");
    word[strcspn(word, " \t")] = '\0';
    long number = strtol(word, &end, 0);
    return end != word && !*end ? number : find_uuid(machine, among, word);
}

static long read_hip_word(const struct machine *machine, const struct choice *among, char *word)
{
    char spelt[24];
    long number = strtol(word, NULL, 10);
    snprintf(spelt, sizeof spelt, "%ld", number);
    if (strcmp(spelt, word) == 0)
        return number;
    return machine->release >= FIRST_WITH_UUIDS ? find_uuid(machine, among, word) : -1;
}

/* Applies a *_VISIBLE_DEVICES list. ROCr and HIP both ignore the rest of the list after a bad
 * entry. ROCr does the same after a repeated entry, while HIP only skips that entry. */
static struct choice choose(const struct machine *machine, const struct choice *among,
                            const char *list, bool rocr)
{
    struct choice choice = {.count = 0};
    char words[4096];
    snprintf(words, sizeof words, "%s", list ? list : "");
    for (int i = 0; !list && i < among->count; i++)
        choice.items[choice.count++] = i;
    for (char *rest = list ? words : NULL, *word; (word = strsep(&rest, ","));) {
        long number = (rocr ? read_rocr_word : read_hip_word)(machine, among, word);
        if (number < 0 || number >= among->count || (rocr && holds(&choice, (int)number)))
            break;
        if (!holds(&choice, (int)number))
            choice.items[choice.count++] = (int)number;
    }
    return choice;
}

static const char *hip_list(unsigned release)
{
    const char *list = getenv("HIP_VISIBLE_DEVICES");
    if (!list || (!list[0] && release < FIRST_WITH_EMPTY_LIST))
        list = getenv("CUDA_VISIBLE_DEVICES");
    return list && !list[0] && release < FIRST_WITH_EMPTY_LIST ? NULL : list;
}

static struct umx_target target_of(struct umx_gpu gpu, const char *processor, umx_xnack mode)
{
    struct umx_target target;
    struct umx_target_id id;
    if (processor)
        snprintf(gpu.processor, sizeof gpu.processor, "%.15s", processor);

    umx_gpu_target(&gpu, mode, id.text, sizeof id.text);
    umx_target_scan(id.text, &target);
    return target;
}

static bool read_override(struct umx_devices *devices, const struct machine *machine, int gpu,
                          struct umx_target *substitute)
{
    char name[sizeof devices->override];
    snprintf(name, sizeof name, OVERRIDE "_%d", node_of(machine, gpu));
    if (machine->release < FIRST_WITH_NODE_OVERRIDE || !getenv(name))
        name[strlen(OVERRIDE)] = '\0';
    const char *value = getenv(name);
    size_t length = value ? umx_override_scan(value, substitute) : 0;
    if (value && !devices->bad_override) {
        memcpy(devices->override, name, sizeof name);
        devices->bad_override = !length || value[length];
    }
    return length > 0;
}

static void add_gpu(struct umx_devices *devices, const struct machine *machine, int gpu, int number,
                    umx_xnack mode)
{
    struct umx_target substitute, real = target_of(machine->topology.gpus[gpu], NULL, mode);
    struct umx_target seen =
        read_override(devices, machine, gpu, &substitute)
            ? target_of(machine->topology.gpus[gpu], substitute.processor, mode)
            : real;
    int kind = umx_devices_add(devices, &seen);
    if (kind < 0)
        return;
    if (!umx_target_equal(&seen, &real))
        devices->kinds[kind] = (struct umx_device_kind){seen, real, true};
    devices->gpus[devices->gpu_count].kind = kind;
    devices->gpus[devices->gpu_count++].number = number;
}

static umx_xnack decide_xnack(struct umx_devices *devices, const struct machine *machine)
{
    const char *request = getenv("HSA_XNACK");
    struct umx_xnack_decision now = umx_xnack_decide(&machine->topology, machine->root, request);
    struct umx_xnack_decision asked = umx_xnack_decide(&machine->topology, machine->root, "1");
    if (asked.mode != UMX_XNACK_ON)
        memcpy(devices->xnack_refusal, asked.why, sizeof asked.why);
    if (request && request[0] && strcmp(request, "0") != 0 && now.mode != UMX_XNACK_ON)
        snprintf(devices->xnack_surprise, sizeof devices->xnack_surprise, "XNACK is off. %s.",
                 now.why);
    return now.mode;
}

static void report_sramecc_as_asked(struct machine *machine)
{
    bool on = is_set_to("HSA_ENABLE_SRAMECC", "1");
    if (machine->release < FIRST_WITH_SRAMECC_VARIABLE ||
        (!on && !is_set_to("HSA_ENABLE_SRAMECC", "0")))
        return;
    for (int i = 0; i < machine->topology.count; i++)
        machine->topology.gpus[i].sramecc = on;
}

void umx_devices_of_machine(struct umx_devices *devices, const char *root, unsigned release,
                            bool uses_hip)
{
    struct machine machine = {.root = root, .release = release};
    umx_topology_read(&machine.topology, root);
    if (machine.topology.count == 0)
        return;
    umx_xnack mode = decide_xnack(devices, &machine);
    report_sramecc_as_asked(&machine);
    struct choice all =
        choose(&machine, &(struct choice){.count = machine.topology.count}, NULL, true);
    struct choice rocr = choose(&machine, &all, getenv("ROCR_VISIBLE_DEVICES"), true);
    struct choice hip = choose(&machine, &rocr, uses_hip ? hip_list(release) : NULL, false);
    for (int i = 0; i < hip.count; i++) {
        int gpu = rocr.items[hip.items[i]];
        add_gpu(devices, &machine, gpu, uses_hip ? hip.items[i] : gpu, mode);
    }
    devices->source = "machine";
    devices->all_hidden = hip.count == 0;
}
