#include "tools/try/trial.h"

#include "core/alloc/process.h"
#include "core/choose/rank.h"
#include "core/platform/kinds.h"
#include "emu/emulator.h"
#include "tools/results/facts.h"
#include "tools/trace/coverage.h"
#include "tools/trace/reading.h"
#include "tools/try/run.h"

#include <math.h>
#include <stdlib.h>

/* A strategy can make a program wait for ever, as on a flag in coarse-grained memory. */
#define NO_LIMIT_SECONDS 1e6
#define LEAST_LIMIT_SECONDS 60.0
#define LIMIT_TIMES_FIRST_RUN 100.0

const char *const *trial_strategy_names(void)
{
    static const char *names[UMX_STRATEGIES + 1];
    size_t count = 0;
    for (size_t i = 0; i < UMX_STRATEGIES; i++)
        if (!umx_strategy_copies(&umx_strategies[i]))
            names[count++] = umx_strategies[i].name;
    names[count] = umx_no_copies.name;
    return names;
}

static bool xnack_is_asked_for(void)
{
    const char *value = getenv("HSA_XNACK");
    return value && strcmp(value, "1") == 0;
}

/* A fault can disturb other users of a real GPU, so a strategy that is sure to fault is not run. */
static void rule_out_faults(struct trial *trial, bool xnack)
{
    for (size_t i = 1; i < trial->count && !xnack && !trial->settings->emulate; i++)
        if (trial->contenders[i].uses_system)
            trial->contenders[i].reason =
                umx_text("Not run: without HSA_XNACK=1 and a GPU that has XNACK, a GPU access to "
                         "malloc memory is a fatal fault [documented].");
}

static bool is_valid(const struct contender *contender)
{
    return !contender->reason.text[0];
}

static int strategies_left(const struct trial *trial)
{
    int count = 0;
    for (size_t i = 1; i < trial->count; i++)
        count += is_valid(&trial->contenders[i]);
    return count;
}

/* Notes that a contender gives some site this strategy. */
static umx_status admit(struct contender *contender, const struct umx_strategy *strategy)
{
    contender->uses_system |= umx_kinds[strategy->kind].family == UMX_FAMILY_SYSTEM;
    contender->drops_copies |= strategy == &umx_no_copies;
    umx_status status = umx_process_admit(strategy->kind);
    if (status != UMX_ERR_NOT_ALLOWED)
        return status;
    contender->reason = umx_text("Not run: %s.", umx_last_error());
    return UMX_OK;
}

static umx_status list_combination(struct trial *trial)
{
    static const struct umx_strategy combined = {.name = "combined",
                                                 .summary = "a strategy for each site"};
    struct contender *contender = &trial->contenders[trial->count++];
    const char *pattern;
    json_t *name;
    contender->strategy = &combined;
    json_object_foreach (trial->settings->patterns, pattern, name)
        UMX_TRY(admit(contender, strategy_to_try(json_string_value(name))));
    return UMX_OK;
}

static umx_status list_strategies(struct trial *trial)
{
    const char *const *names = trial_strategy_names();
    for (size_t i = 0; names[i]; i++) {
        if (!(trial->settings->strategies >> i & 1))
            continue;
        struct contender *contender = &trial->contenders[trial->count++];
        contender->strategy = strategy_to_try(names[i]);
        UMX_TRY(admit(contender, contender->strategy));
    }
    return UMX_OK;
}

/* Unless the user names them, the strategies that cannot gain on this GPU are not run. */
static void fit_to_gpu(struct trial *trial, const char *name)
{
    const struct trial_settings *settings = trial->settings;
    struct umx_node node;
    bool known = name && umx_node_named(name, UMX_XNACK_UNKNOWN, &node) == UMX_OK;
    bool chosen = settings->combines || settings->strategies != ~0u;
    size_t kept = 1;
    trial->one_memory = known && umx_node_is_apu(&node);
    for (struct contender *at = trial->contenders + 1; at < trial->contenders + trial->count;
         at++) {
        bool cannot = at->drops_copies && !(trial->one_memory && settings->emulate);
        bool is_idle = known && !chosen && umx_strategy_plain(&node, at->strategy) != at->strategy;
        if (cannot)
            at->reason = umx_text("Not run: copies can be dropped only with --emulate --platform "
                                  "mi300a, where the CPU and the GPU have one memory.");
        if (is_idle)
            umx_text_list(&trial->not_offered, ", ", at->strategy->name);
        if (!is_idle && (chosen || !cannot))
            trial->contenders[kept++] = *at;
    }
    trial->count = kept;
}

static umx_status list_contenders(struct trial *trial)
{
    trial->count = 1;
    UMX_TRY(trial->settings->combines ? list_combination(trial) : list_strategies(trial));
    rule_out_faults(trial, xnack_is_asked_for());
    fit_to_gpu(trial, trial->settings->emulate ? getenv(UMX_EMULATOR_PLATFORM) : NULL);
    if (strategies_left(trial) == 0)
        return umx_fail(UMX_ERR_INVALID, "no strategy can be tried. %s: %s",
                        contender_name(&trial->contenders[1]), trial->contenders[1].reason.text);
    return UMX_OK;
}

struct progress {
    struct trial *trial;
    struct result wanted;
    double limit;
    int done, planned;
};

/* On a GPU the first run only finds the sites and warms the machine up, and is not timed. */
static void announce(struct progress *progress)
{
    const struct trial_settings *settings = progress->trial->settings;
    int strategies = strategies_left(progress->trial);
    progress->planned =
        settings->emulate ? 1 + strategies : 1 + settings->samples * (1 + strategies);
    struct umx_text each =
        umx_text("%d %s", strategies, strategies == 1 ? "strategy" : "strategies");
    if (settings->emulate)
        fprintf(stderr, "umx try: %s on the emulator: the program as it is, and %s.\n",
                umx_text_count((size_t)progress->planned, "run").text, each.text);
    else
        fprintf(stderr,
                "umx try: at most %d runs: one to find the allocations, and then %d each of the "
                "program as it is and of %s.\n",
                progress->planned, settings->samples, each.text);
}

static void plan_more(struct progress *progress, int runs, const char *why)
{
    progress->planned += runs;
    fprintf(stderr, "umx try: %s more, since %s.\n", umx_text_count((size_t)runs, "run").text, why);
}

static umx_status make_run(struct progress *progress, const struct contender *contender,
                           struct run *run)
{
    const struct trial *trial = progress->trial;
    if (!trial->settings->quiet)
        fprintf(stderr, "[%d/%d] %s\n", ++progress->done, progress->planned,
                contender_name(contender));
    return run_once(trial->settings, &trial->sites, contender->strategy, progress->limit, run);
}

/* Why a run that did not fail is still not valid, or "". */
static struct umx_text shortcoming(struct progress *progress, struct contender *contender,
                                   struct run *run)
{
    struct trial *trial = progress->trial;
    if (contender->strategy && run->blocks == 0)
        return umx_text("No block was replaced, so this run says nothing of the strategy.");
    if (run->seconds == 0)
        return umx_text("It has no time: no process that used the GPU reached exit().");
    if (trial->reference) {
        struct umx_text difference =
            result_compare(run->result, progress->wanted, trial->settings->result.tolerance);
        contender->differs = difference.text[0];
        return difference;
    }
    trial->reference = contender;
    trial->has_result = run->result.length > 0;
    progress->wanted = run->result;
    run->result = (struct result){0};
    return umx_text("%s", "");
}

static bool heap_migrates(const json_t *trace)
{
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(trace, "allocations"), i, entry) {
        struct umx_allocation allocation = umx_allocation_read(entry);
        if (strcmp(allocation.kind, "system") == 0 && allocation.faults.value > 0)
            return true;
    }
    return false;
}

static void judge(struct progress *progress, struct contender *contender, struct run *run,
                  bool timed)
{
    contender->ran = true;
    contender->blocks = run->blocks;
    contender->unpriced = run->unpriced;
    contender->cpu_bytes = run->cpu_bytes;
    contender->dropped = run->dropped;
    contender->heap_migrates |= heap_migrates(run->trace);
    contender->reason = run->fault.text[0] ? run->fault : shortcoming(progress, contender, run);
    if (timed && is_valid(contender))
        contender->seconds[contender->samples++] = run->seconds;
}

static umx_status take_trace(struct progress *progress, struct run *run)
{
    struct trial *trial = progress->trial;
    bool saw_nothing = run->trace && coverage_of(run->trace) == COVERAGE_NONE && !run->timed_out;
    if (!run->trace || (saw_nothing && run->fault.text[0]))
        return umx_fail(UMX_ERR_RUNTIME, "there is nothing to try: %s", run->fault.text);
    trial->trace = json_incref(run->trace);
    if (saw_nothing)
        return umx_fail(UMX_ERR_RUNTIME, "there is nothing to try: %s",
                        json_string_value(json_array_get(coverage_reasons(run->trace), 0)));
    if (trace_uses(run->trace, "openmp") && !trace_uses(run->trace, "hip"))
        return umx_fail(UMX_ERR_RUNTIME,
                        "there is nothing to try: this program uses OpenMP offload, and umx try "
                        "replaces only the allocations of a HIP program. Trace it with `umx trace "
                        "--emulate -o trace.json`; then `umx advise --trace trace.json` compares "
                        "maps with zero-copy, and prints the commands that check that");
    struct umx_machine_facts machine = umx_machine_facts(json_object_get(run->trace, "machine"));
    trial->modelled = machine.emulated == UMX_YES;
    rule_out_faults(trial, xnack_is_asked_for() && strcmp(machine.xnack, "on") == 0);
    if (!trial->settings->emulate)
        fit_to_gpu(trial,
                   umx_json_get_text(json_object_get(json_object_get(run->trace, "machine"), "gpu"),
                                     "platform"));
    if (trial->settings->seconds == 0)
        progress->limit = fmax(LEAST_LIMIT_SECONDS, LIMIT_TIMES_FIRST_RUN * run->wall_seconds);
    if (!run->fault.text[0] && run->seconds == 0)
        return umx_fail(UMX_ERR_RUNTIME,
                        "the program cannot be timed: it ends without exit(), or takes HIP's "
                        "functions from dlsym(), where they cannot be replaced");
    trial->is_own_mistake = run->is_own_mistake;
    trial->processes = run->processes;
    judge(progress, trial->contenders, run, trial->modelled);
    umx_status status = sites_choose(&trial->sites, run->trace, trial->settings->patterns);
    /* A fault is worth reporting, even if no strategy can be tried against it. */
    if (run->is_own_mistake || (status == UMX_ERR_RUNTIME && run->fault.text[0])) {
        trial->count = 1;
        json_object_clear(trial->sites.listed);
        return UMX_OK;
    }
    return status;
}

static umx_status run_first(struct progress *progress)
{
    struct run run;
    umx_status status = make_run(progress, progress->trial->contenders, &run);
    if (!status)
        status = take_trace(progress, &run);
    run_free(&run);
    return status;
}

/* Each run can get past one more block that the GPU faults on. */
static bool finds_another_site(struct trial *trial, const struct contender *contender,
                               const struct run *run)
{
    return contender->strategy && !contender->uses_system && !trial->reference &&
           sites_add_faulting(&trial->sites, run->trace, trial->settings->patterns);
}

static umx_status run_contender(struct progress *progress, struct contender *contender)
{
    for (bool again = true; again;) {
        struct run run;
        umx_status status = make_run(progress, contender, &run);
        again = !status && finds_another_site(progress->trial, contender, &run);
        if (again)
            plan_more(progress, 1, "the GPU faulted on another block");
        else if (!status)
            judge(progress, contender, &run, true);
        run_free(&run);
        UMX_TRY(status);
    }
    return UMX_OK;
}

/* Modelled times repeat, but for those of malloc memory that migrates: it has another address in
 * each run, and so lies across more or fewer of the granules that a fault moves. */
static bool needs_samples(const struct trial *trial, const struct contender *contender)
{
    return is_valid(contender) &&
           (!trial->modelled || contender->heap_migrates || contender->uses_system);
}

/* They take turns, so that a machine that grows busier slows them all alike. */
static umx_status take_samples(struct progress *progress, int rounds)
{
    struct trial *trial = progress->trial;
    int runs = 0;
    for (size_t i = 0; i < trial->count; i++)
        runs += rounds * needs_samples(trial, &trial->contenders[i]);
    if (trial->modelled && runs > 0)
        plan_more(progress, runs, "the time of malloc memory varies with its address");
    for (int round = 0; round < rounds; round++)
        for (size_t i = 0; i < trial->count; i++)
            if (needs_samples(trial, &trial->contenders[i]))
                UMX_TRY(run_contender(progress, &trial->contenders[i]));
    return UMX_OK;
}

static umx_status run_all(struct progress *progress)
{
    struct trial *trial = progress->trial;
    UMX_TRY(runs_start(trial->settings));
    UMX_TRY(list_contenders(trial));
    announce(progress);
    UMX_TRY(run_first(progress));
    if (!trial->modelled)
        return take_samples(progress, trial->settings->samples);
    for (size_t i = 1; i < trial->count; i++)
        if (is_valid(&trial->contenders[i]))
            UMX_TRY(run_contender(progress, &trial->contenders[i]));
    return take_samples(progress, trial->settings->samples - 1);
}

umx_status trial_run(struct trial *trial, const struct trial_settings *settings)
{
    *trial = (struct trial){.settings = settings};
    struct progress progress = {trial, .limit = settings->seconds > 0 ? settings->seconds
                                                                      : NO_LIMIT_SECONDS};
    umx_status status = run_all(&progress);
    runs_finish();
    free(progress.wanted.bytes);
    return status;
}

void trial_free(struct trial *trial)
{
    json_decref(trial->trace);
    sites_free(&trial->sites);
}
