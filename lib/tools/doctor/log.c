#include "tools/doctor/log.h"

#include "base/util.h"
#include "tools/doctor/evidence.h"
#include "tools/doctor/fixes.h"

/* Unless its wording is ROCm 7's, a miss beside a generic target is from a runtime without them. */
enum { LAST_WITHOUT_GENERICS = 603, ROCM_7 = 700 };

struct inquest {
    struct umx_case *matter;
    const struct umx_evidence *evidence;
    enum umx_verdict verdict;
    bool listed, tabled; /* Whether any listing, and any table, has an entry for a GPU. */
};

/* The variable that makes a GPU pose as the device, or NULL. */
static const char *override_of(const struct umx_overrides *overrides,
                               const struct umx_target *device)
{
    for (size_t i = 0; i < overrides->substitutes.count; i++)
        if (strcmp(overrides->substitutes.kinds[i].target.processor, device->processor) == 0)
            return overrides->variables[i];
    return NULL;
}

/* The variable to unset is that of a device that found no code. */
static void take_overrides(struct umx_devices *devices, const struct umx_evidence *evidence)
{
    umx_device_set missed = 0;
    for (size_t i = 0; i < evidence->count; i++)
        missed |= evidence->reports[i].missed;
    for (size_t i = 0; i < devices->count; i++) {
        const char *variable = override_of(&evidence->overrides, &devices->kinds[i].target);
        devices->kinds[i].overridden = variable;
        if (variable && (!devices->override[0] || missed & UMX_DEVICE_BIT(i)))
            snprintf(devices->override, sizeof devices->override, "%s", variable);
    }
}

static void take_setting(struct umx_case *matter, const struct umx_evidence *evidence)
{
    struct umx_devices *devices = &matter->devices;
    unsigned release = evidence->release ? evidence->release : evidence->release_mentioned;
    if (evidence->named.count || (evidence->rocminfo.count && !devices->count)) {
        *devices = evidence->named.count ? evidence->named : evidence->rocminfo;
        devices->source = "log";
    }
    if (!matter->release.number)
        matter->release = (struct umx_release){release, {"the log"}};
    take_overrides(devices, evidence);
    bool off = false;
    for (size_t i = 0; i < evidence->named.count; i++)
        off |= evidence->named.kinds[i].target.xnack == '-';
    if (off && evidence->seen & UMX_SAW_XNACK_REQUEST)
        snprintf(devices->xnack_refusal, sizeof devices->xnack_refusal,
                 "HSA_XNACK=1 is in the log, and either did not reach the program or was refused");
}

static enum umx_verdict verdict_of(unsigned seen)
{
    if (seen & (UMX_SAW_ERROR | UMX_SAW_CRASH))
        return UMX_FAILS;
    return seen & UMX_SAW_LAUNCH ? UMX_RUNS : seen & UMX_SAW_MISS ? UMX_FAILS : UMX_UNSETTLED;
}

static umx_status find(const struct inquest *inquest, const struct umx_holding *holding,
                       umx_device_set devices, struct umx_ruling ruling)
{
    size_t number;
    ruling.verdict = inquest->verdict;
    UMX_TRY(umx_case_hold(inquest->matter, holding, &number));
    return umx_case_find(inquest->matter, number, devices, ruling);
}

/* Records it if what the holding offers accounts for a miss on the device. */
static umx_status try_contents(const struct inquest *inquest, const struct umx_holding *holding,
                               size_t device, bool *explained)
{
    unsigned least = inquest->evidence->seen & UMX_SAW_ROCM_7 ? ROCM_7 : LAST_WITHOUT_GENERICS;
    unsigned release = inquest->matter->release.number;
    struct umx_ruling ruling = umx_judge(holding, &inquest->matter->devices.kinds[device].target,
                                         release > least ? release : least);
    if (ruling.verdict != UMX_FAILS)
        return UMX_OK;
    *explained = true;
    return find(inquest, holding, UMX_DEVICE_BIT(device), ruling);
}

static bool any_offers(const struct umx_evidence *evidence, enum umx_report_form form)
{
    for (size_t i = 0; i < evidence->count; i++)
        if (evidence->reports[i].form == form && evidence->reports[i].holding.count)
            return true;
    return false;
}

/* Whether a pasted listing, or failing that a compiler's command, may be of the file. */
static bool may_describe(const struct inquest *inquest, const struct umx_report *report,
                         const char *file)
{
    const char *own = report->holding.file;
    bool listed = inquest->listed;
    if (report->form == UMX_FORM_COMMAND)
        return !listed && report->holding.count &&
               (!file || (own && strcmp(basename(own), basename(file)) == 0));
    if (report->form != UMX_FORM_LISTING || (listed && !report->holding.count))
        return false;
    if (!file || !own)
        return true;
    size_t stem = strcspn(basename(file), "."); /* libm.so.6 and libm.so.6.1 are one file. */
    return stem == strcspn(basename(own), ".") && strncmp(basename(own), basename(file), stem) == 0;
}

/* A device with no features can lack only its processor. */
static umx_status explain_blind(const struct inquest *inquest, const char *file, size_t device)
{
    const struct umx_evidence *evidence = inquest->evidence;
    const struct umx_target *target = &inquest->matter->devices.kinds[device].target;
    bool explained = false, listed = false;
    for (size_t i = 0; i < evidence->count; i++) {
        struct umx_holding holding = evidence->reports[i].holding;
        bool unplaced = evidence->named.count == 0 &&
                        evidence->reports[i].form == UMX_FORM_IMAGES && holding.count &&
                        holding.kind == UMX_HOLDS_BUNDLE;
        if (!unplaced && !may_describe(inquest, &evidence->reports[i], file))
            continue;
        holding.file = file ? file : holding.file;
        listed = true;
        UMX_TRY(try_contents(inquest, &holding, device, &explained));
    }
    if (explained || (listed && evidence->named.count == 0))
        return UMX_OK;
    bool plain = !target->xnack && !target->sramecc && !(evidence->seen & UMX_SAW_FORCED_SPIRV);
    return find(inquest, &(struct umx_holding){.kind = UMX_HOLDS_UNKNOWN, .file = file},
                UMX_DEVICE_BIT(device),
                (struct umx_ruling){.cause = plain ? UMX_CAUSE_PROCESSOR : UMX_CAUSE_UNKNOWN});
}

static umx_status explain_report(const struct inquest *inquest, const struct umx_report *report)
{
    const struct umx_holding *holding = &report->holding;
    bool has_contents = holding->count || (report->closed && report->has_host && !inquest->tabled);
    if (holding->kind == UMX_HOLDS_DATA)
        return find(inquest, holding, report->missed,
                    (struct umx_ruling){.cause = UMX_CAUSE_LIBRARY_DATA});
    for (size_t i = 0; i < inquest->matter->devices.count; i++) {
        bool explained = false;
        if (report->missed & UMX_DEVICE_BIT(i))
            UMX_TRY(has_contents ? try_contents(inquest, holding, i, &explained)
                                 : explain_blind(inquest, holding->file, i));
    }
    return UMX_OK;
}

/* A rank that is killed leaves its table short, so whole tables go before it. */
static umx_status explain_misses(const struct inquest *inquest)
{
    const struct umx_evidence *evidence = inquest->evidence;
    umx_device_set settled = 0;
    for (size_t i = 0; i < evidence->count; i++)
        settled |= evidence->reports[i].closed ? evidence->reports[i].missed : 0;
    for (size_t i = 0; i < evidence->count; i++) {
        struct umx_report report = evidence->reports[i];
        report.missed &=
            report.closed || report.form != UMX_FORM_TABLE ? ~(umx_device_set)0 : ~settled;
        UMX_TRY(explain_report(inquest, &report));
    }
    bool unplaced = evidence->named.count == 0 && evidence->seen & (UMX_SAW_ERROR | UMX_SAW_MISS) &&
                    !(evidence->seen & (UMX_SAW_REFUSAL | UMX_SAW_UNPACKING));
    for (size_t i = 0; unplaced && i < inquest->matter->devices.count; i++)
        UMX_TRY(explain_blind(inquest, NULL, i));
    return UMX_OK;
}

/* The log names no device, but an override does, and a listing can show that it has no code. */
static umx_status explain_override(const struct inquest *inquest)
{
    const struct umx_evidence *evidence = inquest->evidence;
    const struct umx_devices *substitutes = &evidence->overrides.substitutes;
    const struct umx_target *last = &substitutes->kinds[substitutes->count - 1].target;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct umx_holding *holding = &evidence->reports[i].holding;
        if (may_describe(inquest, &evidence->reports[i], NULL) &&
            umx_judge(holding, last, LAST_WITHOUT_GENERICS).cause == UMX_CAUSE_PROCESSOR)
            UMX_TRY(find(inquest, holding, 0, (struct umx_ruling){.cause = UMX_CAUSE_OVERRIDE}));
    }
    return UMX_OK;
}

static umx_status explain_formats(const struct inquest *inquest)
{
    static const struct umx_holding unlisted = {.kind = UMX_HOLDS_UNKNOWN};
    const struct umx_evidence *evidence = inquest->evidence;
    struct umx_case *matter = inquest->matter;
    bool refused = evidence->seen & UMX_SAW_REFUSAL ||
                   (evidence->seen & UMX_SAW_ERROR && matter->finding_count == 0);
    if (evidence->seen & UMX_SAW_UNPACKING)
        UMX_TRY(find(inquest, &unlisted, 0, (struct umx_ruling){.cause = UMX_CAUSE_BUNDLE_FORMAT}));
    bool outdated = matter->release.number &&
                    evidence->code_version > umx_newest_code_version(matter->release.number);
    if (refused && (outdated || (evidence->seen & UMX_SAW_TOO_NEW && evidence->code_version > 4)))
        UMX_TRY(find(inquest, &unlisted, 0,
                     (struct umx_ruling){.cause = UMX_CAUSE_CODE_VERSION,
                                         .needs = umx_first_release_for(evidence->code_version),
                                         .version = evidence->code_version}));
    return UMX_OK;
}

static void add_remarks(struct umx_case *matter, const struct umx_evidence *evidence)
{
    static const struct {
        unsigned sign;
        const char *note, *what, *command;
    } remarks[] = {
        {UMX_SAW_FORCED_SPIRV,
         "HIP_FORCE_SPIRV_CODEOBJECT=1 makes the runtime ignore all code but SPIR-V.",
         "Let the runtime use native code", "unset HIP_FORCE_SPIRV_CODEOBJECT"},
        {UMX_SAW_BAD_OVERRIDE, "An override has the form major.minor.stepping, such as 10.3.0.",
         "Drop the override, or correct it", "unset HSA_OVERRIDE_GFX_VERSION"},
        {UMX_SAW_OLD_COMGR,
         "The comgr that was loaded is older than 2.8, and older than the runtime.",
         "Take the older ROCm out of LD_LIBRARY_PATH", NULL},
        {UMX_SAW_NO_KPACK,
         "A library keeps its code in kpack archives, which this runtime was built without.",
         "Use the runtime that came with that library", NULL},
        {UMX_SAW_UNDEFINED,
         "The HSA loader names a symbol that a code object uses and nothing defines.",
         "Define it, or compile and link with -fgpu-rdc if it is in another file", NULL},
    };
    for (size_t i = 0; i < UMX_COUNT(remarks); i++)
        if (evidence->seen & remarks[i].sign) {
            umx_case_note(matter, "%s", remarks[i].note);
            umx_advice_add(matter->requests, remarks[i].command, "%s", remarks[i].what);
        }
}

/* Unless the log shows that XNACK is on already, or that the GPUs have none. */
static bool may_turn_xnack_on(const struct umx_devices *devices)
{
    bool off = devices->count == 0;
    for (size_t i = 0; i < devices->count; i++)
        off |= devices->kinds[i].target.xnack == '-';
    return off;
}

static void remark_on_fault(struct umx_case *matter)
{
    umx_case_note(matter, "A GPU memory fault comes from a kernel that did load. Up to ROCm 6 it "
                          "aborts the program. From ROCm 7 on, later calls return "
                          "hipErrorIllegalAddress, and the program may still exit with status 0.");
    if (may_turn_xnack_on(&matter->devices))
        umx_advice_add(matter->requests, "export HSA_XNACK=1",
                       "If kernels are given memory from malloc or new, turn XNACK on");
    umx_advice_add(matter->requests, "umx trace -- ./app",
                   "Find the allocation that the kernel's bad address belongs to");
}

static void remark_on_segfault(struct umx_case *matter, unsigned seen)
{
    if (seen & UMX_SAW_ROCM_7)
        umx_case_note(matter, "The segmentation fault fits this: " UMX_LAUNCH_CRASHES);
    else if (!(seen & (UMX_SAW_OTHER_CAUSE | UMX_SAW_ERROR | UMX_SAW_MISS)) &&
             umx_release_assumed(&matter->release) >= UMX_FIRST_CRASHING_RELEASE)
        umx_case_note(matter, "A missing code object may still be the cause: " UMX_LAUNCH_CRASHES
                              " AMD_LOG_LEVEL=1 makes it say so first.");
}

/* For a failure whose cause the log does not show. */
static const char *describe_failure(unsigned seen)
{
    static const char unrelated[] =
        "The log shows a failure, but nothing in it points to a missing code object.";
    static const struct {
        unsigned signs;
        const char *summary;
    } failures[] = {
        {UMX_SAW_REFUSAL, "A code object was found and then refused. The log does not say why; "
                          "often it is newer than the runtime."},
        {UMX_SAW_ERROR | UMX_SAW_MISS,
         "The log shows a failure, but not both what the GPU needs and what the program holds."},
        {UMX_SAW_FAULT,
         "The log shows a kernel that used a bad address, not a missing code object."},
        {UMX_SAW_OTHER_CAUSE, unrelated},
        {UMX_SAW_SEGFAULT, "The log shows a segmentation fault, but not its cause."},
    };
    for (size_t i = 0; i < UMX_COUNT(failures); i++)
        if (seen & failures[i].signs)
            return failures[i].summary;
    return unrelated;
}

static void conclude(const struct inquest *inquest)
{
    struct umx_case *matter = inquest->matter;
    unsigned seen = inquest->evidence->seen;
    if (inquest->verdict == UMX_RUNS) {
        umx_case_conclude(matter, UMX_RUNS, UMX_CAUSE_NONE,
                          "A kernel was launched, and nothing failed.");
        return;
    }
    if (seen & UMX_SAW_BAD_OVERRIDE)
        umx_case_conclude(matter, UMX_FAILS, UMX_CAUSE_OVERRIDE,
                          "HSA_OVERRIDE_GFX_VERSION is malformed, so the runtime finds no GPU.");
    umx_case_conclude(matter, inquest->verdict, UMX_CAUSE_UNKNOWN,
                      inquest->verdict == UMX_FAILS
                          ? describe_failure(seen)
                          : "The log shows neither a launch nor a failure to load code.");
    if (inquest->verdict == UMX_UNSETTLED && matter->finding_count)
        umx_case_note(matter, "The log shows no launch that failed. The runtime reports this for "
                              "every library, used or not.");
    add_remarks(matter, inquest->evidence);
    if (seen & UMX_SAW_FAULT)
        remark_on_fault(matter);
    if (seen & UMX_SAW_SEGFAULT)
        remark_on_segfault(matter, seen);
}

static void note_unused_misses(struct umx_case *matter, const struct umx_evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++) {
        const struct umx_report *report = &evidence->reports[i];
        if (report->missed && report->form != UMX_FORM_IMAGES)
            umx_case_note(
                matter,
                "There is no code for %s in %s, but no failure in the log follows from that.",
                umx_devices_list(&matter->devices, report->missed, ", ", false).text,
                report->holding.file ? umx_holding_name(&report->holding).text : "one bundle");
    }
}

static umx_status draw(struct umx_case *matter, const struct umx_evidence *evidence)
{
    struct inquest inquest = {matter, evidence, verdict_of(evidence->seen),
                              any_offers(evidence, UMX_FORM_LISTING),
                              any_offers(evidence, UMX_FORM_TABLE)};
    take_setting(matter, evidence);
    /* If it got further, and no error names a code object, the misses did no harm. */
    if (evidence->seen & (UMX_SAW_LAUNCH | UMX_SAW_OTHER_CAUSE) &&
        !(evidence->seen & UMX_SAW_ERROR)) {
        note_unused_misses(matter, evidence);
    } else {
        UMX_TRY(explain_misses(&inquest));
        if (matter->devices.count == 0 && evidence->overrides.substitutes.count &&
            inquest.verdict == UMX_FAILS)
            UMX_TRY(explain_override(&inquest));
        UMX_TRY(explain_formats(&inquest));
    }
    conclude(&inquest);
    return UMX_OK;
}

umx_status umx_case_of_log(struct umx_case *matter, FILE *log)
{
    struct umx_evidence evidence = {0};
    umx_status status = umx_evidence_read(&evidence, log);
    if (!status)
        status = draw(matter, &evidence);
    umx_evidence_free(&evidence);
    return status;
}

umx_status umx_case_setting_of_log(struct umx_case *matter, FILE *log)
{
    struct umx_evidence evidence = {0};
    umx_status status = umx_evidence_read(&evidence, log);
    take_setting(matter, &evidence);
    umx_evidence_free(&evidence);
    return status;
}
