/* Draws the findings from a log's evidence. A pasted log may have lost lines, or the ends of lines.
 * So a cause is given only if the text that could be missing would not change it. */
#include "tools/doctor/log.h"

#include "base/demangle.h"
#include "gpus/processors.h"
#include "tools/doctor/log_devices.h"
#include "tools/doctor/packages.h"
#include "tools/doctor/remarks.h"

#include <stdlib.h>

/* If a bundle has a generic target and the runtime still found no code, that runtime is too old for
 * generic targets. The exception is a message in the wording of ROCm 7. */
enum { LAST_WITHOUT_GENERICS = 603, ROCM_7 = 700 };

struct inquest {
    struct umx_case *matter;
    const struct umx_evidence *evidence;
    enum umx_verdict verdict;
    bool listed;  /* Some listing has an entry for a GPU. */
    bool tabled;  /* Some table of the runtime has an entry for a GPU. */
    bool covered; /* What the log shows of the build has code for the GPU. */
};

static const struct umx_holding unlisted = {.kind = UMX_HOLDS_UNKNOWN};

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

static bool may_lack_entries(const struct inquest *inquest, const struct umx_report *report)
{
    bool ended = report->closed || inquest->evidence->seen & (UMX_SAW_ERROR | UMX_SAW_CRASH);
    return report->is_damaged || (report->form == UMX_FORM_TABLE && !ended);
}

/* Whether a missing processor is the only possible mismatch. That is so for a GPU with no features.
 * It is also assumed for a GPU that cannot retry a fault, since nobody builds code with XNACK on
 * for such a GPU. */
static bool can_lack_only_its_processor(const struct umx_target *device)
{
    if (device->sramecc || umx_processor_has(device->processor, UMX_HAS_SRAMECC))
        return false;
    return !device->xnack || !umx_processor_likely_has(device->processor, UMX_CAN_RETRY);
}

/* Judges the holding for each value of the features that the log leaves out. Returns the ruling if
 * the cause is always the same, and UMX_RUNS otherwise. */
static struct umx_ruling judge_in_any_mode(const struct inquest *inquest,
                                           const struct umx_holding *holding,
                                           const struct umx_target *device)
{
    unsigned least = inquest->evidence->seen & UMX_SAW_ROCM_7 ? ROCM_7 : LAST_WITHOUT_GENERICS;
    unsigned release =
        inquest->matter->release.number > least ? inquest->matter->release.number : least;
    struct umx_target ids[4];
    size_t count = umx_possible_ids(device, ids);
    struct umx_ruling ruling = umx_judge(holding, &ids[0], release);
    for (size_t i = 1; i < count; i++)
        if (umx_judge(holding, &ids[i], release).cause != ruling.cause)
            return (struct umx_ruling){.verdict = UMX_RUNS};
    return ruling;
}

/* Records a finding if the report's targets explain why the GPU found no code. If the report may
 * have lost entries, a lost entry could have been for the other XNACK mode, and then XNACK would be
 * the cause. So no other cause is given in that case. */
static umx_status try_contents(const struct inquest *inquest, const struct umx_report *report,
                               size_t device, bool *explained)
{
    const struct umx_target *target = &inquest->matter->devices.kinds[device].target;
    struct umx_ruling ruling = judge_in_any_mode(inquest, &report->holding, target);
    if (ruling.verdict != UMX_FAILS ||
        (may_lack_entries(inquest, report) && ruling.cause != UMX_CAUSE_XNACK &&
         !can_lack_only_its_processor(target)))
        return UMX_OK;
    *explained = true;
    return find(inquest, &report->holding, UMX_DEVICE_BIT(device), ruling);
}

static bool any_offers(const struct umx_evidence *evidence, enum umx_report_form form)
{
    for (size_t i = 0; i < evidence->count; i++)
        if (evidence->reports[i].form == form && evidence->reports[i].holding.count)
            return true;
    return false;
}

/* Whether a pasted report may describe @p file. A compiler's command counts only if the log has no
 * listing of a bundle. */
static bool may_describe(const struct inquest *inquest, const struct umx_report *report,
                         const char *file)
{
    const char *own = report->holding.file;
    if (!report->holding.count)
        return false;
    if (report->form == UMX_FORM_COMMAND || report->form == UMX_FORM_WISH)
        return !inquest->listed && (!file || (own && strcmp(basename(own), basename(file)) == 0));
    if (report->form != UMX_FORM_LISTING)
        return report->form == UMX_FORM_IMAGES && !inquest->evidence->named.count;
    if (!file || !own)
        return true;
    size_t stem = strcspn(basename(file), "."); /* libm.so.6 and libm.so.6.1 are one file. */
    return stem == strcspn(basename(own), ".") && strncmp(basename(own), basename(file), stem) == 0;
}

/* Compares the GPU with each pasted report that may describe @p file, which may be NULL.
 * @param described  Is set if one of those reports can be trusted to be complete. */
static umx_status try_pasted(const struct inquest *inquest, const char *file, size_t device,
                             bool *described, bool *explained)
{
    for (size_t i = 0; i < inquest->evidence->count; i++) {
        struct umx_report report = inquest->evidence->reports[i];
        if (!may_describe(inquest, &report, file))
            continue;
        report.holding.file = file ? file : report.holding.file;
        *described |= report.form != UMX_FORM_WISH;
        UMX_TRY(try_contents(inquest, &report, device, explained));
    }
    return UMX_OK;
}

/* Handles a log in which the runtime names the GPU that found no code, but not the file's
 * targets. */
static umx_status explain_blind(const struct inquest *inquest, const char *file, size_t device)
{
    bool described = false, explained = false;
    UMX_TRY(try_pasted(inquest, file, device, &described, &explained));
    if (explained)
        return UMX_OK;
    bool plain = can_lack_only_its_processor(&inquest->matter->devices.kinds[device].target) &&
                 !(inquest->evidence->seen & UMX_SAW_FORCED_SPIRV);
    return find(inquest, &(struct umx_holding){.kind = UMX_HOLDS_UNKNOWN, .file = file},
                UMX_DEVICE_BIT(device),
                (struct umx_ruling){.cause = plain ? UMX_CAUSE_PROCESSOR : UMX_CAUSE_UNKNOWN});
}

/* A table with only the host's row looks like one whose other rows were lost. It is believed only
 * if its last row is there, and nothing else in the log suggests that there is GPU code. */
static bool is_host_only(const struct inquest *inquest, const struct umx_report *report)
{
    return report->has_host && report->has_last_row && !report->has_match && !report->is_damaged &&
           !inquest->tabled && !inquest->evidence->overrides.substitutes.count;
}

static umx_status explain_report(struct inquest *inquest, const struct umx_report *report)
{
    const struct umx_holding *holding = &report->holding;
    if (report->form == UMX_FORM_DATA)
        return find(inquest, holding, report->missed,
                    (struct umx_ruling){.cause = UMX_CAUSE_LIBRARY_DATA});
    for (size_t i = 0; i < inquest->matter->devices.count; i++) {
        bool explained = false;
        if (!(report->missed & UMX_DEVICE_BIT(i)))
            continue;
        if (holding->count || is_host_only(inquest, report))
            UMX_TRY(try_contents(inquest, report, i, &explained));
        else if (report->form != UMX_FORM_IMAGES)
            UMX_TRY(explain_blind(inquest, holding->file, i));
        inquest->covered |= holding->count && !explained && report->form == UMX_FORM_IMAGES;
    }
    return UMX_OK;
}

/* A rank that is killed leaves its table incomplete. So for a GPU that appears in a complete table,
 * the incomplete tables are ignored. */
static umx_status explain_misses(struct inquest *inquest)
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
    return UMX_OK;
}

/* Handles an error that names no GPU, by comparing the list of GPUs with the targets of the
 * build. */
static umx_status explain_by_build(struct inquest *inquest)
{
    bool described = false, explained = false;
    for (size_t i = 0; i < inquest->matter->devices.count; i++)
        UMX_TRY(try_pasted(inquest, NULL, i, &described, &explained));
    inquest->covered |= described && !explained;
    return UMX_OK;
}

/* Wheels and ready-made builds have code for both XNACK modes, or for the usual mode. But on GPUs
 * where each job chooses its own mode, the mode could still be the cause. */
static bool most_likely_lacks_processor(const struct umx_case *matter, const struct umx_target *gpu)
{
    if (!umx_processor_likely_has(gpu->processor, UMX_CAN_RETRY))
        return true;
    return matter->packages && gpu->xnack != '+' &&
           !umx_processor_likely_has(gpu->processor, UMX_RETRIES_PER_PROCESS);
}

/* Handles an error that names no GPU, if the log says nothing about the build. Only errors that
 * nearly always mean missing code lead to a finding. */
static umx_status explain_by_error(const struct inquest *inquest)
{
    enum { OTHER = UMX_SAW_REFUSAL | UMX_SAW_UNPACKING | UMX_SAW_FORCED_SPIRV | UMX_SAW_NO_KPACK };
    const struct umx_case *matter = inquest->matter;
    unsigned seen = inquest->evidence->seen;
    umx_device_set suspects = umx_suspect_devices(matter, inquest->evidence);
    if (!suspects || !(seen & (UMX_SAW_NO_CODE | UMX_SAW_MISS)) || seen & OTHER)
        return UMX_OK;
    struct umx_ruling ruling = {.cause = UMX_CAUSE_PROCESSOR, .is_likely = true};
    for (size_t i = 0; i < matter->devices.count; i++)
        if (suspects & UMX_DEVICE_BIT(i) &&
            !most_likely_lacks_processor(matter, &matter->devices.kinds[i].target))
            ruling.cause = UMX_CAUSE_UNKNOWN;
    if (umx_has_device_wheels(matter) ||
        (matter->packages & UMX_FROM_TORCH && seen & UMX_SAW_BAD_IMAGE))
        ruling.cause = UMX_CAUSE_UNKNOWN;
    return find(inquest, &unlisted, suspects, ruling);
}

/* Handles a log that names no GPU but sets an override. A listing can then show that there is no
 * code for the override's processor. */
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

/* A fault counts only if nothing suggests that XNACK was on. */
static umx_status explain_unified_memory(const struct inquest *inquest)
{
    static const struct umx_holding program = {.kind = UMX_HOLDS_UNKNOWN,
                                               .container = UMX_CONTAINER_OFFLOAD};
    const struct umx_devices *devices = &inquest->matter->devices;
    unsigned seen = inquest->evidence->seen;
    bool may_be_on = seen & (UMX_SAW_XNACK_ON | UMX_SAW_XNACK_REQUEST);
    umx_device_set all = 0;
    for (size_t i = 0; i < devices->count; i++) {
        may_be_on |= devices->kinds[i].target.xnack == '+';
        all |= UMX_DEVICE_BIT(i);
    }
    bool faulted = seen & UMX_SAW_UNIFIED && seen & UMX_SAW_FAULT && !may_be_on;
    if (!faulted && !(seen & UMX_SAW_XNACK_WARNING))
        return UMX_OK;
    return find(inquest, &program, all, (struct umx_ruling){.cause = UMX_CAUSE_NEEDS_XNACK});
}

static umx_status explain_symbol(const struct inquest *inquest)
{
    const char *symbol = inquest->evidence->symbol;
    char *name = umx_demangle(symbol);
    if (symbol[0])
        umx_case_note(inquest->matter, "The name that was not found is %s.",
                      umx_text_shortened(name ? name : symbol, 200).text);
    free(name);
    return find(inquest, &unlisted, 0, (struct umx_ruling){.cause = UMX_CAUSE_SYMBOL});
}

/* If a framework skips every GPU, it runs on the CPU. That is the failure that its user reports. */
static umx_status explain_skipped_gpus(struct inquest *inquest)
{
    const struct umx_evidence *evidence = inquest->evidence;
    struct umx_devices *devices = &inquest->matter->devices;
    umx_device_set skipped = 0;
    for (size_t i = 0; i < evidence->skipped.count; i++) {
        int device = umx_device_of_processor(devices, evidence->skipped.kinds[i].target.processor);
        skipped |= device < 0 ? 0 : UMX_DEVICE_BIT(device);
    }
    if (!skipped || (size_t)__builtin_popcountll(skipped) < devices->count)
        return UMX_OK;
    inquest->verdict = UMX_FAILS;
    for (size_t i = 0; i < evidence->count; i++) {
        const struct umx_holding *holding = &evidence->reports[i].holding;
        struct umx_ruling ruling = {.cause = holding->kind == UMX_HOLDS_DATA
                                                 ? UMX_CAUSE_LIBRARY_DATA
                                                 : UMX_CAUSE_PROCESSOR};
        if (evidence->reports[i].form == UMX_FORM_SKIPPED)
            UMX_TRY(find(inquest, holding, skipped, ruling));
    }
    return UMX_OK;
}

static umx_status explain_missing_code(struct inquest *inquest)
{
    const struct umx_evidence *evidence = inquest->evidence;
    const struct umx_case *matter = inquest->matter;
    UMX_TRY(explain_misses(inquest));
    bool unplaced = !matter->finding_count && !inquest->covered &&
                    evidence->seen & (UMX_SAW_ERROR | UMX_SAW_MISS) &&
                    !(evidence->seen & UMX_SAW_NO_SYMBOL);
    if (unplaced)
        UMX_TRY(explain_by_build(inquest));
    if (matter->devices.count == 0 && evidence->overrides.substitutes.count &&
        inquest->verdict == UMX_FAILS)
        UMX_TRY(explain_override(inquest));
    UMX_TRY(explain_formats(inquest));
    if (unplaced && !matter->finding_count && !inquest->covered && !evidence->named.count)
        UMX_TRY(explain_by_error(inquest));
    return UMX_OK;
}

static const char *summarise(const struct inquest *inquest)
{
    if (inquest->evidence->lines == 0)
        return "The log is empty. The runtime writes to standard error, so add 2>&1 when you save "
               "it.";
    if (inquest->verdict != UMX_FAILS)
        return "The log shows neither a launch nor a failure to load code.";
    if (inquest->covered && !(inquest->evidence->seen & UMX_SAW_REFUSAL))
        return "The log shows a failure, but the targets in it do not show why. The kernel may be "
               "in another library, or be built for the other XNACK mode.";
    return umx_describe_failure(inquest->evidence->seen);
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
    umx_case_conclude(matter, inquest->verdict, UMX_CAUSE_UNKNOWN, summarise(inquest));
    if (inquest->verdict == UMX_UNSETTLED && seen & UMX_SAW_MISSING_LIST && matter->finding_count)
        umx_case_note(matter, "The log shows no launch that failed. The runtime reports this for "
                              "every library, used or not.");
    umx_add_remarks(matter, inquest->evidence);
    if (!umx_case_has_cause(matter))
        umx_ask_for_more(matter, inquest->evidence);
}

static void note_unused_misses(struct umx_case *matter, const struct umx_evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++) {
        const struct umx_report *report = &evidence->reports[i];
        if (report->missed && report->form != UMX_FORM_IMAGES)
            umx_case_note(
                matter, "There is no code for %s in %s, but that caused no failure in this log.",
                umx_devices_list(&matter->devices, report->missed, ", ", false).text,
                report->holding.file ? umx_holding_name(&report->holding).text : "one bundle");
    }
}

static umx_status draw(struct umx_case *matter, const struct umx_evidence *evidence)
{
    struct inquest inquest = {matter,
                              evidence,
                              verdict_of(evidence->seen),
                              any_offers(evidence, UMX_FORM_LISTING),
                              any_offers(evidence, UMX_FORM_TABLE),
                              false};
    matter->packages = evidence->packages;
    umx_take_setting(matter, evidence);
    /* If the program ran on after the misses, and no error is about a code object, the misses did
     * no harm. */
    if (evidence->seen & (UMX_SAW_LAUNCH | UMX_SAW_OTHER_CAUSE) &&
        !(evidence->seen & UMX_SAW_ERROR))
        note_unused_misses(matter, evidence);
    else
        UMX_TRY(explain_missing_code(&inquest));
    UMX_TRY(explain_unified_memory(&inquest));
    if (evidence->seen & UMX_SAW_NO_SYMBOL)
        UMX_TRY(explain_symbol(&inquest));
    UMX_TRY(explain_skipped_gpus(&inquest));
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
    umx_take_setting(matter, &evidence);
    /* Features that the log leaves out get their usual values. */
    for (size_t i = 0; i < matter->devices.count; i++) {
        struct umx_target ids[4], *device = &matter->devices.kinds[i].target;
        size_t count = umx_possible_ids(device, ids);
        *device = ids[count > 1 && !device->xnack && evidence.seen & UMX_SAW_XNACK_REQUEST];
    }
    umx_evidence_free(&evidence);
    return status;
}
