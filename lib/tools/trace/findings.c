#include "tools/trace/findings.h"

#include "base/json.h"
#include "tools/trace/sites.h"
#include "tools/trace/wording.h"

enum id { ATOMICS, PAGEABLE, FREED, FAULT, WRONG_FREE, THRASHING, LINK, LEAK, SLOW, IDS };

const char *const finding_ids[IDS + 1] = {
    [ATOMICS] = "fp-atomic-on-fine-grain",
    [PAGEABLE] = "gpu-access-to-pageable",
    [FREED] = "use-after-free",
    [FAULT] = "gpu-fault",
    [WRONG_FREE] = "wrong-free",
    [THRASHING] = "page-thrashing",
    [LINK] = "managed-never-migrates",
    [LEAK] = "leak",
    [SLOW] = "slow-fp-atomics",
};

static const struct {
    enum id id;
    bool confirmed;
    unsigned needs; /**< What the kernel has to hold. */
} rules[CAUSES] = {
    [CAUSE_LOST_ATOMICS] = {ATOMICS, true, 0},
    [CAUSE_GIVEN_FINE] = {ATOMICS, false, CODE_FP_ATOMICS},
    [CAUSE_FINE_VARIABLE] = {ATOMICS, false, CODE_FP_ATOMICS},
    [CAUSE_PAGEABLE] = {PAGEABLE, true, 0},
    [CAUSE_PAGEABLE_TOUCH] = {PAGEABLE, true, 0},
    [CAUSE_FREED_FAULT] = {FREED, true, 0},
    [CAUSE_FREED_CRASH] = {FREED, true, 0},
    [CAUSE_FREED_TOUCH] = {FREED, true, 0},
    [CAUSE_FREED_COPY] = {FREED, true, 0},
    [CAUSE_FREED_MAYBE_COPY] = {FREED, false, 0},
    [CAUSE_FREED_ARGUMENT] = {FREED, false, 0},
    [CAUSE_OVERRUN] = {FAULT, true, 0},
    [CAUSE_FAULT] = {FAULT, true, 0},
    [CAUSE_WRONG_CALL] = {WRONG_FREE, true, 0},
    [CAUSE_INTERIOR_FREE] = {WRONG_FREE, true, 0},
    [CAUSE_SECOND_FREE] = {WRONG_FREE, true, 0},
    [CAUSE_STILL_REGISTERED] = {WRONG_FREE, true, 0},
    [CAUSE_UNKNOWN_FREE] = {WRONG_FREE, true, 0},
    [CAUSE_THRASHING] = {THRASHING, true, 0},
    [CAUSE_EVICTIONS] = {THRASHING, true, 0},
    [CAUSE_OVER_LINK] = {LINK, true, 0},
    [CAUSE_MAYBE_OVER_LINK] = {LINK, false, 0},
    [CAUSE_LEAK] = {LEAK, true, 0},
    [CAUSE_SWAPS_ON_COARSE] = {SLOW, true, CODE_FP_LOOPS},
    [CAUSE_GIVEN_COARSE] = {SLOW, false, CODE_FP_LOOPS},
    [CAUSE_SWAPS_ON_FINE] = {IDS, false, 0},
};

static bool kernel_holds(struct code *code, const struct hazard *hazard, unsigned instructions)
{
    return code_holds(code, hazard->kernel) & instructions &&
           (!hazard->arguments || code_could_add_to(hazard->kernel, hazard->arguments));
}

/* The flag is for the whole build, so one loop on fine grain anywhere makes it unsafe. RDNA2 has no
 * instruction to gain. */
static bool flag_would_help(const struct process *process, struct code *code)
{
    if (process->platform->fine_fp_atomics == UMX_ATOMICS_UNKNOWN ||
        strncmp(process->runtime.processor, "gfx10", 5) == 0)
        return false;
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

/* A variable is suspected only if no argument can account for the kernel's atomics. */
static bool applies(const struct process *process, struct code *code, const struct hazard *hazard)
{
    bool is_variable = hazard->cause == CAUSE_FINE_VARIABLE;
    if ((hazard->cause == CAUSE_GIVEN_FINE || is_variable) &&
        process->platform->fine_fp_atomics != UMX_ATOMICS_LOST)
        return false;
    if (rules[hazard->cause].needs && !kernel_holds(code, hazard, rules[hazard->cause].needs))
        return false;
    return !is_variable || !was_given_a_target(process, hazard->kernel);
}

/** Hazards with one key make one finding. Advice on the flag is given once for a kernel. */
static struct key key_of(const struct hazard *hazard)
{
    enum id id = rules[hazard->cause].id;
    bool by_kernel = id == ATOMICS || id == SLOW || (id == FREED && !hazard->site);
    bool is_access = id == PAGEABLE || (id == FREED && !hazard->site);
    return (struct key){is_access ? CAUSES : hazard->cause,
                        hazard->allocation && id != SLOW ? site_identity(hazard->allocation->site)
                                                         : 0,
                        by_kernel ? (uintptr_t)hazard->kernel : site_identity(hazard->site)};
}

static json_t *describe(const struct hazard *hazard, const struct process *process,
                        const struct code *code)
{
    enum id id = rules[hazard->cause].id;
    json_t *finding =
        json_pack("{ss ss ss sI}", "id", finding_ids[id], "certainty",
                  rules[hazard->cause].confirmed ? "confirmed" : "possible", "severity",
                  id <= WRONG_FREE ? "error"
                  : id == SLOW     ? "note"
                                   : "warning",
                  "count", (json_int_t)hazard->count);
    wording_fill(finding, hazard, process, id == ATOMICS ? code_clang(code, hazard->kernel) : 0);
    if (hazard->kernel && hazard->cause != CAUSE_FREED_CRASH)
        json_object_set(finding, "kernel", code_name(hazard->kernel->symbol));
    if (hazard->allocation) {
        umx_json_set_count(finding, "allocation", hazard->allocation->number);
        json_object_set(finding, "site", site_json(hazard->allocation->site));
    }
    json_object_set(finding, "call_site", site_json(hazard->site));
    json_object_set(finding, "freed_at", site_json(hazard->freed_at));
    return finding;
}

/* What is confirmed goes first, so that it stands for a suspicion with the same key. */
static void add_findings(json_t *findings, const struct process *process, struct code *code,
                         enum id id)
{
    struct map merged = {0};
    for (int confirmed = 1; confirmed >= 0; confirmed--)
        MAP_FOREACH (struct hazard, hazard, &process->hazards)
            if (rules[hazard->cause].id == id && rules[hazard->cause].confirmed == confirmed &&
                applies(process, code, hazard))
                hazards_merge(&merged, key_of(hazard), hazard);
    if (id != SLOW || (merged.first && flag_would_help(process, code)))
        MAP_FOREACH (struct hazard, hazard, &merged)
            json_array_append_new(findings, describe(hazard, process, code));
    map_free(&merged);
}

json_t *findings_of(const struct process *process, struct code *code)
{
    json_t *findings = json_array();
    for (enum id id = 0; id < IDS; id++)
        add_findings(findings, process, code, id);
    return findings;
}
