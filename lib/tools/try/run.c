#include "tools/try/run.h"

#include "base/list.h"
#include "base/util.h"
#include "gpus/published.h"
#include "tools/launch/child.h"
#include "tools/launch/locate.h"
#include "tools/launch/preload.h"
#include "tools/options/options.h"
#include "tools/trace/reading.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct umx_text folder, plan_path, trace_path;

umx_status runs_start(const struct trial_settings *settings)
{
    const char *temporary = getenv("TMPDIR");
    UMX_TRY(preload("libumx-swap.so"));
    if (settings->emulate)
        UMX_TRY(emulation_enter(&settings->emulation));
    struct umx_text name =
        umx_text("%s/umx-try-XXXXXX", temporary && *temporary == '/' ? temporary : "/tmp");
    if (!mkdtemp(name.text))
        return umx_fail(UMX_ERR_RUNTIME, "cannot make a folder in %.400s: %s",
                        umx_text_folder(name.text).text, strerror(errno));
    folder = name;
    plan_path = umx_text("%s/plan", folder.text);
    trace_path = umx_text("%s/trace.json", folder.text);
    setenv(SWAP_PLAN_VARIABLE, plan_path.text, 1);
    child_catch_signals();
    return UMX_OK;
}

void runs_finish(void)
{
    if (!folder.text[0])
        return;
    unlink(plan_path.text);
    unlink(trace_path.text);
    rmdir(folder.text);
}

static bool write_site(FILE *file, const struct chosen_site *site, const struct umx_strategy *tried)
{
    const struct umx_strategy *strategy = site_strategy(site, tried);
    struct swap_site planned = site->stack;
    planned.kind = strategy ? strategy->kind : UMX_KIND_COUNT;
    planned.prefetches = strategy && strategy->prefetches;
    planned.drops_copies = strategy == &umx_no_copies;
    return fwrite(&planned, sizeof planned, 1, file) == 1;
}

static umx_status write_plan(const struct sites *sites, const struct umx_strategy *strategy)
{
    struct swap_plan plan = {.least_system_bytes = (uint64_t)sites->least_system_bytes,
                             .site_count = sites->count};
    for (size_t i = 0; i < sites->count; i++) {
        const struct umx_strategy *own = site_strategy(&sites->items[i], strategy);
        plan.prefetches |= own && own->prefetches;
    }
    unlink(plan_path.text); /* A process that the last run left behind may still have the old file
                               mapped. */
    FILE *file = fopen(plan_path.text, "we");
    bool written = file && fwrite(&plan, sizeof plan, 1, file) == 1;
    for (size_t i = 0; written && i < sites->count; i++)
        written = write_site(file, &sites->items[i], strategy);
    if (!file || fclose(file) != 0 || !written)
        return umx_fail(UMX_ERR_RUNTIME, "cannot write %.400s: %s", plan_path.text,
                        strerror(errno));
    return UMX_OK;
}

/* In the name of an output, % starts a field. */
static struct umx_text as_pattern(const char *path)
{
    struct umx_text pattern = {""};
    for (; *path; path++)
        umx_text_add(&pattern, *path == '%' ? "%%%c" : "%c", *path);
    return pattern;
}

static umx_status start(const struct trial_settings *settings, double seconds, struct child *child)
{
    struct location self;
    UMX_TRY(locate_self(&self));
    struct umx_text output = as_pattern(trace_path.text);
    const char *own[] = {self.path, "trace", "--quiet", "--check", "none", "-o", output.text};
    const char **words = NULL;
    size_t count = 0;
    for (size_t i = 0; i < UMX_COUNT(own); i++)
        *UMX_APPEND(words, count) = own[i];
    if (settings->emulate)
        *UMX_APPEND(words, count) = "--emulate";
    *UMX_APPEND(words, count) = "--";
    for (char *const *word = settings->command; *word; word++)
        *UMX_APPEND(words, count) = *word;
    *UMX_APPEND(words, count) = NULL;
    umx_status status = child_start(words, seconds, child);
    free(words);
    return status;
}

/* The emulator gives the CPU's work no time, which would make these copies free. */
static double cpu_copy_seconds(double bytes)
{
    return bytes /
           (umx_published_at("mi250x", "cpu-write-after-prefetch", UMX_GIB)->gb_per_s * 1e9);
}

static void take_time(struct run *run, const struct swap_outcome *outcome)
{
    run->processes = outcome->finished;
    run->unpriced = (double)outcome->unpriced;
    if (outcome->modelled_ns) {
        run->cpu_bytes = (double)outcome->cpu_bytes;
        run->seconds = (double)outcome->modelled_ns / 1e9 + cpu_copy_seconds(run->cpu_bytes);
    } else if (outcome->finished) {
        run->seconds = (double)(outcome->last_ns - outcome->first_ns) / 1e9;
    }
}

/* @return Why a block was not replaced, or "". */
static struct umx_text read_outcome(struct run *run)
{
    static const char *const failures[] = {
        [SWAP_NOT_ALLOCATED] = "A block could not be allocated in this way",
        [SWAP_NOT_ALIGNED] = "The program asks for more alignment than this kind gives",
        [SWAP_NOT_ADVISED] = "HIP refused the advice",
        [SWAP_NOT_REGISTERED] = "HIP refused to register a block",
        [SWAP_TWO_POINTERS] = "Registered memory needs two pointers here, one for the GPU",
        [SWAP_TOO_MANY] = "The program has over a million such blocks at once",
        [SWAP_NOT_PREFETCHED] = "HIP refused a prefetch",
        [SWAP_FILLED_IN_GRAPH] = "A graph fills a block, and HIP cannot fill memory from malloc",
    };
    struct swap_outcome outcome = {0};
    FILE *file = fopen(plan_path.text, "re");
    bool read = file && fread(&outcome, sizeof outcome, 1, file) == 1;
    if (file)
        fclose(file);
    run->blocks = (double)outcome.blocks;
    run->dropped = (double)outcome.dropped;
    take_time(run, &outcome);
    if (!read || outcome.failure == SWAP_FINE || outcome.failure >= UMX_COUNT(failures))
        return umx_text("%s", "");
    struct umx_text text = umx_text("%s", failures[outcome.failure]);
    umx_text_add(&text, outcome.error ? " (hipError_t %d)." : ".", (int)outcome.error);
    return text;
}

/* These errors come from the program's own calls or indexes, whatever kind its memory is. */
static bool is_own_mistake(const struct umx_finding *finding)
{
    static const char *const ids[] = {"use-after-free", "gpu-fault", "wrong-free"};
    for (size_t i = 0; i < UMX_COUNT(ids); i++)
        if (strcmp(finding->id, ids[i]) == 0)
            return strcmp(finding->certainty, "confirmed") == 0;
    return false;
}

/* A mistake in the program itself is reported in preference to any other error. */
static struct umx_text first_error(struct run *run)
{
    struct umx_text text = {""};
    size_t i;
    json_t *entry;
    json_array_foreach (json_object_get(run->trace, "findings"), i, entry) {
        struct umx_finding finding = umx_finding_read(entry);
        run->is_own_mistake = is_own_mistake(&finding);
        if (finding.severity == UMX_SEVERITY_ERROR && (run->is_own_mistake || !text.text[0]))
            text = umx_text("%s (%s): %s", finding.id, finding.certainty, finding.summary);
        if (run->is_own_mistake)
            break;
    }
    return text;
}

/* Of several things that went wrong, the first is the likeliest to have caused the others. */
static struct umx_text fault_of(struct run *run, const struct child *child, double seconds)
{
    struct umx_text fault = read_outcome(run);
    if (!fault.text[0])
        fault = first_error(run);
    if (!fault.text[0] && (child->timed_out || child->status != 0))
        fault = umx_text("The program failed (%s).", child_explain(child, seconds).text);
    return fault;
}

static bool was_written_since(const char *path, const struct stat *before)
{
    struct stat now;
    return stat(path, &now) == 0 &&
           (now.st_ino != before->st_ino || now.st_ctim.tv_sec != before->st_ctim.tv_sec ||
            now.st_ctim.tv_nsec != before->st_ctim.tv_nsec);
}

/* A file that an earlier run left is not this run's result. */
static umx_status read_result_file(const struct result_rules *rules, const struct stat *before,
                                   struct run *run)
{
    FILE *file = was_written_since(rules->file, before) ? fopen(rules->file, "re") : NULL;
    if (!file && !run->fault.text[0])
        run->fault = umx_text("The program did not write %s.", rules->file);
    umx_status status = file ? result_read(file, rules, &run->result) : UMX_OK;
    if (file)
        fclose(file);
    return status;
}

static umx_status collect(const struct trial_settings *settings, const struct child *child,
                          const struct stat *earlier_result, double seconds, struct run *run)
{
    static const struct umx_schema schemas[] = {TRACE_SCHEMA, {0}};
    if (child_interruption())
        return umx_fail(UMX_ERR_RUNTIME, "interrupted");
    if (umx_json_read(trace_path.text, schemas, &run->trace) && !child->timed_out)
        return umx_fail(WEXITSTATUS(child->status) == EXIT_USAGE ? UMX_ERR_INVALID
                                                                 : UMX_ERR_RUNTIME,
                        "the run left no trace (%s)", child_explain(child, seconds).text);
    run->timed_out = child->timed_out;
    run->fault = fault_of(run, child, seconds);
    if (settings->result.file)
        return read_result_file(&settings->result, earlier_result, run);
    return result_read(child->output, &settings->result, &run->result);
}

/* The trace's recorder outlives a run that is killed, and writes what it has seen. */
static void await_trace(void)
{
    enum { NAPS = 1000, NAP_MS = 10 };
    for (int i = 0; i < NAPS && access(trace_path.text, F_OK) != 0; i++)
        poll(NULL, 0, NAP_MS);
}

umx_status run_once(const struct trial_settings *settings, const struct sites *sites,
                    const struct umx_strategy *strategy, double seconds, struct run *run)
{
    struct child child;
    struct stat earlier_result = {0};
    *run = (struct run){0};
    unlink(trace_path.text);
    if (settings->result.file)
        stat(settings->result.file, &earlier_result);
    UMX_TRY(write_plan(sites, strategy));
    double started = umx_seconds();
    UMX_TRY(start(settings, seconds, &child));
    child_finish(&child);
    run->wall_seconds = umx_seconds() - started;
    if (child.timed_out || child_interruption())
        await_trace();
    umx_status status = collect(settings, &child, &earlier_result, seconds, run);
    fclose(child.output);
    return status;
}

void run_free(struct run *run)
{
    json_decref(run->trace);
    free(run->result.bytes);
}
