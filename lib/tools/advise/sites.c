#include "tools/advise/sites.h"

#include "base/error.h"
#include "base/json.h"
#include "base/list.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/advise/answer.h"
#include "tools/advise/files.h"
#include "tools/advise/kokkos.h"
#include "tools/advise/names.h"
#include "tools/advise/omp_answer.h"
#include "tools/advise/overlap.h"
#include "tools/advise/summary.h"
#include "tools/trace/coverage.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/** The copies of malloc memory, and the faults that they took with XNACK on. */
struct pageable {
    double copies, bytes;
    double faulted_blocks, faulted_bytes;
};

struct reading {
    struct umx_sites *sites;
    size_t files;
    json_t *index; /**< A site's number, by its offsets and by its lines. */
    struct umx_census census;
    struct pageable pageable;
    json_t *lead;    /**< The `machine`, `program`, `basis` and `coverage` of one trace. */
    json_t *reasons; /**< Its keys say why some trace is not whole. */
    enum coverage least, most;
    bool has_errors; /**< Among the findings. */
};

static struct umx_call_site *site_at(const struct reading *reading, const char *key)
{
    const json_t *number = json_object_get(reading->index, key);
    return number ? &reading->sites->items[json_integer_value(number)] : NULL;
}

/* The compiler unrolls a loop into calls that have the same lines. Two arrays that are allocated
 * on one line have them too, but live side by side. */
static bool is_next_turn(const struct umx_call_site *site, const struct umx_entry *entry,
                         size_t file)
{
    return site && site->seen.file == file && site->seen.pid == entry->pid &&
           site->last_death < entry->born;
}

static struct umx_call_site *add_site(struct umx_sites *sites, json_t *object)
{
    struct umx_call_site *site = UMX_APPEND(sites->items, sites->count);
    *site = (struct umx_call_site){.first = json_incref(object),
                                   .site = json_object_get(object, "site"),
                                   .call = json_object_get(object, "call"),
                                   .variable = json_object_get(object, "variable")};
    return site;
}

static struct umx_text key_of(const struct umx_entry *entry, char sort, uint64_t identity)
{
    return umx_text("%c%" PRIx64 " %s %.200s", sort, identity, entry->kind, entry->variable);
}

/* Blocks with no call site, such as the stack's, are one site for each kind and variable. */
static struct umx_call_site *site_for(struct reading *reading, json_t *object,
                                      const struct umx_entry *entry, json_t *frames)
{
    struct umx_stack_identity identity = umx_stack_identity_of(frames);
    struct umx_text offsets = key_of(entry, 'o', identity.offsets);
    struct umx_text lines = key_of(entry, 'l', identity.lines);
    struct umx_call_site *site = site_at(reading, offsets.text);
    if (!site && is_next_turn(site_at(reading, lines.text), entry, reading->files))
        site = site_at(reading, lines.text);
    if (!site) {
        site = add_site(reading->sites, object);
        umx_census_add(&reading->census, frames);
    }
    umx_json_set_count(reading->index, offsets.text, (uint64_t)(site - reading->sites->items));
    umx_json_set_count(reading->index, lines.text, (uint64_t)(site - reading->sites->items));
    return site;
}

static void count_pageable(struct pageable *pageable, const struct umx_entry *entry,
                           const struct umx_trace_facts *facts)
{
    const struct umx_entry_copies in = entry->use.copies_in, out = entry->use.copies_out;
    double bytes = in.pageable_bytes + out.pageable_bytes;
    /* All the copies of such a site are priced as pageable, so all of them share the cost of the
     * faults. */
    pageable->copies += bytes > 0 ? entry->count * (in.count + out.count) : 0;
    pageable->bytes += entry->count * bytes;
    if (umx_entry_kind(entry) != UMX_KIND_SYSTEM || !umx_entry_is_only_copied(entry, facts))
        return;
    pageable->faulted_blocks += entry->faults > 0 ? entry->count : 0;
    pageable->faulted_bytes += entry->bytes_to_device;
}

static umx_status take_allocations(struct reading *reading, const json_t *trace, const char *path)
{
    struct umx_trace_facts facts = umx_trace_facts_of(trace, reading->files);
    const json_t *allocations = json_object_get(trace, "allocations");
    for (size_t i = 0; i < json_array_size(allocations) && reading->sites->count <= UMX_MOST_SITES;
         i++) {
        json_t *object = json_array_get(allocations, i);
        if (umx_omp_owns(trace, object))
            continue;
        struct umx_entry entry = umx_entry_read(object);
        json_t *frames = entry.site.known ? umx_site_frames(json_object_get(object, "site")) : NULL;
        struct umx_call_site *site = site_for(reading, object, &entry, frames);
        umx_kokkos_discount(&entry, frames);
        json_decref(frames);
        site->last_death = entry.died > 0 ? entry.died : INFINITY;
        umx_seen_add(&site->seen, &entry, &facts);
        count_pageable(&reading->pageable, &entry, &facts);
    }
    json_decref(facts.findings);
    if (reading->sites->count > UMX_MOST_SITES)
        return umx_fail(UMX_ERR_INVALID, "%.400s: more call sites than the limit of %d", path,
                        UMX_MOST_SITES);
    return UMX_OK;
}

static const char *platform_of(const json_t *trace)
{
    return umx_json_get_text(json_object_get(json_object_get(trace, "machine"), "gpu"), "platform");
}

static const char *mode_of(const json_t *trace)
{
    return umx_json_get_text(json_object_get(trace, "machine"), "xnack");
}

/* The trace of a rank that never used the GPU names no GPU. The first trace that names one is used
 * for the whole job. */
static umx_status take_machine(struct reading *reading, const json_t *trace, const char *path)
{
    static const char *const keys[] = {"machine", "program",   "basis", "coverage",
                                       "kernels", "transfers", "calls"};
    const json_t *lead = reading->lead;
    if (!platform_of(lead)[0]) {
        json_object_clear(reading->lead);
        for (size_t i = 0; i < UMX_COUNT(keys); i++)
            if (json_object_get(trace, keys[i]))
                json_object_set(reading->lead, keys[i], json_object_get(trace, keys[i]));
    }
    if (!platform_of(trace)[0] || (strcmp(platform_of(trace), platform_of(lead)) == 0 &&
                                   strcmp(mode_of(trace), mode_of(lead)) == 0))
        return UMX_OK;
    return umx_fail(UMX_ERR_INVALID,
                    "%.300s is of %.40s with XNACK %.20s, and an earlier trace of %.40s with XNACK "
                    "%.20s; a folder has to hold the ranks of one run",
                    path, platform_of(trace), mode_of(trace), platform_of(lead), mode_of(lead));
}

static umx_status take_trace(void *context, const json_t *trace, const char *path)
{
    struct reading *reading = context;
    enum coverage coverage = coverage_of(trace);
    json_t *reason, *finding;
    size_t i;
    UMX_TRY(take_machine(reading, trace, path));
    UMX_TRY(take_allocations(reading, trace, path));
    UMX_TRY(umx_omp_job_add(&reading->sites->openmp, trace, path));
    if (coverage < reading->least)
        json_object_set(reading->lead, "coverage", json_object_get(trace, "coverage"));
    reading->least = coverage < reading->least ? coverage : reading->least;
    reading->most = coverage > reading->most ? coverage : reading->most;
    json_array_foreach (coverage_reasons(trace), i, reason)
        json_object_set_new(reading->reasons, json_string_value(reason), json_true());
    json_array_foreach (json_object_get(trace, "findings"), i, finding)
        reading->has_errors |= umx_json_says(finding, "severity", "error");
    reading->files++;
    return UMX_OK;
}

static umx_status node_of_trace(const struct reading *reading, const char *path,
                                umx_workload *given, struct umx_node *node)
{
    const char *xnack = mode_of(reading->lead);
    const json_t *gpu = json_object_get(json_object_get(reading->lead, "machine"), "gpu");
    if (!given->xnack)
        given->xnack = umx_target_mode(given->target);
    if (!given->xnack && (strcmp(xnack, "on") == 0 || strcmp(xnack, "off") == 0))
        given->xnack = strcmp(xnack, "on") == 0 ? UMX_XNACK_ON : UMX_XNACK_OFF;
    if (given->target || given->profile)
        return umx_node_of(given, node);
    given->target = platform_of(reading->lead);
    if (!given->device_memory)
        given->device_memory =
            (size_t)fmin(fmax(umx_json_get_number(gpu, "memory_bytes"), 0), 1e18);
    if (!given->target[0] && reading->most == COVERAGE_NONE)
        return umx_fail(
            UMX_ERR_INVALID,
            "%.300s: this trace saw nothing and names no GPU; trace again, or give --target", path);
    if (umx_node_of(given, node))
        return umx_fail(UMX_ERR_INVALID,
                        "%.400s: key \"machine.gpu.platform\": '%.40s' is not a known target; give "
                        "--target or --profile",
                        path, given->target);
    return UMX_OK;
}

/* Whether a copy faults malloc memory in depends on the release, and the trace shows it. A small
 * block stays on the host and faults once. A large one moves, as often as the CPU takes it back. */
static void price_faulting_copies(struct umx_node *node, const struct pageable *seen)
{
    const struct umx_curve *faults = &node->rates[UMX_RATE_FAULT];
    if (!node->xnack || !(seen->faulted_blocks > 0 && seen->bytes > 0 && seen->copies > 0) ||
        !faults->count || !node->rates[UMX_RATE_PINNED_IN].count)
        return;
    double small = fmin(seen->faulted_blocks / seen->copies, 1);
    double large = fmax(small, fmin(seen->faulted_bytes / seen->bytes, 1));
    struct umx_curve curve = {
        .basis = UMX_BASIS_MODELLED,
        .source = faults->source,
        .assumption = "A copy of malloc memory is priced as a copy of pinned memory, plus its "
                      "share of the page faults that such copies caused in the trace."};
    for (const struct umx_point *at = faults->points; at < faults->points + faults->count; at++)
        umx_curve_add(&curve, at->bytes,
                      umx_curve_seconds(&node->rates[UMX_RATE_PINNED_IN], at->bytes) +
                          at->seconds * (at->bytes < UMX_MIB ? small : large));
    node->rates[UMX_RATE_PAGEABLE_IN] = node->rates[UMX_RATE_PAGEABLE_OUT] = curve;
}

static void note_coverage(json_t *document, const struct reading *reading)
{
    const char *reason;
    json_t *value;
    if (reading->least != COVERAGE_WHOLE && reading->most != COVERAGE_NONE)
        umx_adviser_say(document, "notes",
                        "The trace saw only a part of the run, and the advice is for that part. A "
                        "buffer may be used in other ways too, even where it says \"keep it\".");
    json_object_foreach (reading->reasons, reason, value)
        umx_adviser_say(document, "notes", reason);
}

static json_t *source_json(const struct reading *reading, const char *path)
{
    json_t *source = json_object();
    umx_json_set_text(source, "file", path);
    umx_json_set_text(source, "basis",
                      umx_json_says(reading->lead, "basis", "measured") ? "measured" : "modelled");
    json_object_set(source, "coverage", json_object_get(reading->lead, "coverage"));
    umx_json_set_count(source, "files", reading->files);
    json_object_set_new(source, "scale", json_real(reading->sites->given.scale));
    return source;
}

static json_t *new_document(const struct reading *reading, const char *path,
                            const umx_workload *asked)
{
    const struct umx_sites *sites = reading->sites;
    json_t *document = umx_adviser_new(&sites->node, asked);
    json_object_set_new(document, "trace", source_json(reading, path));
    note_coverage(document, reading);
    if (reading->has_errors)
        umx_adviser_say(document, "notes",
                        "The trace has errors among its findings, and another allocator may not "
                        "cure them. `umx report` lists them.");
    if (reading->files > 1)
        umx_adviser_say(document, "notes",
                        umx_text("The %zu traces are taken as ranks that run side by side. Each "
                                 "site's times are those of its busiest rank.",
                                 reading->files)
                            .text);
    if (sites->given.scale != 1)
        umx_adviser_say(document, "notes",
                        umx_text("Sizes are %g times those in the trace. Blocks under 4 KiB, and "
                                 "the number of kernels, are as they were.",
                                 sites->given.scale)
                            .text);
    if (!asked->xnack && sites->node.has_xnack && !sites->node.xnack)
        umx_adviser_say(document, "notes", "The trace has no XNACK mode, so off is assumed.");
    if (!asked->shared && !umx_omp_job_is_all(&sites->openmp))
        umx_adviser_say(
            document, "notes",
            "A trace does not show whether the CPU uses a buffer during a kernel. It is "
            "assumed not to; if it does, add --shared.");
    return document;
}

static int more_urgent_first(const void *left, const void *right)
{
    const struct umx_call_site *a = *(const struct umx_call_site *const *)left;
    const struct umx_call_site *b = *(const struct umx_call_site *const *)right;
    if (a->decision.verdict != b->decision.verdict)
        return a->decision.verdict < b->decision.verdict ? -1 : 1;
    if (umx_site_saves(a) != umx_site_saves(b))
        return umx_site_saves(a) > umx_site_saves(b) ? -1 : 1;
    return a < b ? -1 : 1;
}

static void judge_all(struct umx_sites *sites, const struct reading *reading)
{
    for (size_t i = 0; i < sites->count; i++) {
        struct umx_call_site *site = &sites->items[i];
        if (site->site)
            site->name = umx_json_text(umx_site_name(&reading->census, site->site).text);
        umx_site_judge(site, &sites->given, &sites->node);
    }
    if (reading->files == 1)
        umx_allow_for_overlap(sites, reading->lead);
}

static void order_by_urgency(struct umx_sites *sites)
{
    sites->urgent = calloc(sites->count + 1, sizeof(const struct umx_call_site *));
    for (size_t i = 0; i < sites->count; i++) {
        const struct umx_call_site *site = sites->urgent[i] = &sites->items[i];
        sites->has_conflict |= site->decision.verdict == UMX_RULING_FIX && !site->decision.best;
    }
    qsort(sites->urgent, sites->count, sizeof(const struct umx_call_site *), more_urgent_first);
}

static json_t *make_entry(void *context, size_t index)
{
    const struct umx_sites *sites = context;
    return umx_site_advice(&sites->items[index], &sites->given, &sites->node);
}

static umx_status advise(struct reading *reading, const char *path)
{
    struct umx_sites *sites = reading->sites;
    umx_workload asked = sites->given.work;
    UMX_TRY(node_of_trace(reading, path, &asked, &sites->node));
    if (!sites->given.work.profile)
        price_faulting_copies(&sites->node, &reading->pageable);
    umx_census_close(&reading->census);
    judge_all(sites, reading);
    order_by_urgency(sites);
    /* A library such as MPI can start HIP, and allocate nothing that a kernel uses. */
    sites->openmp.has_others &=
        sites->count > 0 && sites->urgent[0]->decision.verdict != UMX_RULING_SKIPPED;
    sites->document = new_document(reading, path, &asked);
    umx_summary_add(sites->document, sites->urgent, sites->count, &sites->node, reading->lead);
    umx_omp_job_aim(&sites->openmp, &sites->node, reading->lead, &sites->given);
    sites->has_conflict |= !umx_omp_answer(sites->document, &sites->openmp, reading->lead);
    json_object_set_new(sites->document, "sites", json_array());
    sites->series = (struct umx_json_series){json_object_get(sites->document, "sites"),
                                             sites->count, make_entry, sites};
    return UMX_OK;
}

umx_status umx_sites_read(struct umx_sites *sites, const char *path, struct umx_given given)
{
    *sites = (struct umx_sites){.given = given};
    struct reading reading = {.sites = sites,
                              .index = json_object(),
                              .lead = json_object(),
                              .reasons = json_object(),
                              .least = COVERAGE_WHOLE,
                              .most = COVERAGE_NONE};
    umx_status status = umx_traces_visit(path, take_trace, &reading);
    if (!status)
        status = advise(&reading, path);
    json_decref(reading.index);
    json_decref(reading.lead);
    json_decref(reading.reasons);
    free(reading.census.hashes);
    return status;
}

void umx_sites_free(struct umx_sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        umx_site_free(&sites->items[i]);
    free(sites->items);
    free(sites->urgent);
    umx_omp_job_free(&sites->openmp);
    json_decref(sites->document);
}
