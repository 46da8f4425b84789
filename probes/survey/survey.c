/* Decides what to run on and what to run. This process never starts a GPU runtime itself: it asks
 * `umx info`, once for each mode, since the mode is fixed when a runtime starts. */
#include "survey/survey.h"

#include "base/util.h"
#include "emu/emulator.h"
#include "results/rows.h"
#include "results/screen.h"
#include "survey/child.h"
#include "survey/run.h"

#include <ctype.h>
#include <numa.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

const char *const survey_probes[] = {"placement", "migration", "zero-copy",
                                     "atomics",   "coherence", NULL};
const char *const survey_builds[] = {"xnack-any", "xnack+", "xnack-", "xnack-both", "cuda", NULL};

enum { CUDA_BUILD = 4 };

#define KIND(name) UMX_KIND_BIT(UMX_KIND_##name)

/* In the order of survey_probes. */
static const struct {
    umx_kind_set quick_kinds; /* For the builds that only have to show that they agree. */
    bool by_node;
} probe_traits[] = {
    {KIND(SYSTEM) | KIND(PINNED) | KIND(DEVICE) | KIND(MANAGED), false},
    {KIND(MANAGED), true},
    {KIND(DEVICE), true},
    {KIND(DEVICE) | KIND(MANAGED), false},
    {KIND(PINNED) | KIND(PINNED_COARSE), false},
};

enum { MAX_RUNS = 1024, EMULATED_AT_ONCE = 3, SECONDS_FOR_INFO = 120 };

struct plan {
    const struct survey_settings *settings;
    bool emulated, cuda, has_xnack;
    struct run runs[MAX_RUNS];
    size_t count;
};

/* The machine as a process with this HSA_XNACK sees it. If that fails, `why_no_gpu` says how. */
static json_t *ask_machine(const char *xnack)
{
    struct location self = locate("umx");
    struct child child;
    setenv("HSA_XNACK", xnack, 1);
    child_start((const char *[]){self.path, "info", "--json", NULL}, SECONDS_FOR_INFO, &child);
    child_finish(&child);
    json_t *machine = NULL;
    char *text = NULL;
    size_t capacity = 0;
    /* A runtime's logging can come before the document, whose first line is a lone brace. */
    while (!machine && getline(&text, &capacity, child.output) > 0) {
        if (strcmp(text, "{\n") != 0 || fseek(child.output, -2, SEEK_CUR) != 0)
            continue;
        json_t *document = json_loadf(child.output, JSON_DISABLE_EOF_CHECK, NULL);
        machine = json_incref(json_object_get(document, "machine"));
        json_decref(document);
    }
    free(text);
    fclose(child.output);
    if (child_interruption())
        exit(128 + child_interruption());
    if (machine)
        return machine;
    char reason[512];
    child_explain(&child, SECONDS_FOR_INFO, reason, sizeof reason);
    if (WIFEXITED(child.status) && WEXITSTATUS(child.status) == EXIT_USAGE)
        exit_with(EXIT_USAGE, "%s", reason);
    return json_pack("{so}", "why_no_gpu", umx_json_text(reason));
}

static const char *main_build(const json_t *machine)
{
    return umx_row_matches(machine, "backend=cuda") ? "cuda" : "xnack-any";
}

/* Why the survey cannot run on the machine, or "". */
static struct umx_words obstacle(const json_t *machine)
{
    const char *why = umx_json_get_text(machine, "why_no_gpu");
    if (!why[0] && !run_program(survey_probes[0], main_build(machine)).exists)
        return umx_words("umx was built without its %s probes",
                         umx_row_matches(machine, "backend=cuda") ? "CUDA" : "HIP");
    return umx_words("%s", why);
}

static void announce_emulation(const json_t *machine, const char *why, FILE *notice)
{
    const json_t *gpu = json_array_get(json_object_get(machine, "gpus"), 0);
    struct umx_words name = umx_words("%s", umx_json_get_text(gpu, "platform"));
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    umx_paragraph(notice, "", umx_words("Emulating an %s: %s.", name.text, why).text);
}

static json_t *choose_machine(const struct survey_settings *settings, FILE *notice)
{
    if (settings->builds.chosen == 1u << CUDA_BUILD) /* An AMD iGPU would otherwise come first. */
        setenv("UMX_BACKEND", "cuda", 0);
    json_t *machine = settings->emulate ? NULL : ask_machine("0");
    struct umx_words why = machine ? obstacle(machine) : umx_words("--emulate was given");
    if (umx_row_matches(machine, "emulated=true"))
        why = umx_words("the emulator is preloaded");
    if (!why.text[0]) {
        if (emulation_is_customised(&settings->emulation))
            exit_with(EXIT_USAGE, "the emulator's options need --emulate where there is a GPU");
        fputs("Surveying a real GPU, so figures are measured.\n", notice);
        return machine;
    }
    json_decref(machine);

    struct emulation emulation = settings->emulation;
    emulation.alone = true;
    if (settings->oversubscribe && !emulation.memory_bytes) /* The host has to hold it all. */
        emulation.memory_bytes = 256 * UMX_MIB;
    emulation_enter(&emulation);
    machine = ask_machine("0");
    struct umx_words blocked = obstacle(machine);
    if (blocked.text[0])
        exit_with(EXIT_CANNOT_TELL, "%s, and the emulator needs ROCm: %s", why.text, blocked.text);
    announce_emulation(machine, why.text, notice);
    umx_json_set_text(machine, "why_emulated", why.text);
    const char *cpu_touch = getenv(UMX_EMULATOR_CPU_TOUCH);
    umx_json_set_text(machine, "cpu_touch", cpu_touch && *cpu_touch ? cpu_touch : "migrate");
    return machine;
}

static bool is_chosen(const struct name_set *set, size_t index)
{
    return set->chosen >> index & 1;
}

static void add_run(struct plan *plan, struct run run)
{
    run.emulated = plan->emulated;
    if (run.kinds && plan->count < MAX_RUNS)
        plan->runs[plan->count++] = run;
}

static umx_kind_set all_kinds(const struct plan *plan)
{
    return plan->settings->kinds ? plan->settings->kinds : UMX_ALL_KINDS;
}

static bool build_applies(const struct plan *plan, const char *build)
{
    if (plan->cuda || strcmp(build, "cuda") == 0)
        return plan->cuda && strcmp(build, "cuda") == 0;
    return strcmp(build, "xnack-any") == 0 ||
           (plan->has_xnack && run_program(survey_probes[0], build).exists);
}

/* The first build gets every kind and size. */
static void plan_mode(struct plan *plan, bool xnack)
{
    const struct survey_settings *settings = plan->settings;
    bool quick = false;
    for (size_t b = 0; survey_builds[b]; b++) {
        if (!is_chosen(&settings->builds, b) || !build_applies(plan, survey_builds[b]))
            continue;
        for (size_t p = 0; survey_probes[p]; p++) {
            umx_kind_set kinds =
                quick && !settings->kinds ? probe_traits[p].quick_kinds : all_kinds(plan);
            if (is_chosen(&settings->probes, p))
                add_run(plan,
                        (struct run){survey_probes[p], survey_builds[b], xnack, .quick = quick,
                                     .kinds = kinds, .numa_node = UMX_ANY_NODE});
        }
        quick = true;
    }
}

/* Repeats the full runs of the host-memory probes on each node, and returns the nodes. */
static json_t *plan_nodes(struct plan *plan)
{
    if (numa_available() < 0)
        exit_with(EXIT_CANNOT_TELL, "--numa: this kernel or container offers no NUMA policy");
    umx_kind_set on_host = 0;
    for (umx_kind kind = 0; kind < UMX_KIND_COUNT; kind++)
        on_host |= umx_kinds[kind].family == UMX_FAMILY_DEVICE ? 0 : UMX_KIND_BIT(kind);
    if (!plan->settings->kinds)
        on_host = KIND(SYSTEM) | KIND(PINNED) | KIND(MANAGED);

    json_t *nodes = json_array();
    size_t unbound = plan->count;
    for (int node = 0; node <= numa_max_node(); node++) {
        if (!numa_bitmask_isbitset(numa_all_nodes_ptr, (unsigned)node))
            continue;
        json_array_append_new(nodes, json_integer(node));
        for (size_t i = 0; i < unbound; i++) {
            struct run run = plan->runs[i];
            size_t p = 0;
            while (survey_probes[p] != run.probe)
                p++;
            run.kinds &= on_host;
            run.numa_node = node;
            if (!run.quick && probe_traits[p].by_node)
                add_run(plan, run);
        }
    }
    if (plan->count == unbound)
        exit_with(EXIT_USAGE, "--numa needs the migration or zero-copy probe and a host kind");
    return nodes;
}

/* A mode that the driver refuses would only repeat the other one, so it is noted and not run. */
static json_t *plan_modes(struct plan *plan, const json_t *when_off)
{
    json_t *modes = json_array();
    for (int mode = 0; mode < 2; mode++) {
        bool named = strcmp(plan->settings->xnack, umx_mode_names[mode]) == 0;
        if (!named && (strcmp(plan->settings->xnack, "both") != 0 || (mode && !plan->has_xnack)))
            continue;
        json_t *machine = mode ? ask_machine("1") : json_incref((json_t *)when_off);
        bool granted = umx_row_matches(machine, "xnack=on") == mode;
        const char *why = umx_json_get_text(machine, "why_no_gpu");
        json_array_append_new(
            modes, json_pack("{ss sb ss}", "requested", umx_mode_names[mode], "surveyed", granted,
                             "why", why[0] ? why : umx_json_get_text(machine, "xnack_why")));
        json_decref(machine);
        if (granted)
            plan_mode(plan, mode);
    }
    return modes;
}

static void show_progress(const struct plan *plan, size_t index)
{
    const struct run *run = &plan->runs[index];
    bool terminal = isatty(STDERR_FILENO);
    fprintf(stderr, "%s[%zu/%zu] %s, %s", terminal ? "\r\033[K" : "", index + 1, plan->count,
            run->probe, run->build);
    if (plan->has_xnack)
        fprintf(stderr, ", XNACK %s", umx_mode_names[run->xnack]);
    if (run->numa_node != UMX_ANY_NODE)
        fprintf(stderr, ", NUMA node %d", run->numa_node);
    if (!terminal)
        fputc('\n', stderr);
}

/* Each emulated run has a GPU and a clock of its own, so several can share the host's cores. Runs
 * on a real GPU would spoil each other's figures. */
static void execute(const struct plan *plan, json_t *survey)
{
    static struct child children[EMULATED_AT_ONCE];
    size_t at_once = plan->emulated ? EMULATED_AT_ONCE : 1;
    for (size_t done = 0, started = 0;; done++) {
        for (; started < plan->count && started < done + at_once && !child_interruption();
             started++)
            run_start(&plan->runs[started], plan->settings, &children[started % at_once]);
        if (done == started)
            break;
        if (!child_interruption())
            show_progress(plan, done);
        run_finish(plan->runs[done], plan->settings, &children[done % at_once], survey);
    }
    if (isatty(STDERR_FILENO))
        fputs("\r\033[K", stderr);
    json_object_set_new(survey, "interrupted", json_boolean(child_interruption()));
}

json_t *survey_run(const struct survey_settings *settings, FILE *notice)
{
    static struct plan plan;
    child_catch_signals();
    json_t *machine = choose_machine(settings, notice), *results = json_array();
    fflush(notice);
    json_t *survey = umx_survey_new(machine, settings->device, results);
    json_decref(results);
    const json_t *gpu = json_object_get(machine, "gpu");
    if (!gpu)
        exit_with(EXIT_USAGE, "there is no GPU %d here; see `umx info`", settings->device);

    plan.settings = settings;
    plan.emulated = umx_row_matches(machine, "emulated=true");
    plan.cuda = umx_row_matches(machine, "backend=cuda");
    plan.has_xnack = strstr(umx_json_get_text(gpu, "target"), "xnack");
    json_t *modes = plan_modes(&plan, machine);
    json_object_set_new(survey, "modes", modes);
    if (plan.count == 0 && umx_rows_count(modes, "surveyed=true"))
        exit_with(EXIT_USAGE, "none of those builds applies to this GPU");
    if (plan.count == 0)
        exit_with(EXIT_CANNOT_TELL, "that XNACK mode cannot be had: %s",
                  umx_json_get_text(json_array_get(modes, 0), "why"));
    if (settings->numa)
        json_object_set_new(survey, "numa_nodes", plan_nodes(&plan));
    json_object_del(machine, "xnack"); /* It differs between runs; see `modes` and the rows. */
    json_object_del(machine, "xnack_basis");
    json_object_del(machine, "xnack_why");

    execute(&plan, survey);
    return survey;
}
