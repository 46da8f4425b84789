#include "tools/doctor/reports.h"

#include "gpus/processors.h"

#include <ctype.h>
#include <stdlib.h>

/* Later reports are ignored. In so long a log, the ranks only repeat one another. */
enum { MAX_REPORTS = 4096 };

/* A line can be cut off inside an id. The rest, such as gfx90 from gfx90a, must not be read as
 * another id. */
static bool is_cut_short(const struct umx_target *target, const char *rest)
{
    const char *name = target->processor;
    for (const struct umx_processor *known = umx_processors; known->name; known++)
        if (umx_starts_with(known->name, name) && !umx_processor_named(name))
            return true;
    return rest[0] == ':' && rest[1] &&
           (umx_starts_with(":sramecc", rest) || umx_starts_with(":xnack", rest));
}

const char *umx_next_target(const char *text, struct umx_target *target)
{
    for (const char *at = text; at && *at; at++) {
        size_t length =
            at > text && isalnum((unsigned char)at[-1]) ? 0 : umx_target_scan(at, target);
        if (length)
            return is_cut_short(target, at + length) ? NULL : at + length;
    }
    return NULL;
}

umx_device_set umx_name_device(struct umx_evidence *evidence, const char *text)
{
    struct umx_target target;
    int number = umx_next_target(text, &target) ? umx_devices_add(&evidence->named, &target) : -1;
    return number < 0 ? 0 : UMX_DEVICE_BIT(number);
}

struct umx_report *umx_report_start(const struct umx_hit *hit, enum umx_report_form form)
{
    struct umx_evidence *evidence = hit->evidence;
    if (UMX_GROW(evidence->reports, evidence->count, MAX_REPORTS, "reports"))
        return NULL;
    struct umx_report *report = &evidence->reports[evidence->count - 1];
    *report = (struct umx_report){
        .form = form, .rank = hit->line->rank, .pid = hit->line->pid, .open = 1};
    return report;
}

struct umx_report *umx_report_latest(const struct umx_hit *hit, enum umx_report_form form)
{
    for (size_t i = hit->evidence->count; i-- > 0;) {
        struct umx_report *report = &hit->evidence->reports[i];
        if (report->form == form && report->rank == hit->line->rank &&
            (report->pid == hit->line->pid || hit->line->pid < 0))
            return report;
    }
    return NULL;
}

struct umx_report *umx_report_current(const struct umx_hit *hit, enum umx_report_form form)
{
    struct umx_report *report = umx_report_latest(hit, form);
    return report && report->open > 0 ? report : umx_report_start(hit, form);
}

void umx_report_name(struct umx_report *report, const char *name, size_t length)
{
    if (report && length && !report->holding.file)
        report->holding.file = strndup(name, length);
}

const char *umx_report_offer(struct umx_report *report, const char *text)
{
    struct umx_target target;
    const char *rest = umx_next_target(text, &target);
    if (rest && report)
        umx_holding_offer(&report->holding,
                          &(struct umx_offer){.target = target, .built_for = target});
    return rest;
}

void umx_report_miss(const struct umx_hit *hit, struct umx_report *report, const char *text)
{
    umx_device_set device = umx_name_device(hit->evidence, text);
    if (report)
        report->missed |= device;
}

const char *umx_hit_field(const struct umx_hit *hit, const char *phrase)
{
    return phrase ? umx_after(hit->line->text, phrase) : hit->at;
}

bool umx_lists_processor(const struct umx_gpu_list *list, const char *processor)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->gpus[i].target.processor, processor) == 0)
            return true;
    return false;
}
