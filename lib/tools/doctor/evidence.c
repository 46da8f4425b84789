/* Lines are known by their wording, wherever on the line it is, so no prefix has to be understood.
 */
#include "tools/doctor/evidence.h"

#include "base/util.h"
#include "gpus/processors.h"
#include "tools/doctor/lines.h"
#include "tools/doctor/settings.h"

#include <ctype.h>
#include <stdlib.h>

/* Reports past this many are passed over: by then the ranks only repeat one another. */
enum { MAX_REPORTS = 4096 };

/* A line that holds a marker. */
struct hit {
    struct umx_evidence *evidence;
    const struct umx_line *line;
    const char *at, *after; /* The marker's start and end. */
};

/* A terminal's width can end a line within an id, and what is left must not pass for another. */
static bool is_cut_short(const struct umx_target *target, const char *rest)
{
    if (!rest[0])
        return !umx_processor_named(target->processor) &&
               strlen(target->processor) < strlen("gfx1030");
    return rest[0] == ':' && rest[1] &&
           (umx_starts_with(":sramecc", rest) || umx_starts_with(":xnack", rest));
}

/* Reads the next target id in the text. @return What follows it, or NULL. */
static const char *next_target(const char *text, struct umx_target *target)
{
    for (const char *at = text; at && *at; at++) {
        size_t length =
            at > text && isalnum((unsigned char)at[-1]) ? 0 : umx_target_scan(at, target);
        if (length)
            return is_cut_short(target, at + length) ? NULL : at + length;
    }
    return NULL;
}

static umx_device_set name_device(struct umx_evidence *evidence, const char *text)
{
    struct umx_target target;
    int number = next_target(text, &target) ? umx_devices_add(&evidence->named, &target) : -1;
    return number < 0 ? 0 : UMX_DEVICE_BIT(number);
}

static struct umx_report *start(const struct hit *hit, enum umx_report_form form)
{
    struct umx_evidence *evidence = hit->evidence;
    if (UMX_GROW(evidence->reports, evidence->count, MAX_REPORTS, "reports"))
        return NULL;
    struct umx_report *report = &evidence->reports[evidence->count - 1];
    *report = (struct umx_report){
        .form = form, .rank = hit->line->rank, .pid = hit->line->pid, .open = 1};
    return report;
}

/* The latest report of a form from the line's own process. */
static struct umx_report *latest(const struct hit *hit, enum umx_report_form form)
{
    for (size_t i = hit->evidence->count; i-- > 0;) {
        struct umx_report *report = &hit->evidence->reports[i];
        if (report->form == form && report->rank == hit->line->rank &&
            (report->pid == hit->line->pid || hit->line->pid < 0))
            return report;
    }
    return NULL;
}

static struct umx_report *current(const struct hit *hit, enum umx_report_form form)
{
    struct umx_report *report = latest(hit, form);
    return report && report->open > 0 ? report : start(hit, form);
}

static void name_file(struct umx_report *report, const char *name, size_t length)
{
    if (report && length && !report->holding.file)
        report->holding.file = strndup(name, length);
}

/* Offers the next target id in the text. @return What follows it, or NULL. */
static const char *offer(struct umx_report *report, const char *text)
{
    struct umx_target target;
    const char *rest = next_target(text, &target);
    if (rest && report)
        umx_holding_offer(&report->holding,
                          &(struct umx_offer){.target = target, .built_for = target});
    return rest;
}

static void miss(const struct hit *hit, struct umx_report *report, const char *text)
{
    umx_device_set device = name_device(hit->evidence, text);
    if (report)
        report->missed |= device;
}

/* ---- The table of ROCm 5 ---- */

/* Ranks that nothing tells apart share one table, which ends when the last of them ends it. */
static void table_start(const struct hit *hit)
{
    struct umx_report *report = latest(hit, UMX_FORM_TABLE);
    if (!(hit->evidence->seen & UMX_SAW_MISS) ||
        isalnum((unsigned char)hit->after[hit->after[0] == ' ']))
        return;
    if (report && report->open > 0 && hit->line->rank < 0 && hit->line->pid < 0)
        report->open++;
    else
        start(hit, UMX_FORM_TABLE);
}

static void table_device(const struct hit *hit)
{
    struct umx_devices *named = &hit->evidence->named;
    struct umx_report *report = current(hit, UMX_FORM_TABLE);
    umx_device_set device = name_device(hit->evidence, umx_after(hit->line->text, "amdhsa"));
    if (report && hit->at[1] == 'N')
        report->missed |= device;
    bool first_and_alone = report && report == hit->evidence->reports && report->open == 1;
    if (device && first_and_alone && named->gpu_count < UMX_MAX_GPUS) {
        named->gpus[named->gpu_count].kind = __builtin_ctzll(device);
        named->gpus[named->gpu_count].number = (int)named->gpu_count;
        named->gpu_count++;
    }
}

static void table_entry(const struct hit *hit)
{
    struct umx_report *report = current(hit, UMX_FORM_TABLE);
    if (!offer(report, hit->after) && !offer(report, umx_after(hit->line->text, "amdhsa")) &&
        report)
        report->has_host |= strstr(hit->line->text, "host-") != NULL;
}

/* The same words open the table, with a prefix, and close it, with a number or with no prefix. */
static void table_edge(const struct hit *hit)
{
    struct umx_report *report = latest(hit, UMX_FORM_TABLE);
    if (!hit->line->stamped)
        hit->evidence->seen |= UMX_SAW_ERROR;
    if (report && report->open > 0 && (!hit->line->stamped || strstr(hit->after, "- 209"))) {
        report->open--;
        report->closed = true;
    }
}

static size_t path_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && strchr("\"'`|, ", path[length - 1]))
        length--;
    return length;
}

static void table_file(const struct hit *hit)
{
    struct umx_report *report = latest(hit, UMX_FORM_TABLE);
    const char *path = umx_after(hit->after, "file: ");
    if (report)
        report->closed = true;
    if (path)
        name_file(report, path, path_length(path));
}

/* ---- Misses with no contents: ROCm 6 and 7 ---- */

static struct umx_report *miss_report(const struct hit *hit, const char *path, size_t length)
{
    for (size_t i = hit->evidence->count; i-- > 0;) {
        struct umx_report *report = &hit->evidence->reports[i];
        const char *file = report->holding.file ? report->holding.file : "";
        if (report->form == UMX_FORM_MISS && strlen(file) == length &&
            strncmp(file, path, length) == 0) {
            report->rank = hit->line->rank;
            report->pid = hit->line->pid;
            return report;
        }
    }
    struct umx_report *report = start(hit, UMX_FORM_MISS);
    name_file(report, path, length);
    return report;
}

static void missed_in_file(const struct hit *hit)
{
    const char *end = strstr(hit->after, " for ISA"), *path = hit->after + (hit->after[0] == ' ');
    if (end)
        miss(hit, miss_report(hit, path, end > path ? (size_t)(end - path) : 0), end);
}

static void missed_device(const struct hit *hit)
{
    const char *forced = umx_after(hit->after, "HIP_FORCE_SPIRV_CODEOBJECT");
    if (forced && forced[strspn(forced, ":= ")] == '1')
        hit->evidence->seen |= UMX_SAW_FORCED_SPIRV;
    miss(hit, miss_report(hit, "", 0), hit->after);
}

/* An ISA name with nothing before it: a row of ROCm 6's list, or of rocminfo. */
static void lone_isa(const struct hit *hit)
{
    struct umx_target target;
    const char *rest = next_target(hit->after, &target);
    if (!rest || strchr(target.processor, '-') || isalnum((unsigned char)rest[rest[0] == ' ']))
        return;
    if (strstr(hit->line->text, "Name:")) {
        umx_devices_add(&hit->evidence->rocminfo, &target);
    } else if (hit->evidence->seen & UMX_SAW_MISSING_LIST) {
        umx_device_set device = name_device(hit->evidence, hit->after);
        for (size_t i = 0; i < hit->evidence->count; i++) /* Its own line has been seen. */
            if (hit->evidence->reports[i].missed & device)
                return;
        miss(hit, current(hit, UMX_FORM_MISS), hit->after);
    }
}

/* What follows a shell's prompt is a tool's output, and no longer the runtime's list. */
static void prompt(const struct hit *hit)
{
    hit->evidence->seen &= ~(unsigned)UMX_SAW_MISSING_LIST;
}

static void matched_device(const struct hit *hit)
{
    name_device(hit->evidence, hit->after);
}

/* ---- Code and device on one line ---- */

static void compare(const struct hit *hit, const char *code, const char *device, bool apart)
{
    struct umx_report *report = apart ? start(hit, UMX_FORM_IMAGES) : current(hit, UMX_FORM_IMAGES);
    offer(report, code);
    miss(hit, report, device);
    if (report)
        report->open = !apart;
    if (report && !apart)
        report->holding.container = UMX_CONTAINER_OFFLOAD;
}

static void module_refused(const struct hit *hit)
{
    compare(hit, umx_after(hit->line->text, "program ISA"), hit->after, true);
}

static void gcc_image(const struct hit *hit)
{
    compare(hit, umx_after(hit->line->text, "object ISA"), hit->after, true);
}

static void old_openmp_image(const struct hit *hit)
{
    compare(hit, umx_after(hit->after, "image:"), umx_after(hit->after, "device:"), false);
}

static void openmp_image(const struct hit *hit)
{
    compare(hit, hit->after, umx_after(hit->after, "[Env"), false);
}

static void openmp_list(const struct hit *hit)
{
    struct umx_report *report = current(hit, UMX_FORM_IMAGES);
    if (report)
        report->holding.container = UMX_CONTAINER_OFFLOAD;
    for (const char *rest = hit->after; rest;)
        rest = offer(report, rest);
}

/* ---- Libraries that keep their kernels in files ---- */

static struct umx_report *data_report(const struct hit *hit)
{
    for (size_t i = 0; i < hit->evidence->count; i++)
        if (hit->evidence->reports[i].holding.kind == UMX_HOLDS_DATA)
            return &hit->evidence->reports[i];
    struct umx_report *report = start(hit, UMX_FORM_IMAGES);
    if (report)
        *report = (struct umx_report){.form = UMX_FORM_IMAGES, .holding.kind = UMX_HOLDS_DATA};
    return report;
}

static void tensile_missing(const struct hit *hit)
{
    const char *path = strchr(hit->after, '/'), *end = strstr(hit->after, "/TensileLibrary");
    if (!strstr(hit->after, "TensileLibrary"))
        return;
    struct umx_report *report = data_report(hit);
    hit->evidence->seen |= UMX_SAW_ERROR;
    name_file(report, path, end ? (size_t)(end - path) : 0);
    miss(hit, report, umx_after(hit->after, "GPU arch"));
}

static void tensile_file(const struct hit *hit)
{
    for (size_t i = 0; i < hit->evidence->count; i++)
        if (hit->evidence->reports[i].holding.kind == UMX_HOLDS_DATA)
            offer(&hit->evidence->reports[i], hit->after);
}

static void kpack_failed(const struct hit *hit)
{
    enum { NO_ARCHIVE = 13, NO_ARCHITECTURE = 14 };
    long code = strtol(hit->after, NULL, 10);
    struct umx_report *report =
        code == NO_ARCHIVE || code == NO_ARCHITECTURE ? data_report(hit) : NULL;
    if (report)
        report->holding.container = UMX_CONTAINER_KPACK;
    miss(hit, report, hit->after);
}

/* ---- What the user pasted beside the log ---- */

static bool has_offer(const struct umx_report *report, const struct umx_target *target)
{
    for (size_t i = 0; i < report->holding.count; i++)
        if (umx_target_equal(&report->holding.offers[i].target, target))
            return true;
    return false;
}

/* A listing goes on to the next bundle where an entry comes again. */
static void listed_entry(const struct hit *hit)
{
    struct umx_report *report = latest(hit, UMX_FORM_LISTING);
    struct umx_target target;
    bool host = umx_starts_with(hit->at, "host-");
    const char *path = umx_after(hit->after, "file://");
    if (host ? !strstr(hit->after, "-linux") : !next_target(hit->after, &target))
        return;
    if (hit->line->stamped) { /* A row of the runtime's table, whose end was folded or cut off. */
        offer(latest(hit, UMX_FORM_TABLE), hit->after);
        return;
    }
    if (!report || (host ? report->has_host : has_offer(report, &target)))
        report = start(hit, UMX_FORM_LISTING);
    if (report && host)
        report->has_host = true;
    else
        offer(report, hit->after);
    if (path)
        name_file(report, path, strcspn(path, "#"));
}

/* llvm-objdump --offloading gives an OpenMP image a row "arch gfx90a". */
static void listed_image(const struct hit *hit)
{
    offer(current(hit, UMX_FORM_LISTING), hit->at);
}

static void compiler_command(const struct hit *hit)
{
    struct umx_report *report = start(hit, UMX_FORM_COMMAND);
    struct umx_text flag = umx_text("%.*s", (int)(hit->after - hit->at), hit->at);
    const char *output = umx_after(hit->line->text, " -o ");
    for (const char *rest = hit->after; rest;) {
        rest += strspn(rest, "\"'");
        if (umx_starts_with(rest, "gfx"))
            offer(report, rest);
        rest += strcspn(rest, ", ");
        rest = rest[0] == ',' ? rest + 1 : umx_after(rest, flag.text);
    }
    if (output)
        name_file(report, output, strcspn(output, " "));
}

static void invalid_value(const struct hit *hit)
{
    if (strstr(hit->line->text, "HSA_OVERRIDE_GFX_VERSION"))
        hit->evidence->seen |= UMX_SAW_ERROR | UMX_SAW_BAD_OVERRIDE;
}

static void call_returned(const struct hit *hit)
{
    const char *launch = strstr(hit->line->text, "Launch");
    if (launch && launch < hit->at && !umx_starts_with(launch, "LaunchHost"))
        hit->evidence->seen |=
            umx_starts_with(hit->after, "Success") ? UMX_SAW_LAUNCH : UMX_SAW_CRASH;
}

/* CUDA has the same words, and no XNACK. */
static void illegal_access(const struct hit *hit)
{
    if (!strcasestr(hit->line->text, "cuda error"))
        hit->evidence->seen |= UMX_SAW_FAULT;
}

enum { GPU_FAULT = UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE | UMX_SAW_FAULT };

/* The first rule whose marker a line holds is the only one that reads it. */
static const struct rule {
    const char *marker;
    void (*read)(const struct hit *hit);
    unsigned shows;
} rules[] = {
    {"Unable to find code object", table_edge, UMX_SAW_MISS},
    {"n't find binary for", table_file, UMX_SAW_MISS},
    {"[Not Found]", table_device, UMX_SAW_MISS},
    {"[Found]", table_device, 0},
    {"ode object targetID is", table_entry, 0},
    {"[code object v", table_entry, 0},
    {"[Unsupported]", table_entry, 0},
    {"Devices:", table_start, 0},
    {"Cannot find CO in the bundle", missed_in_file, 0},
    {"Missing CO for these ISAs", NULL, UMX_SAW_MISSING_LIST},
    {"init: Returned hipErrorNoBinaryForGpu", NULL, 0},
    {"continue parsing remaining modules", NULL, 0},
    {"No compatible code objects found", missed_device, UMX_SAW_MISS | UMX_SAW_ROCM_7},
    {"code object for device:", matched_device, 0},
    {"not compatible with the device ISA", module_refused, UMX_SAW_ERROR},
    {"does not match GPU ISA", gcc_image, UMX_SAW_ERROR},
    {"Possible gpu arch mismatch", old_openmp_image, UMX_SAW_ERROR},
    {"[Image:", openmp_image, 0},
    {"No images found compatible", openmp_list, UMX_SAW_ERROR},
    {"rocBLAS error:", tensile_missing, UMX_SAW_CRASH},
    {"TensileLibrary_", tensile_file, 0},
    {"kpack_load_code_object failed with error:", kpack_failed, UMX_SAW_ERROR},
    {"ROCM_KPACK_ENABLED=OFF", NULL, UMX_SAW_ERROR | UMX_SAW_NO_KPACK},
    {"Failed to decompress input", NULL, UMX_SAW_ERROR | UMX_SAW_UNPACKING},
    {"Could not decompress embedded", NULL, UMX_SAW_ERROR | UMX_SAW_UNPACKING},
    {"ACTION_UNBUNDLE) failed", NULL, UMX_SAW_ERROR | UMX_SAW_UNPACKING},
    {"pressed mode which", NULL, UMX_SAW_ERROR | UMX_SAW_UNPACKING | UMX_SAW_OLD_COMGR},
    {"LoaderError: symbol", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL | UMX_SAW_UNDEFINED},
    {"unsupported code object version", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL | UMX_SAW_TOO_NEW},
    {"HSA_STATUS_ERROR_INVALID_CODE_OBJECT", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"Could not find the program ISA", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"failed to get code object ISA name", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"Code Object loading failed", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"Failure to load binary image", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"code object has invalid header", NULL, UMX_SAW_ERROR | UMX_SAW_REFUSAL},
    {"HSA_STATUS_ERROR_INVALID_ISA", NULL, UMX_SAW_ERROR},
    {"ErrorNoBinaryForGpu", NULL, UMX_SAW_ERROR},
    {"ErrorInvalidDeviceFunction", NULL, UMX_SAW_ERROR},
    {"ErrorInvalidImage", NULL, UMX_SAW_ERROR},
    {"ErrorInvalidKernelFile", NULL, UMX_SAW_ERROR},
    {"ErrorSharedObjectInitFailed", NULL, UMX_SAW_ERROR},
    {"nvalid device function", NULL, UMX_SAW_ERROR},
    {"evice kernel image is invalid", NULL, UMX_SAW_ERROR},
    {"o kernel image is available", NULL, UMX_SAW_ERROR},
    {"nvalid kernel file", NULL, UMX_SAW_ERROR},
    {"hared object initialization failed", NULL, UMX_SAW_ERROR},
    {"omptarget fatal error", NULL, UMX_SAW_ERROR},
    {"hipErrorIllegalAddress", NULL, GPU_FAULT},
    {"Memory Fault Error", NULL, GPU_FAULT},
    {"ErrorIllegalAddress", NULL, UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE},
    {"illegal memory access", illegal_access, UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE},
    {"ErrorLaunchFailure", NULL, UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE},
    {"unspecified launch failure", NULL, UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE},
    {": Returned hip", call_returned, 0},
    {"Memory access fault", NULL, GPU_FAULT},
    {"out of memory", NULL, UMX_SAW_CRASH | UMX_SAW_OTHER_CAUSE},
    {"no error", NULL, 0},
    {"HIP error", NULL, UMX_SAW_CRASH},
    {"hip error", NULL, UMX_SAW_CRASH},
    {"CUDA error", NULL, UMX_SAW_CRASH},
    {"ROCm error", NULL, UMX_SAW_CRASH},
    {"SIGSEGV", NULL, UMX_SAW_CRASH | UMX_SAW_SEGFAULT},
    {"egmentation fault", NULL, UMX_SAW_CRASH | UMX_SAW_SEGFAULT},
    {"segfault at", NULL, UMX_SAW_CRASH | UMX_SAW_SEGFAULT},
    {"SIGABRT", NULL, UMX_SAW_CRASH},
    {"core dumped", NULL, UMX_SAW_CRASH},
    {"Aborted", NULL, UMX_SAW_CRASH},
    {"Exited with exit code", NULL, UMX_SAW_CRASH},
    {"exited with non-zero status", NULL, UMX_SAW_CRASH},
    {"exited on signal", NULL, UMX_SAW_CRASH},
    {" is invalid", invalid_value, 0},
    {"--offload-arch=", compiler_command, 0},
    {"--amdgpu-target=", compiler_command, 0},
    {"hipv4-amdgcn-", listed_entry, 0},
    {"hip-amdgcn-", listed_entry, 0},
    {"hcc-amdgcn-", listed_entry, 0},
    {"-spirv64-amd-", listed_entry, 0},
    {"host-", listed_entry, 0},
    {"arch gfx", listed_image, 0},
    {"$ ", prompt, 0},
    {"amdgcn-amd-amdhsa-", lone_isa, 0},
};

static umx_status read_line(const struct umx_line *line, void *context)
{
    struct umx_evidence *evidence = context;
    umx_settings_read(evidence, line->text);
    for (const struct rule *rule = rules; rule < rules + UMX_COUNT(rules); rule++) {
        const char *at = strstr(line->text, rule->marker);
        if (!at)
            continue;
        if (rule->shows & UMX_SAW_MISS) /* An earlier launch says nothing of this bundle. */
            evidence->seen &= ~(unsigned)UMX_SAW_LAUNCH;
        evidence->seen |= rule->shows;
        if (rule->read)
            rule->read(&(struct hit){evidence, line, at, at + strlen(rule->marker)});
        break;
    }
    return UMX_OK;
}

umx_status umx_evidence_read(struct umx_evidence *evidence, FILE *log)
{
    return umx_lines_visit(log, read_line, evidence);
}

void umx_evidence_free(struct umx_evidence *evidence)
{
    for (size_t i = 0; i < evidence->count; i++) {
        free(evidence->reports[i].holding.offers);
        free((char *)evidence->reports[i].holding.file);
    }
    free(evidence->reports);
}
