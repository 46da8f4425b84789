/* The lines that a probe writes are described in harness/row.c. */
#include "tools/survey/run.h"

#include "base/text.h"
#include "core/platform/cpus.h"
#include "tools/launch/locate.h"
#include "tools/results/rows.h"
#include "tools/survey/no_binary.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

struct location run_program(const char *probe, const char *build)
{
    return locate("umx-probe-%s-%s", probe, build);
}

struct command {
    struct umx_text storage[16];
    const char *words[24];
    size_t stored, count;
};

static void add(struct command *command, struct umx_text word)
{
    command->storage[command->stored] = word;
    command->words[command->count++] = command->storage[command->stored++].text;
}

/* numactl refuses to run on a node that has memory and no CPUs. */
static void add_numactl(struct command *command, int node)
{
    cpu_set_t cpus, allowed;
    umx_node_cpus("", node, &cpus);
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        CPU_AND(&cpus, &cpus, &allowed);
    add(command, umx_text("numactl"));
    add(command, umx_text("--membind=%d", node));
    if (CPU_COUNT(&cpus) > 0)
        add(command, umx_text("--cpunodebind=%d", node));
}

umx_status run_start(const struct run *run, const struct survey_settings *settings,
                     struct child *child)
{
    struct command command = {0};
    struct location program = run_program(run->probe, run->build);
    if (run->numa_node != UMX_ANY_NODE)
        add_numactl(&command, run->numa_node);
    command.words[command.count++] = program.path;
    add(&command, umx_text("--lines"));
    add(&command, umx_text("--kinds=%s", umx_kind_set_format(run->kinds).text));
    add(&command, umx_text("--device=%d", settings->device));
    if (run->numa_node != UMX_ANY_NODE)
        add(&command, umx_text("--numa-node=%d", run->numa_node));
    if (run->quick)
        add(&command, umx_text("--quick"));
    if (run->emulated || settings->faults)
        add(&command, umx_text("--faults"));
    if (settings->oversubscribe && !run->quick && !run->repeated && run->numa_node == UMX_ANY_NODE)
        add(&command, umx_text("--oversubscribe"));
    if (settings->bytes)
        add(&command, umx_text("--size=%zu", settings->bytes));
    if (settings->samples)
        add(&command, umx_text("--samples=%d", settings->samples));
    setenv("HSA_XNACK", run->xnack ? "1" : "0", 1);
    return child_start(command.words, settings->seconds, child);
}

struct transcript {
    json_t *pending;      /* The row in progress, or NULL. */
    umx_kind_set reached; /* The kinds that have been begun. */
    bool ended;
};

static void hear(const json_t *line, struct transcript *heard, json_t *survey)
{
    json_t *pending = json_object_get(line, "pending"), *row = json_object_get(line, "row");
    umx_kind kind;
    if (pending || row) {
        json_decref(heard->pending);
        heard->pending = json_incref(pending);
    }
    if (umx_kind_parse(umx_json_get_text(pending ? pending : row, "kind"), &kind) == UMX_OK)
        heard->reached |= UMX_KIND_BIT(kind);
    if (json_is_object(row))
        json_array_append(json_object_get(survey, "results"), row);
    /* If several releases of the runtime are installed, record the one that the probes use. */
    json_object_update(json_object_get(survey, "machine"), json_object_get(line, "versions"));
    heard->ended |= json_is_true(json_object_get(line, "end"));
}

/* A runtime's own chatter, and a line that a kill cut short, do not parse and are passed over. */
static struct transcript read_lines(FILE *output, json_t *survey)
{
    struct transcript heard = {0};
    char *text = NULL;
    size_t capacity = 0;
    while (getline(&text, &capacity, output) > 0) {
        json_t *line = json_loads(text, 0, NULL);
        hear(line, &heard, survey);
        json_decref(line);
    }
    free(text);
    return heard;
}

static enum umx_row_status diagnose(const struct child *child, const struct umx_row *row)
{
    int signal = WIFSIGNALED(child->status) ? WTERMSIG(child->status) : 0;
    if (strstr(child->errors, "hipErrorNoBinaryForGpu"))
        return UMX_ROW_NO_BINARY;
    if (strstr(child->errors, "Memory access fault") ||
        ((signal == SIGSEGV || signal == SIGBUS) && row->cpu_access == UMX_ACCESS_FAULT))
        return UMX_ROW_FAULT;
    return UMX_ROW_FAILED;
}

static json_t *death_row(const struct run *run, const struct child *child, const json_t *pending,
                         double seconds)
{
    struct umx_row row = pending ? umx_row_read(pending)
                                 : umx_row_new(run->probe, run->build, run->xnack, run->emulated);
    struct umx_text reason = child_explain(child, seconds);
    row.status = diagnose(child, &row);
    row.reason = reason.text;
    if (run->numa_node != UMX_ANY_NODE)
        row.numa_node = umx_known(run->numa_node);
    if (row.status != UMX_ROW_FAULT) /* The probe had set these in case it died of a fault. */
        row.gpu_access = row.cpu_access = UMX_ACCESS_UNKNOWN;
    return umx_row_json(&row);
}

void run_skip(const struct run *run, json_t *survey)
{
    struct umx_row row = umx_row_new(run->probe, run->build, run->xnack, run->emulated);
    row.status = UMX_ROW_SKIPPED;
    row.reason = run->skipped;
    json_array_append_new(json_object_get(survey, "results"), umx_row_json(&row));
}

static void explain_rows(const struct run *run, json_t *survey, size_t first)
{
    const json_t *rows = json_object_get(survey, "results");
    for (size_t i = first; i < json_array_size(rows); i++)
        if (umx_row_read(json_array_get(rows, i)).status == UMX_ROW_NO_BINARY)
            no_binary_explain(run, survey, json_array_get(rows, i));
}

umx_status run_finish(struct run run, const struct survey_settings *settings, struct child *child,
                      json_t *survey)
{
    size_t first = json_array_size(json_object_get(survey, "results"));
    for (;;) {
        child_finish(child);
        struct transcript heard = read_lines(child->output, survey);
        fclose(child->output);
        bool clean = heard.ended && WIFEXITED(child->status) && !child->timed_out;
        if (!clean && !child_interruption())
            json_array_append_new(
                json_object_get(survey, "results"),
                death_row(&run, child, heard.ended ? NULL : heard.pending, settings->seconds));
        json_decref(heard.pending);
        run.kinds = run.kinds & heard.reached ? run.kinds & ~heard.reached : 0;
        if (!run.kinds || child_interruption())
            break;
        UMX_TRY(run_start(&run, settings, child));
    }
    explain_rows(&run, survey, first);
    return UMX_OK;
}
