/* The messages of the HIP runtime. */
#include "tools/doctor/reports.h"

#include <ctype.h>

/* ---- The table of ROCm 5 ---- */

/* If the lines have no rank or pid, the tables of all ranks are read as one table. It ends when the
 * last rank has printed its end. */
void umx_read_table_start(const struct umx_hit *hit)
{
    struct umx_report *report = umx_report_latest(hit, UMX_FORM_TABLE);
    if (!(hit->evidence->seen & UMX_SAW_MISS) ||
        isalnum((unsigned char)hit->after[hit->after[0] == ' ']))
        return;
    if (report && report->open > 0 && hit->line->rank < 0 && hit->line->pid < 0)
        report->open++;
    else
        umx_report_start(hit, UMX_FORM_TABLE);
}

void umx_read_table_device(const struct umx_hit *hit)
{
    struct umx_devices *named = &hit->evidence->named;
    struct umx_report *report = umx_report_current(hit, UMX_FORM_TABLE);
    umx_device_set device = umx_name_device(hit->evidence, umx_after(hit->line->text, "amdhsa"));
    if (report && hit->at[1] == 'N')
        report->missed |= device;
    else if (report)
        report->has_match = true;
    bool first_and_alone = report && report == hit->evidence->reports && report->open == 1;
    if (device && first_and_alone && named->gpu_count < UMX_MAX_GPUS) {
        named->gpus[named->gpu_count].kind = __builtin_ctzll(device);
        named->gpus[named->gpu_count].number = (int)named->gpu_count;
        named->gpu_count++;
    }
}

void umx_read_table_entry(const struct umx_hit *hit)
{
    struct umx_report *report = umx_report_current(hit, UMX_FORM_TABLE);
    if (!report || umx_report_offer(report, umx_after(hit->line->text, "amdhsa")) ||
        umx_report_offer(report, hit->after))
        return;
    if (strstr(hit->line->text, "host-"))
        report->has_host = true;
    else
        report->is_damaged = true;
}

/* The same words start and end the table. At the start, they have the runtime's prefix. At the end,
 * they have the error number 209 or no prefix. */
void umx_read_table_edge(const struct umx_hit *hit)
{
    struct umx_report *report = umx_report_latest(hit, UMX_FORM_TABLE);
    if (!hit->line->stamped)
        hit->evidence->seen |= UMX_SAW_ERROR;
    if (report && report->open > 0 && (!hit->line->stamped || strstr(hit->after, "- 209"))) {
        report->open--;
        report->has_last_row |= hit->line->stamped;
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

void umx_read_table_file(const struct umx_hit *hit)
{
    struct umx_report *report = umx_report_latest(hit, UMX_FORM_TABLE);
    const char *path = umx_after(hit->after, "file: ");
    if (report)
        report->closed = true;
    if (path)
        umx_report_name(report, path, path_length(path));
}

/* ---- Misses with no contents: ROCm 6 and 7 ---- */

static struct umx_report *miss_report(const struct umx_hit *hit, const char *path, size_t length)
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
    struct umx_report *report = umx_report_start(hit, UMX_FORM_MISS);
    umx_report_name(report, path, length);
    return report;
}

void umx_read_miss_in_file(const struct umx_hit *hit)
{
    const char *end = strstr(hit->after, hit->pattern->gpu),
               *path = hit->after + (hit->after[0] == ' ');
    if (end)
        umx_report_miss(hit, miss_report(hit, path, end > path ? (size_t)(end - path) : 0), end);
}

void umx_read_miss(const struct umx_hit *hit)
{
    const char *forced = umx_after(hit->after, "HIP_FORCE_SPIRV_CODEOBJECT");
    if (forced && forced[strspn(forced, ":= ")] == '1')
        hit->evidence->seen |= UMX_SAW_FORCED_SPIRV;
    const char *contents = umx_hit_field(hit, hit->pattern->code);
    struct umx_report *report =
        contents ? umx_report_start(hit, UMX_FORM_IMAGES) : miss_report(hit, "", 0);
    umx_report_miss(hit, report, hit->after);
    while (contents)
        contents = umx_report_offer(report, contents);
}

/* An ISA name with nothing before it: a row of ROCm 6's list. */
void umx_read_lone_isa(const struct umx_hit *hit)
{
    struct umx_target target;
    const char *rest = umx_next_target(hit->after, &target);
    if (!rest || strchr(target.processor, '-') || isalnum((unsigned char)rest[rest[0] == ' ']))
        return;
    if (hit->evidence->seen & UMX_SAW_MISSING_LIST && !strstr(hit->line->text, "Name:")) {
        umx_device_set device = umx_name_device(hit->evidence, hit->after);
        /* An earlier line has already reported this GPU. */
        for (size_t i = 0; i < hit->evidence->count; i++)
            if (hit->evidence->reports[i].missed & device)
                return;
        umx_report_miss(hit, umx_report_current(hit, UMX_FORM_MISS), hit->after);
    }
}

/* What follows a shell's prompt is a tool's output, and no longer the runtime's list. */
void umx_read_prompt(const struct umx_hit *hit)
{
    hit->evidence->seen &= ~(unsigned)UMX_SAW_MISSING_LIST;
}

void umx_read_match(const struct umx_hit *hit)
{
    umx_name_device(hit->evidence, hit->after);
}

/* ---- Other messages ---- */

void umx_read_invalid_value(const struct umx_hit *hit)
{
    if (strstr(hit->line->text, "HSA_OVERRIDE_GFX_VERSION"))
        hit->evidence->seen |= UMX_SAW_ERROR | UMX_SAW_BAD_OVERRIDE;
}

void umx_read_result(const struct umx_hit *hit)
{
    const char *launch = strstr(hit->line->text, "Launch");
    if (!launch || launch > hit->at || umx_starts_with(launch, "LaunchHost"))
        return;
    if (umx_starts_with(hit->after, "Success"))
        hit->evidence->seen |= UMX_SAW_LAUNCH;
    else if (umx_starts_with(hit->after, "Error"))
        hit->evidence->seen |= UMX_SAW_CRASH;
}

/* CUDA has the same words, and no XNACK. */
void umx_read_illegal_access(const struct umx_hit *hit)
{
    if (!strcasestr(hit->line->text, "cuda error"))
        hit->evidence->seen |= UMX_SAW_FAULT;
}

void umx_read_symbol(const struct umx_hit *hit)
{
    const char *name = umx_hit_field(hit, hit->pattern->code);
    if (!name || hit->evidence->symbol[0])
        return;
    name += name[0] == ' ';
    snprintf(hit->evidence->symbol, sizeof hit->evidence->symbol, "%.*s",
             (int)strcspn(name, " \"'`"), name);
}
