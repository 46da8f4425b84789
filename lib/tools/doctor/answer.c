#include "tools/doctor/answer.h"

#include "base/json.h"
#include "gpus/processors.h"
#include "tools/doctor/fixes.h"

#include <stdlib.h>

enum { DOCTOR_VERSION = 1 };

static int worst_first(const void *left, const void *right)
{
    const struct umx_finding *a = left, *b = right;
    if (a->ruling.verdict != b->ruling.verdict)
        return (int)b->ruling.verdict - (int)a->ruling.verdict;
    if (a->ruling.cause != b->ruling.cause)
        return (int)a->ruling.cause - (int)b->ruling.cause;
    return (a->holding > b->holding) - (a->holding < b->holding);
}

/* The words that a sentence about a finding is made of. */
struct terms {
    const struct umx_holding *holding;
    const struct umx_ruling *ruling;
    struct umx_target device;
    struct umx_text file, gpus, runtime;
};

static struct umx_text say_format(const struct terms *terms)
{
    const char *cannot = terms->ruling->verdict == UMX_FAILS ? "cannot" : "may not";
    if (!terms->holding->packing)
        return umx_text("The runtime could not decompress a bundle. Most likely a newer compiler "
                        "wrote it; a damaged file gives the same message.");
    return umx_text("The code in %s is compressed in format %u, which %s %s read.",
                    terms->file.text, terms->holding->packing, terms->runtime.text, cannot);
}

static struct umx_text say_version(const struct terms *terms)
{
    if (terms->holding->newest_version && terms->ruling->version > terms->holding->newest_version)
        return umx_text("The code object in %s is of version %u, and its OpenMP runtime loads only "
                        "versions up to %u.",
                        terms->file.text, terms->ruling->version, terms->holding->newest_version);
    return umx_text("The code object in %s is of version %u, which %s %s load.", terms->file.text,
                    terms->ruling->version, terms->runtime.text,
                    terms->ruling->verdict == UMX_FAILS ? "cannot" : "may not");
}

static struct umx_text say_data(const struct terms *terms)
{
    if (terms->holding->library == UMX_KPACK)
        return umx_text(
            "The kernels of %s are kept in kpack archives, and no archive for %s was found.",
            terms->file.text, terms->gpus.text);
    return umx_text(
        "%s keeps its kernels in data files, and finds none for %s.%s",
        umx_libraries[terms->holding->library].name, terms->gpus.text,
        terms->holding->count
            ? ""
            : " It may be looking in the wrong folder, or may not have been built for that GPU.");
}

static struct umx_text say_override(const struct terms *terms)
{
    return umx_text(
        "HSA_OVERRIDE_GFX_VERSION makes the runtime treat the GPU as %s, for which %s has no code.",
        terms->device.processor[0] ? terms->gpus.text : "another", terms->file.text);
}

static struct umx_text say_no_code(const struct terms *terms)
{
    if (terms->holding->kind == UMX_HOLDS_CUDA)
        return umx_text("%s was built for NVIDIA GPUs: it holds CUDA code, and none for AMD.",
                        terms->file.text);
    return umx_text("Only the host side of %s was compiled: it has no code for any GPU.",
                    terms->file.text);
}

static struct umx_text say_xnack(const struct terms *terms)
{
    char mode = terms->device.xnack;
    if (!mode)
        return umx_text("The code in %s was built for one XNACK mode, but the runtime gives this "
                        "%s no XNACK mode.",
                        terms->file.text, terms->gpus.text);
    return umx_text("The %s code in %s was built for XNACK %s, and the GPU runs with XNACK %s.",
                    terms->gpus.text, terms->file.text, mode == '+' ? "off" : "on",
                    mode == '+' ? "on" : "off");
}

static struct umx_text say_needs_xnack(const struct terms *terms)
{
    struct umx_text text =
        umx_text("The OpenMP code in %s has `requires unified_shared_memory`, so its kernels use "
                 "the host's memory directly. That needs XNACK",
                 terms->file.text);
    if (terms->device.processor[0] &&
        !umx_processor_likely_has(terms->device.processor, UMX_CAN_RETRY))
        umx_text_add(&text, ", which %s does not have.", terms->gpus.text);
    else
        umx_text_add(&text, ", and the GPU runs with XNACK off.");
    return text;
}

static struct umx_text say_sramecc(const struct terms *terms)
{
    return umx_text(
        "The %s code in %s was built for the other SRAM ECC setting, which a user cannot change.",
        terms->gpus.text, terms->file.text);
}

/* With no --offload-arch and no GPU to look at, clang 15 builds for gfx803 and later ones for
 * gfx906. */
static bool has_default_target(const struct umx_holding *holding)
{
    struct umx_target_id id = holding->count == 1 ? umx_target_id(&holding->offers[0].target)
                                                  : (struct umx_target_id){""};
    return strcmp(id.text, "gfx803") == 0 || strcmp(id.text, "gfx906") == 0;
}

static struct umx_text say_processor(const struct terms *terms)
{
    if (terms->ruling->is_likely)
        return umx_text(
            "Most likely there is no code for %s in the program, or in a library that it uses. "
            "That is what this error means, but the log does not list the program's code.",
            terms->gpus.text);
    if (terms->ruling->needs)
        return umx_text("For %s there is only generic code or SPIR-V in %s, which %s does not use.",
                        terms->gpus.text, terms->file.text, terms->runtime.text);
    return umx_text("There is no code for %s in %s%s.%s", terms->gpus.text,
                    terms->holding->bundles < terms->holding->bundles_in_file ? "part of " : "",
                    terms->file.text,
                    has_default_target(terms->holding)
                        ? " Its only target is the compiler's default. That happens when you build "
                          "on a login node without --offload-arch."
                        : "");
}

static struct umx_text say_symbol(const struct terms *terms)
{
    (void)terms;
    return umx_text(
        "The code for this GPU did load, but it lacks a kernel or a variable that the host code "
        "asks for. The host side and the GPU side were not built in the same way.");
}

static struct umx_text say_unknown(const struct terms *terms)
{
    if (terms->ruling->is_likely)
        return umx_text("The error means that a kernel has no code for %s. The log does not show "
                        "which code the program holds.",
                        terms->gpus.text);
    if (terms->holding->kind == UMX_HOLDS_UNKNOWN)
        return umx_text("The runtime found no code for this GPU in %s. The log does not show "
                        "whether the processor, xnack or sramecc differs.",
                        terms->file.text);
    if (!umx_processor_named(terms->device.processor))
        return umx_text(
            "%s is newer than umx, so umx cannot tell whether the code in %s runs on it.",
            terms->gpus.text, terms->file.text);
    if (terms->holding->container == UMX_CONTAINER_OFFLOAD)
        return umx_text("There is only bitcode for %s in %s. If that is an object or an archive, "
                        "link it and run the doctor on the result. In a program, it runs only if "
                        "the OpenMP runtime has a JIT compiler.",
                        terms->gpus.text, terms->file.text);
    return umx_text("There is bitcode for %s in %s. It runs once it is linked for that target. "
                    "Link it, and run the doctor on the result.",
                    terms->gpus.text, terms->file.text);
}

static struct umx_text explain(const struct umx_case *matter, const struct umx_finding *finding)
{
    static struct umx_text (*const say[])(const struct terms *terms) = {
        [UMX_CAUSE_BUNDLE_FORMAT] = say_format,    [UMX_CAUSE_CODE_VERSION] = say_version,
        [UMX_CAUSE_LIBRARY_DATA] = say_data,       [UMX_CAUSE_OVERRIDE] = say_override,
        [UMX_CAUSE_NO_DEVICE_CODE] = say_no_code,  [UMX_CAUSE_XNACK] = say_xnack,
        [UMX_CAUSE_SRAMECC] = say_sramecc,         [UMX_CAUSE_PROCESSOR] = say_processor,
        [UMX_CAUSE_UNKNOWN] = say_unknown,         [UMX_CAUSE_SYMBOL] = say_symbol,
        [UMX_CAUSE_NEEDS_XNACK] = say_needs_xnack,
    };
    const struct umx_holding *holding = &matter->holdings[finding->holding];
    struct terms terms = {.holding = holding,
                          .ruling = &finding->ruling,
                          .file = umx_holding_name(holding),
                          .gpus = {"this GPU"},
                          .runtime = {"this runtime"}};
    if (finding->devices) {
        terms.device = matter->devices.kinds[__builtin_ctzll(finding->devices)].target;
        terms.gpus = umx_devices_list(&matter->devices, finding->devices, " or ", true);
    }
    if (matter->release.number)
        terms.runtime = umx_text("ROCm %s", umx_release_name(matter->release.number).text);
    return say[finding->ruling.cause](&terms);
}

static json_t *text_or_null(const char *text)
{
    return text ? umx_json_text(text) : NULL;
}

static json_t *describe_devices(const struct umx_devices *devices, umx_device_set set)
{
    json_t *ids = json_array();
    for (size_t i = 0; i < devices->count; i++)
        if (set & UMX_DEVICE_BIT(i))
            json_array_append_new(ids, json_string(umx_target_id(&devices->kinds[i].target).text));
    return ids;
}

static json_t *describe_offers(const struct umx_holding *holding)
{
    bool is_unlisted_library =
        holding->kind == UMX_HOLDS_DATA && holding->library != UMX_KPACK && !holding->count;
    json_t *ids = holding->kind == UMX_HOLDS_UNKNOWN || is_unlisted_library ? NULL : json_array();
    for (size_t i = 0; ids && i < holding->count; i++)
        json_array_append_new(ids, json_string(umx_target_id(&holding->offers[i].built_for).text));
    return ids;
}

static json_t *describe_finding(const struct umx_case *matter, const struct umx_finding *finding)
{
    const struct umx_holding *holding = &matter->holdings[finding->holding];
    json_t *object = json_pack(
        "{ss ss so so* so* so* so* so}", "verdict", umx_verdict_name(finding->ruling.verdict),
        "cause", umx_cause_name(finding->ruling.cause), "explanation",
        umx_json_text(explain(matter, finding).text), "file", text_or_null(holding->file), "member",
        text_or_null(holding->member), "needed_by", text_or_null(holding->needed_by), "holds",
        describe_offers(holding), "devices", describe_devices(&matter->devices, finding->devices));
    if (holding->bundles_in_file) {
        umx_json_set_count(object, "bundles", holding->bundles);
        umx_json_set_count(object, "bundles_in_file", holding->bundles_in_file);
    }
    return object;
}

/* Whether the program runs on @p device, whatever the signs of the features that it leaves out. */
static bool runs_on(const struct umx_case *matter, const struct umx_target *device)
{
    for (size_t signs = 0; signs < 4; signs++) {
        struct umx_target whole = *device;
        if (!whole.xnack)
            whole.xnack = "+-"[signs % 2];
        if (!whole.sramecc)
            whole.sramecc = "+-"[signs / 2];
        if (!umx_case_fits(matter, &whole))
            return false;
    }
    return true;
}

/* If the program runs on this processor, adds a target id that names only the features that
 * matter. */
static void add_place(json_t *places, const struct umx_case *matter, const char *processor)
{
    static const char signs[] = {0, '+', '-'};
    for (size_t form = 0; form < 9; form++) {
        struct umx_target device = {.sramecc = signs[form / 3], .xnack = signs[form % 3]};
        if (device.xnack == '+' && umx_processor_named(processor) &&
            !umx_processor_has(processor, UMX_CAN_RETRY))
            continue;
        snprintf(device.processor, sizeof device.processor, "%s", processor);
        if (runs_on(matter, &device)) {
            json_array_append_new(places, json_string(umx_target_id(&device).text));
            return;
        }
    }
}

static json_t *describe_places(const struct umx_case *matter)
{
    json_t *places = json_array();
    for (const struct umx_processor *known = umx_processors; known->name; known++)
        if (!strchr(known->name, '-'))
            add_place(places, matter, known->name);
    for (size_t i = 0; i < matter->holdings[0].count; i++) {
        const char *name = matter->holdings[0].offers[i].target.processor;
        if (!umx_processor_named(name) && strcmp(name, UMX_SPIRV_TARGET) != 0)
            add_place(places, matter, name);
    }
    return places;
}

static json_t *spell_fixes(const json_t *advice)
{
    json_t *fixes = json_array(), *piece;
    size_t i;
    json_array_foreach (advice, i, piece) {
        const char *command = umx_json_get_text(piece, "command");
        json_array_append_new(fixes, json_sprintf("%s%s%s", command, command[0] ? "  # " : "",
                                                  umx_json_get_text(piece, "what")));
    }
    return fixes;
}

static void note_consequences(struct umx_case *matter, const struct umx_finding *worst)
{
    const struct umx_holding *holding = &matter->holdings[worst->holding];
    const struct umx_devices *devices = &matter->devices;
    unsigned release = matter->release.number;
    enum umx_cause cause = worst->ruling.cause;
    if ((cause == UMX_CAUSE_XNACK || cause == UMX_CAUSE_NEEDS_XNACK) && devices->xnack_refusal[0] &&
        !devices->xnack_surprise[0])
        umx_case_note(matter, "%s.", devices->xnack_refusal);
    if (!matter->subject || worst->ruling.verdict != UMX_FAILS || holding->kind != UMX_HOLDS_BUNDLE)
        return;
    if (cause == UMX_CAUSE_NEEDS_XNACK)
        umx_case_note(matter, "A kernel faults when it first touches host memory, even if that "
                              "memory is in a map clause.");
    else if (holding->container == UMX_CONTAINER_OFFLOAD)
        umx_case_note(matter, "OpenMP may fall back to the CPU without a message. "
                              "OMP_TARGET_OFFLOAD=mandatory makes that an error.");
    else if (release && (holding->needed_by || holding->bundles < holding->bundles_in_file))
        umx_case_note(matter, "%s",
                      release < 507
                          ? "Before ROCm 5.7, a single bundle without matching code stops the "
                            "whole program, even if its kernels are never launched."
                          : "From ROCm 5.7 on only these kernels are lost: the program runs until "
                            "it launches one of them.");
    if (holding->container != UMX_CONTAINER_OFFLOAD && release >= UMX_FIRST_CRASHING_RELEASE)
        umx_case_note(matter, UMX_LAUNCH_CRASHES);
}

static void describe_setting(json_t *answer, const struct umx_case *matter)
{
    size_t bundles = 0;
    json_object_set_new(answer, "devices", describe_devices(&matter->devices, ~(umx_device_set)0));
    if (matter->devices.count)
        umx_json_set_text(answer, "device_source", matter->devices.source);
    if (matter->release.number) {
        umx_json_set_text(answer, "rocm", umx_release_name(matter->release.number).text);
        umx_json_set_text(answer, "rocm_source", matter->release.source.text);
    }
    if (!matter->subject)
        return;
    for (size_t i = 0; i < matter->holding_count; i++)
        bundles += matter->holdings[i].bundles;
    umx_json_set_count(answer, "files_read", matter->files_read);
    umx_json_set_count(answer, "bundles", bundles);
    if (matter->holding_count && !matter->devices.count)
        json_object_set_new(answer, "runs_on", describe_places(matter));
}

json_t *umx_answer(struct umx_case *matter, bool spellings)
{
    json_t *answer = umx_json_document("umx-doctor", DOCTOR_VERSION), *findings = json_array();
    if (matter->finding_count)
        qsort(matter->findings, matter->finding_count, sizeof *matter->findings, worst_first);
    for (size_t i = 0; i < matter->finding_count; i++)
        json_array_append_new(findings, describe_finding(matter, &matter->findings[i]));
    const struct umx_finding *worst =
        matter->finding_count && matter->findings->ruling.verdict >= matter->verdict
            ? matter->findings
            : NULL;
    enum umx_cause cause = worst ? worst->ruling.cause : matter->cause;
    if (worst)
        note_consequences(matter, worst);
    umx_json_set_text(answer, "verdict",
                      umx_verdict_name(worst ? worst->ruling.verdict : matter->verdict));
    umx_json_set_text(answer, "cause", umx_cause_name(cause));
    umx_json_set_text(answer, "summary",
                      worst ? explain(matter, worst).text : matter->summary.text);
    umx_json_set_text(answer, "basis", umx_basis_name(UMX_BASIS_DOCUMENTED));
    describe_setting(answer, matter);
    json_t *advice = umx_advice_for(matter, spellings);
    json_object_update_new(answer, json_pack("{so so so sO}", "findings", findings, "fixes",
                                             spell_fixes(advice), "advice", advice, "notes",
                                             matter->notes));
    return answer;
}
