#include "tools/trace/findings.h"

#include "base/json.h"
#include "gpus/processors.h"
#include "tools/trace/causes.h"
#include "tools/trace/cuda_document.h"
#include "tools/trace/cuda_words.h"
#include "tools/trace/sites.h"

/* NULL if the cause does not lead to that kind of finding. */
static const struct cause_rule *rule_of(const struct finding_kind *kind, enum cause cause)
{
    for (const struct cause_rule *rule = kind->causes; rule->write; rule++)
        if (rule->cause == cause)
            return rule;
    return NULL;
}

static bool kernel_holds(struct code *code, const struct hazard *hazard, unsigned instructions)
{
    return code_holds(code, hazard->kernel) & instructions &&
           (!hazard->arguments || code_could_add_to(hazard->kernel, hazard->arguments));
}

/* -munsafe-fp-atomics applies to the whole build. So a single CAS loop on fine-grained memory makes
 * it unsafe. On RDNA2 it gains nothing, since there is no hardware FP add. */
static bool flag_would_help(const struct process *process, struct code *code)
{
    if (process->platform->fine_fp_atomics == UMX_ATOMICS_UNKNOWN ||
        umx_processor_likely_has(process->runtime.processor, UMX_HAS_NO_FP_ADD))
        return false;
    if (process_adds_in_hardware(process))
        return true;
    MAP_FOREACH (struct hazard, hazard, &process->hazards)
        if (hazard->cause == CAUSE_LOST_ATOMICS ||
            ((hazard->cause == CAUSE_SWAPS_ON_FINE || hazard->cause == CAUSE_GIVEN_FINE) &&
             kernel_holds(code, hazard, CODE_FP_LOOPS)))
            return false;
    return true;
}

static bool was_given_a_target(const struct process *process, const struct kernel *kernel)
{
    MAP_FOREACH (struct hazard, hazard, &process->hazards)
        if ((hazard->cause == CAUSE_GIVEN_FINE || hazard->cause == CAUSE_GIVEN_COARSE) &&
            hazard->kernel == kernel && code_could_add_to(kernel, hazard->arguments))
            return true;
    return false;
}

static bool is_needless_copy(const struct hazard *hazard)
{
    return hazard->cause == CAUSE_REPEATED_COPY || hazard->cause == CAUSE_UNREAD_COPY ||
           hazard->cause == CAUSE_REPEATED_MAP;
}

/* A small copy that only sometimes changes nothing is probably resetting a flag. The program cannot
 * leave it out. */
static bool is_worth_telling(const struct process *process, const struct hazard *hazard)
{
    enum { LEAST_BYTES = 32 << 10, LEAST_COPIES = 8 };
    const struct calls *calls =
        map_find(&process->calls, (struct key){hazard->call->entry.key.a,
                                               hazard->site ? hazard->site->entry.key.a : 0, 0});
    bool is_the_rule = !calls || 2 * hazard->count >= calls->count;
    return (hazard->amount >= LEAST_BYTES || hazard->count >= LEAST_COPIES) &&
           (is_the_rule || hazard->amount / hazard->count >= UMX_PAGE_BYTES);
}

static bool thrashes(const struct process *process)
{
    MAP_FOREACH (struct hazard, hazard, &process->hazards)
        if (hazard->cause == CAUSE_THRASHING)
            return true;
    return false;
}

static bool could_write(const struct party *party)
{
    return party->kernel ? code_could_write_to(party->kernel, party->argument)
                         : party->way != PARTY_READS;
}

/* Many kernels do not declare their inputs const. So if both kernels could write, that is not
 * evidence of a race. */
static bool arguments_suggest_race(const struct party *sides)
{
    if (sides[0].kernel && sides[1].kernel)
        return could_write(&sides[0]) != could_write(&sides[1]);
    return could_write(&sides[0]) || could_write(&sides[1]);
}

static bool is_borne_out(const struct process *process, const struct hazard *hazard)
{
    /* If the CPU and the GPU share one memory, the copy is reported as a staging copy. */
    if (is_needless_copy(hazard))
        return !process_has_one_memory(process) && is_worth_telling(process, hazard);
    if (hazard->cause == CAUSE_FALSE_SHARING)
        return thrashes(process);
    if (hazard->cause == CAUSE_MAYBE_STREAM_RACE)
        return arguments_suggest_race(hazard->sides);
    return hazard->cause != CAUSE_MAYBE_UNSET_READ || !could_write(&hazard->sides[0]);
}

/* Whether a hazard becomes a finding. A __managed__ variable is suspected only if the kernel's
 * atomics cannot go through any of its arguments. */
static bool applies(const struct process *process, struct code *code, const struct hazard *hazard,
                    unsigned needs)
{
    bool is_variable = hazard->cause == CAUSE_FINE_VARIABLE;
    bool is_fine = hazard->cause == CAUSE_GIVEN_FINE || hazard->cause == CAUSE_SWAPS_ON_FINE;
    if (process_is_cuda(process) && !cuda_has_cause(hazard->cause))
        return false;
    if (needs & CODE_FP_ATOMICS && process->platform->fine_fp_atomics != UMX_ATOMICS_LOST)
        return false;
    /* On fine-grained memory, or with several GPUs, a CAS loop can be the only safe way. */
    if (needs & CODE_FP_LOOPS &&
        ((is_fine && !process_has_one_memory(process)) || hazard_has_several_users(hazard)))
        return false;
    if (needs && !kernel_holds(code, hazard, needs))
        return false;
    return is_variable ? !was_given_a_target(process, hazard->kernel)
                       : is_borne_out(process, hazard);
}

static uint64_t place_of(const struct party *party)
{
    return record_hash(site_text(party->site)) ^ (uintptr_t)party->kernel;
}

/** Hazards that get the same key are merged into one finding. */
static struct key key_of(const struct hazard *hazard, enum grouping grouping)
{
    uint64_t memory =
        hazard->allocation ? site_identity(hazard->allocation->site) ^ (uintptr_t)hazard->label : 0;
    const struct party *sides = hazard->sides;
    uint64_t kernel = (uintptr_t)hazard->kernel, call = site_identity(hazard->site);
    const struct key keys[] = {
        [BY_CALL] = {hazard->cause, memory, call},
        [BY_KERNEL] = {hazard->cause, memory, kernel},
        [BY_KERNEL_ALONE] = {CAUSES, 0, kernel},
        [BY_MEMORY] = {CAUSES, memory, call},
        [BY_USER] = {CAUSES, memory, kernel},
        [BY_SIDES] = {CAUSES, memory, place_of(&sides[0]) + place_of(&sides[1])},
        [BY_LINE] = {CAUSES, memory, kernel ^ call ^ record_hash(site_text(sides[0].line))},
    };
    return keys[grouping == BY_USER && hazard->site ? BY_CALL : grouping];
}

static json_t *describe_side(const struct party *party)
{
    static const char *const kinds[] = {[PARTY_CPU] = "cpu",
                                        [PARTY_KERNEL] = "kernel",
                                        [PARTY_COPY] = "copy",
                                        [PARTY_FILL] = "fill",
                                        [PARTY_FREE] = "free"};
    static const char *const ways[] = {[PARTY_READS] = "read",
                                       [PARTY_WRITES] = "write",
                                       [PARTY_UPDATES] = "atomic",
                                       [PARTY_USES] = "read-or-write"};
    json_t *side = json_object();
    umx_json_set_text(side, "by", kinds[party->kind]);
    if (party->line || (party->kind != PARTY_KERNEL && party->address))
        umx_json_set_text(side, "access", ways[party->way]);
    if (party->call)
        umx_json_set_text(side, "call", party->call->text);
    if (party->kernel)
        json_object_set(side, "kernel", code_name(party->kernel->symbol));
    if (party->range)
        umx_json_set_text(side, "range", party->range->text);
    if (party->gpu.is_known)
        umx_json_set_count(side, "gpu", party->gpu.number);
    json_object_set(side, "site", site_json(party->site));
    json_object_set(side, "kernel_site", site_json(party->line));
    return side;
}

static json_t *describe_sides(const struct hazard *hazard)
{
    json_t *sides = json_array();
    for (const struct party *side = hazard->sides; side < hazard->sides + 2 && side->kind; side++)
        json_array_append_new(sides, describe_side(side));
    return sides;
}

static json_t *describe(const struct finding_kind *kind, const struct hazard *hazard,
                        const struct process *process, const struct code *code)
{
    const struct cause_rule *rule = rule_of(kind, hazard->cause);
    json_t *finding = json_object();
    umx_json_set_text(finding, "id", kind->id);
    umx_json_set_text(finding, "certainty",
                      rule->certainty == CONFIRMED ? "confirmed" : "possible");
    umx_json_set_text(finding, "severity", umx_severity_name(cause_severity(kind, rule, process)));
    umx_json_set_count(finding, "count", hazard->count);
    if (process_is_cuda(process))
        cuda_describe(finding, rule, hazard, process, code);
    else
        cause_describe(finding, rule, hazard, process, code);
    if (hazard->kernel && hazard->cause != CAUSE_FREED_CRASH)
        json_object_set(finding, "kernel", code_name(hazard->kernel->symbol));
    if (hazard->allocation) {
        umx_json_set_count(finding, "allocation", hazard->allocation->number);
        json_object_set(finding, "site", site_json(hazard->allocation->site));
    }
    if (hazard->holder.is_known)
        umx_json_set_count(finding, "gpu", hazard->holder.number);
    if (hazard->label)
        umx_json_set_text(finding, "tag", hazard->label->text);
    if (hazard->sides[0].kind)
        json_object_set_new(finding, "sides", describe_sides(hazard));
    if (hazard->cause == CAUSE_LEAK || hazard->cause == CAUSE_STAGING_COPY ||
        is_needless_copy(hazard))
        umx_json_set_count(finding, "bytes", hazard->amount);
    if (hazard->nanoseconds)
        json_object_set_new(finding, "modelled_seconds",
                            json_real((double)hazard->nanoseconds / 1e9));
    json_object_set(finding, "call_site", site_json(hazard->site));
    json_object_set(finding, "freed_at", site_json(hazard->freed_at));
    return finding;
}

static void merge_hazards(struct map *merged, const struct process *process, struct code *code,
                          const struct finding_kind *kind, enum certainty certainty)
{
    MAP_FOREACH (struct hazard, hazard, &process->hazards) {
        const struct cause_rule *rule = rule_of(kind, hazard->cause);
        if (rule && hazard->count && rule->certainty == certainty &&
            applies(process, code, hazard, rule->needs))
            hazards_merge(merged, key_of(hazard, kind->grouping), hazard);
    }
}

/* Confirmed hazards go first, so that they absorb possible hazards with the same key. */
static void add_findings(json_t *findings, const struct process *process, struct code *code,
                         const struct finding_kind *kind)
{
    struct map merged = {0};
    merge_hazards(&merged, process, code, kind, CONFIRMED);
    merge_hazards(&merged, process, code, kind, POSSIBLE);
    if (!kind->advises_flag || (merged.first && flag_would_help(process, code)))
        MAP_FOREACH (struct hazard, hazard, &merged)
            json_array_append_new(findings, describe(kind, hazard, process, code));
    map_free(&merged);
}

static json_t *errors_first(json_t *findings)
{
    json_t *errors = json_array(), *rest = json_array(), *finding;
    size_t i;
    json_array_foreach (findings, i, finding)
        json_array_append(strcmp(umx_json_get_text(finding, "severity"), "error") ? rest : errors,
                          finding);
    json_array_extend(errors, rest);
    json_decref(rest);
    json_decref(findings);
    return errors;
}

json_t *findings_of(const struct process *process, struct code *code)
{
    json_t *findings = json_array();
    for (const struct finding_kind *kind = finding_kinds; kind->id; kind++)
        add_findings(findings, process, code, kind);
    return errors_first(findings);
}
