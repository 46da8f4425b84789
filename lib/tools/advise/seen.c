#include "tools/advise/seen.h"

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "tools/advise/answer.h"
#include "tools/advise/cuda_traits.h"

#include <math.h>
#include <string.h>

#define NEARLY_ALL 0.9

static const struct umx_shape copies_keys[] = {
    {MEMBER(umx_entry_copies, count, UMX_AMOUNT)},
    {MEMBER(umx_entry_copies, bytes, UMX_AMOUNT)},
    {MEMBER(umx_entry_copies, pageable_bytes, UMX_AMOUNT)},
    {MEMBER(umx_entry_copies, whole, UMX_AMOUNT)},
    {0},
};

static const struct umx_shape use_keys[] = {
    {MEMBER(umx_entry_use, launches, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, steps, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, most_steps, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, step_fraction, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, passes, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, fraction, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, cpu_fraction, UMX_AMOUNT)},
    {MEMBER(umx_entry_use, waits, UMX_MEASURE)},
    {MEMBER(umx_entry_use, bytes_read, UMX_MEASURE)},
    {MEMBER(umx_entry_use, bytes_written, UMX_MEASURE)},
    {MEMBER(umx_entry_use, gpus, UMX_LIST), .parts = FIELDS(AMOUNT_AT(""))},
    {MEMBER(umx_entry_use, cpu, UMX_TEXT)},
    {MEMBER(umx_entry_use, gpu, UMX_TEXT)},
    {MEMBER(umx_entry_use, atomics, UMX_TEXT)},
    {MEMBER(umx_entry_use, method, UMX_TEXT)},
    {MEMBER(umx_entry_use, copies_in, UMX_OBJECT), .parts = copies_keys},
    {MEMBER(umx_entry_use, copies_out, UMX_OBJECT), .parts = copies_keys},
    {0},
};

static const struct umx_shape site_keys[] = {
    {MEMBER(umx_entry_site, text, UMX_TEXT), .required = true},
    {0},
};

const struct umx_shape umx_entry_keys[] = {
    {MEMBER(umx_entry, bytes, UMX_AMOUNT), .required = true},
    {MEMBER(umx_entry, kind, UMX_TEXT)},
    {MEMBER(umx_entry, grain, UMX_TEXT)},
    {MEMBER(umx_entry, variable, UMX_TEXT)},
    {MEMBER(umx_entry, use, UMX_OBJECT), .parts = use_keys},
    {MEMBER(umx_entry, site, UMX_OBJECT), .parts = site_keys},
    {MEMBER(umx_entry, id, UMX_AMOUNT)},
    {MEMBER(umx_entry, pid, UMX_AMOUNT)},
    {MEMBER(umx_entry, count, UMX_AMOUNT)},
    {MEMBER(umx_entry, born, UMX_AMOUNT)},
    {MEMBER(umx_entry, died, UMX_AMOUNT)},
    {MEMBER(umx_entry, faults, UMX_AMOUNT)},
    {MEMBER(umx_entry, bytes_to_device, UMX_AMOUNT)},
    {MEMBER(umx_entry, bytes_evicted, UMX_AMOUNT)},
    {MEMBER(umx_entry, bytes_copied_in, UMX_AMOUNT)},
    {MEMBER(umx_entry, bytes_copied_out, UMX_AMOUNT)},
    {0},
};

struct umx_entry umx_entry_read(const json_t *object)
{
    struct umx_entry entry;
    umx_shape_read(object, umx_entry_keys, &entry);
    entry.count = fmax(entry.count, 1);
    entry.users = umx_users_of(object);
    entry.cuda = umx_cuda_traits(object);
    return entry;
}

static umx_status check_word(const json_t *use, const char *key, int (*parse)(const char *),
                             const char *path, size_t index)
{
    const char *word = json_string_value(json_object_get(use, key));
    if (!word || strcmp(word, "unknown") == 0 || parse(word) >= 0)
        return UMX_OK;
    return umx_fail(UMX_ERR_INVALID, "%.400s: key \"allocations[%zu].use.%s\": '%.40s' is unknown",
                    path, index, key, word);
}

umx_status umx_entries_check(const json_t *allocations, const char *path)
{
    size_t i;
    const json_t *entry;
    json_array_foreach (allocations, i, entry) {
        const json_t *use = json_object_get(entry, "use");
        umx_kind kind;
        UMX_TRY(check_word(use, "cpu", umx_use_parse, path, i));
        UMX_TRY(check_word(use, "gpu", umx_use_parse, path, i));
        UMX_TRY(check_word(use, "atomics", umx_update_parse, path, i));
        if (json_object_get(entry, "kind") &&
            umx_kind_parse(umx_json_get_text(entry, "kind"), &kind))
            return umx_fail(UMX_ERR_INVALID, "%.300s: key \"allocations[%zu].kind\": %s", path, i,
                            umx_last_error());
    }
    return UMX_OK;
}

umx_kind umx_entry_kind(const struct umx_entry *entry)
{
    umx_kind kind = UMX_KIND_SYSTEM;
    if (entry->kind[0])
        umx_kind_parse(entry->kind, &kind);
    bool advised = strcmp(entry->grain, "coarse") == 0;
    return advised ? umx_kind_of(umx_kinds[kind].family, UMX_GRAIN_COARSE) : kind;
}

static void index_findings(const json_t *findings, json_t *index)
{
    size_t i;
    const json_t *finding;
    json_array_foreach (findings, i, finding)
        if (json_object_get(finding, "allocation"))
            json_object_set_new(index,
                                umx_text("%.0f %.60s", umx_json_get_number(finding, "allocation"),
                                         umx_json_get_text(finding, "id"))
                                    .text,
                                json_true());
}

static bool has_finding(const struct umx_trace_facts *facts, const struct umx_entry *entry,
                        const char *id)
{
    return json_object_get(facts->findings, umx_text("%.0f %s", entry->id, id).text);
}

double umx_trace_seconds(const json_t *trace, const char *key)
{
    double seconds = 0;
    size_t i;
    const json_t *item;
    json_array_foreach (json_object_get(trace, key), i, item)
        seconds += fmax(umx_json_get_number(item, "modelled_seconds"), 0);
    return seconds;
}

const struct umx_platform *umx_trace_platform(const json_t *trace)
{
    const json_t *gpu = json_object_get(json_object_get(trace, "machine"), "gpu");
    return umx_platform_named(umx_json_get_text(gpu, "platform"));
}

struct umx_trace_facts umx_trace_facts_of(const json_t *trace, size_t number)
{
    const struct umx_platform *platform = umx_trace_platform(trace);
    struct umx_trace_facts facts = {.number = number,
                                    .one_memory = platform && platform->model == UMX_MODEL_SHARED,
                                    .kernel_seconds = umx_trace_seconds(trace, "kernels"),
                                    .calls = json_object_get(trace, "calls"),
                                    .findings = json_object()};
    double copied[UMX_FAMILIES] = {0};
    size_t i;
    const json_t *object;
    json_array_foreach (json_object_get(trace, "allocations"), i, object) {
        struct umx_entry entry = umx_entry_read(object);
        copied[umx_kinds[umx_entry_kind(&entry)].family] +=
            entry.bytes_copied_in + entry.bytes_copied_out;
        facts.malloc_faults |= umx_entry_kind(&entry) == UMX_KIND_SYSTEM && entry.faults > 0;
        facts.witnessed |= entry.use.gpu[0] != '\0';
    }
    facts.pageable =
        2 * (copied[UMX_FAMILY_PINNED] + copied[UMX_FAMILY_REGISTERED]) < copied[UMX_FAMILY_DEVICE];
    index_findings(json_object_get(trace, "findings"), facts.findings);
    index_findings(json_object_get(trace, "suppressed"), facts.findings);
    return facts;
}

static bool was_copied(const struct umx_entry *entry)
{
    return entry->bytes_copied_in + entry->bytes_copied_out > 0;
}

bool umx_entry_is_only_copied(const struct umx_entry *entry, const struct umx_trace_facts *facts)
{
    return !entry->use.known && (facts->witnessed || was_copied(entry));
}

static void see_access(struct umx_seen *seen, const char *word, umx_use *side, unsigned part)
{
    int use = umx_use_parse(word);
    if (use < 0)
        return;
    *side |= (umx_use)use;
    seen->known |= part;
}

static void see_use(struct umx_seen *seen, const struct umx_entry_use *use)
{
    umx_workload *work = &seen->work;
    work->steps = (uint64_t)fmax((double)work->steps, use->steps);
    work->fraction = fmin(fmax(work->fraction, fmax(use->fraction, use->step_fraction)), 1);
    seen->unwatched_steps = fmax(seen->unwatched_steps, use->most_steps);
    work->cpu_fraction = fmin(fmax(work->cpu_fraction, use->cpu_fraction), 1);
    seen->launches = fmax(seen->launches, use->launches);
    seen->all_passes = fmax(seen->all_passes, use->passes * fmax(use->steps, 1));
    if (use->steps < 1)
        seen->most_steps =
            fmax(seen->most_steps, use->waits.known ? 1 + use->waits.value : use->launches);
    seen->known |= (use->steps >= 1 ? UMX_STATED_STEPS : 0u) |
                   (use->passes > 0 ? UMX_STATED_PASSES : 0u) |
                   (use->fraction > 0 ? UMX_STATED_FRACTION : 0u);
    see_access(seen, use->cpu, &work->cpu, UMX_STATED_CPU);
    see_access(seen, use->gpu, &work->gpu, UMX_STATED_GPU);
}

static double work_of(const struct umx_entry *entry)
{
    return entry->bytes * fmax(entry->use.launches, 1);
}

static void see_traffic(struct umx_seen *seen, const struct umx_entry *entry)
{
    const struct umx_entry_use *use = &entry->use;
    double touched = entry->count * work_of(entry) * (use->fraction > 0 ? use->fraction : 1);
    seen->evictions = fmax(seen->evictions, entry->bytes_evicted / fmax(touched, 1));
    if (!use->bytes_read.known || !use->bytes_written.known)
        return;
    seen->read += entry->count * use->bytes_read.value;
    seen->written += entry->count * use->bytes_written.value;
    seen->swept += entry->count * work_of(entry);
}

/* A finding does not give an add's width. */
static void see_atomics(struct umx_seen *seen, const struct umx_entry_use *use, bool found_lost)
{
    int update = umx_update_parse(use->atomics);
    if (update > 0 && strcmp(use->method, "cas") == 0)
        update = UMX_UPDATE_INT_ADD;
    if (update <= 0 && found_lost) {
        update = UMX_UPDATES_FP;
        seen->suspected = true;
    }
    if (update < 0)
        return;
    seen->work.atomics |= (unsigned)update;
    seen->known |= UMX_STATED_ATOMICS;
}

static umx_copies split_copies(struct umx_entry_copies copies, double block_bytes)
{
    double parts = fmax(copies.count - copies.whole, 0);
    double whole = fmin(copies.whole, copies.bytes / block_bytes);
    return (umx_copies){whole, parts,
                        parts > 0 ? fmax(copies.bytes - whole * block_bytes, parts) / parts : 0};
}

/* What is left over after whole copies is shared out among the steps. */
static struct umx_entry_copies copies_from_total(const struct umx_entry *entry, double total)
{
    double bytes = total / entry->count, whole = floor(bytes / fmax(entry->bytes, 1));
    double parts = bytes > whole * entry->bytes ? fmax(entry->use.steps, 1) : 0;
    return (struct umx_entry_copies){.count = whole + parts, .bytes = bytes, .whole = whole};
}

/* Release 0.1 wrote no `waits`, and only the totals of copies. */
static void see_copies(struct umx_seen *seen, const struct umx_entry *entry,
                       const struct umx_trace_facts *facts)
{
    struct umx_entry_copies in = entry->use.copies_in, out = entry->use.copies_out;
    seen->copies_are_rough = !entry->use.waits.known;
    seen->pageable = 2 * (in.pageable_bytes + out.pageable_bytes) > in.bytes + out.bytes;
    if (seen->copies_are_rough) {
        in = copies_from_total(entry, entry->bytes_copied_in);
        out = copies_from_total(entry, entry->bytes_copied_out);
        seen->pageable = facts->pageable;
    }
    seen->malloc_faults = facts->malloc_faults;
    seen->lead_work = work_of(entry);
    seen->lead_bytes = fmax(entry->bytes, 1);
    seen->is_filled = entry->bytes_copied_in >= NEARLY_ALL * entry->count * entry->bytes;
    seen->is_fetched = entry->bytes_copied_out >= NEARLY_ALL * entry->count * entry->bytes;
    seen->in = split_copies(in, seen->lead_bytes);
    seen->out = split_copies(out, seen->lead_bytes);
}

/* Entries come in the order of their first blocks, process by process. */
static void see_share(struct umx_seen *seen, const struct umx_entry *entry, size_t file, bool used)
{
    struct umx_share *here = &seen->here, *most = &seen->most;
    if (seen->file != file || seen->pid != entry->pid || here->blocks == 0) {
        *here = (struct umx_share){0};
        seen->first_death = INFINITY;
    }
    seen->file = file;
    seen->pid = entry->pid;
    double reborn = entry->born > seen->first_death ? entry->count : 0;
    here->work += used ? entry->count * work_of(entry) : 0;
    here->blocks += entry->count;
    here->reborn += reborn;
    here->bytes += reborn * entry->bytes;
    if (entry->died > 0)
        seen->first_death = fmin(seen->first_death, entry->died);
    *most = (struct umx_share){fmax(most->work, here->work), fmax(most->blocks, here->blocks),
                               fmax(most->reborn, here->reborn), fmax(most->bytes, here->bytes)};
}

/* Advice can cover just the part of a block that takes the hardware adds. */
static umx_kind kind_in_use(const struct umx_entry *entry, bool found_lost)
{
    umx_kind kind = umx_entry_kind(entry);
    bool kept_adds = strcmp(entry->use.method, "hardware") == 0 && !found_lost;
    return kept_adds && strcmp(entry->grain, "mixed") == 0
               ? umx_kind_of(umx_kinds[kind].family, UMX_GRAIN_COARSE)
               : kind;
}

/* Kernels only read the block, and no copy or fill wrote it. So the CPU must have written it. */
static bool is_filled_in_place(const struct umx_entry *entry)
{
    return strcmp(entry->use.gpu, "read") == 0 && entry->bytes_copied_in == 0 &&
           umx_kinds[umx_entry_kind(entry)].family == UMX_FAMILY_DEVICE;
}

/* On an APU no pages move, so only the size of a prefetch tells which block it is for. */
static bool was_prefetched(const struct umx_entry *entry, const struct umx_trace_facts *facts)
{
    if (!facts->one_memory)
        return (entry->bytes_to_device > 0 && entry->faults == 0) ||
               entry->cuda & UMX_HINT_PREFETCH;
    size_t i;
    const json_t *call;
    json_array_foreach (facts->calls, i, call) {
        double each =
            umx_json_get_number(call, "bytes") / fmax(umx_json_get_number(call, "count"), 1);
        if (strstr(umx_json_get_text(call, "call"), "hipMemPrefetchAsync") &&
            each >= NEARLY_ALL * entry->bytes && each <= entry->bytes)
            return true;
    }
    return false;
}

void umx_seen_add(struct umx_seen *seen, const struct umx_entry *entry,
                  const struct umx_trace_facts *facts)
{
    bool found_lost =
        has_finding(facts, entry, "fp-atomic-on-fine-grain") || entry->cuda & UMX_MAY_ADD_FP;
    bool used = entry->use.known || has_finding(facts, entry, "gpu-access-to-pageable") ||
                (entry->faults > 0 && !umx_entry_is_only_copied(entry, facts));
    if (seen->blocks == 0 || found_lost)
        seen->kind = kind_in_use(entry, found_lost);
    seen->blocks += entry->count;
    seen->copied |= was_copied(entry);
    seen->cuda |= entry->cuda;
    seen->is_of_kokkos |= entry->is_of_kokkos;
    umx_users_add(&seen->users, entry->users);
    see_share(seen, entry, facts->number, used);
    if (used && !seen->used)
        seen->work.bytes = 0;
    if (used || !seen->used)
        seen->work.bytes = (size_t)fmax((double)seen->work.bytes, entry->bytes);
    if (!used)
        return;
    seen->used = true;
    seen->kernel_seconds = fmax(seen->kernel_seconds, facts->kernel_seconds);
    seen->prefetched |=
        umx_kinds[seen->kind].family == UMX_FAMILY_MANAGED && was_prefetched(entry, facts);
    see_use(seen, &entry->use);
    if (facts->one_memory && is_filled_in_place(entry))
        seen->work.cpu |= UMX_USE_WRITE;
    see_traffic(seen, entry);
    see_atomics(seen, &entry->use, found_lost);
    if (work_of(entry) >= seen->lead_work)
        see_copies(seen, entry, facts);
}

double umx_seen_weight(const struct umx_seen *seen)
{
    return fmax(seen->most.work / fmax((double)seen->work.bytes * fmax(seen->launches, 1), 1), 1);
}
