#include "tools/survey/survey.h"

#include "base/error.h"
#include "tools/launch/rank.h"
#include "tools/results/survey.h"
#include "tools/survey/gpu.h"
#include "tools/survey/machine.h"
#include "tools/survey/plan.h"
#include "tools/survey/rounds.h"

#include <unistd.h>

enum { EMULATED_AT_ONCE = 3 };

/* Some runs in one round. */
struct pass {
    const struct plan *plan;
    struct run *runs;
    size_t count;
    int round, rounds;
};

static void show_progress(const struct pass *pass, size_t index)
{
    const struct plan *plan = pass->plan;
    const struct run *run = &pass->runs[index];
    bool terminal = isatty(STDERR_FILENO);
    fprintf(stderr, "%s[%zu/%zu] %s, %s", terminal ? "\r\033[K" : "",
            (size_t)(run - plan->runs) + 1, plan->count, run->probe, run->build);
    if (plan->has_xnack)
        fprintf(stderr, ", XNACK %s", umx_mode_names[run->xnack]);
    if (run->numa_node != UMX_ANY_NODE)
        fprintf(stderr, ", NUMA node %d", run->numa_node);
    if (pass->round > 1)
        fprintf(stderr, ", round %d of %d", pass->round, pass->rounds);
    if (!terminal)
        fputc('\n', stderr);
}

static umx_status start(const struct plan *plan, const struct run *run, const json_t *survey,
                        struct child *child)
{
    if (run->skipped || !run->kinds)
        return UMX_OK;
    if (run->by_pair && !plan->emulated)
        gpu_await_all(json_object_get(survey, "machine"));
    return run_start(run, plan->settings, child);
}

/* Appends the run's rows to the survey, and leaves in the run what the next round is to repeat. */
static umx_status finish(const struct pass *pass, size_t index, struct child *child, json_t *survey)
{
    struct run *run = &pass->runs[index];
    const json_t *results = json_object_get(survey, "results");
    size_t first = json_array_size(results);
    if (!run->kinds)
        return UMX_OK;
    if (!child_interruption() && !pass->plan->settings->quiet)
        show_progress(pass, index);
    if (run->skipped)
        run_skip(run, survey);
    else
        UMX_TRY(run_finish(*run, pass->plan->settings, child, survey));
    run->kinds = run->quick ? 0 : rounds_kinds_to_repeat(results, first);
    run->repeated = true;
    return UMX_OK;
}

/* Each emulated run has a GPU and a clock of its own, so several can share the host's cores. Runs
 * on a real GPU would spoil each other's figures. */
static umx_status run_pass(const struct pass *pass, json_t *survey)
{
    static struct child children[EMULATED_AT_ONCE];
    size_t at_once = pass->plan->emulated ? EMULATED_AT_ONCE : 1;
    for (size_t done = 0, started = 0;; done++) {
        for (; started < pass->count && started < done + at_once && !child_interruption();
             started++)
            UMX_TRY(start(pass->plan, &pass->runs[started], survey, &children[started % at_once]));
        if (done == started)
            return UMX_OK;
        UMX_TRY(finish(pass, done, &children[done % at_once], survey));
    }
}

/* The later rounds write to a copy of the survey that has a list of rows of its own. */
static umx_status run_rounds(struct pass pass, json_t *survey)
{
    umx_status status = run_pass(&pass, survey);
    json_t *later = json_copy(survey);
    json_object_set_new(later, "results", json_array());
    while (!status && pass.round++ < pass.rounds)
        status = run_pass(&pass, later);
    rounds_merge(json_object_get(survey, "results"), json_object_get(later, "results"));
    json_decref(later);
    return status;
}

/* The runs on pairs of GPUs keep other surveys off every GPU, so they start only when the others
 * have had all their rounds. */
static umx_status execute(struct plan *plan, json_t *survey)
{
    int rounds = plan->emulated ? 1 : DEFAULT_ROUNDS;
    if (plan->settings->rounds)
        rounds = plan->settings->rounds;
    size_t alone = 0;
    while (alone < plan->count && !plan->runs[alone].by_pair)
        alone++;
    UMX_TRY(run_rounds((struct pass){plan, plan->runs, alone, 1, rounds}, survey));
    UMX_TRY(run_rounds((struct pass){plan, plan->runs + alone, plan->count - alone, 1, rounds},
                       survey));
    if (isatty(STDERR_FILENO) && !plan->settings->quiet)
        fputs("\r\033[K", stderr);
    json_object_set_new(survey, "interrupted", json_boolean(child_interruption()));
    return UMX_OK;
}

umx_status survey_run(struct survey_settings settings, FILE *notice, json_t **survey)
{
    struct plan plan = {0};
    child_catch_signals();
    gpu_filter_once();
    json_t *machine;
    UMX_TRY(machine_choose(&settings, notice, &machine));
    fflush(notice);
    if (settings.device == SURVEY_DEVICE_OF_RANK)
        settings.device = gpu_of_rank(machine);
    *survey = umx_survey_new(machine, settings.device);
    json_object_set_new(*survey, "job", rank_json());
    const json_t *gpu = json_object_get(machine, "gpu");
    if (!gpu)
        return umx_fail(UMX_ERR_INVALID, "there is no GPU %d here; see `umx info`",
                        settings.device);

    UMX_TRY(plan_make(&plan, &settings, *survey));
    json_object_del(machine, "xnack"); /* It differs between runs; see `modes` and the rows. */
    json_object_del(machine, "xnack_basis");
    json_object_del(machine, "xnack_why");
    if (settings.bind)
        gpu_bind_nearby(gpu, machine);
    if (!plan.emulated)
        gpu_await_turn(gpu);
    return execute(&plan, *survey);
}
