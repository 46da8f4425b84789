#include "base/util.h"
#include "journal/checker.h"
#include "tools/cli/commands.h"
#include "tools/launch/cuda.h"
#include "tools/launch/emulation.h"
#include "tools/launch/preload.h"
#include "tools/launch/rank.h"
#include "tools/options/protect.h"
#include "tools/trace/checks.h"
#include "tools/trace/filter.h"
#include "tools/trace/recorder.h"

#include <stdlib.h>
#include <unistd.h>

struct request {
    struct recording recording;
    struct emulation emulation;
};

static umx_status parse_rules(const struct option_spec *option, const char *text)
{
    if (filter_add_list(option->target, text))
        exit_with(EXIT_USAGE, "--%s: %s", option->name, umx_last_error());
    return UMX_OK;
}

static umx_status parse_rule_file(const struct option_spec *option, const char *text)
{
    exit_if_failed(take_input(text));
    if (filter_add_file(option->target, umx_is_standard(text) ? "/dev/stdin" : text))
        exit_with(EXIT_USAGE, "--%s: %s", option->name, umx_last_error());
    return UMX_OK;
}

static umx_status parse_checks(const struct option_spec *option, const char *text)
{
    return checks_parse(text, option->target);
}

static umx_status record(struct supervisor supervisor, void *context, int *verdict)
{
    return recorder_run(&((const struct request *)context)->recording, supervisor, verdict);
}

static bool uses_standard_output(const struct recording *recording)
{
    return recording->report.json || (recording->timeline && umx_is_standard(recording->timeline));
}

static void check_output(const char *option, const char *pattern)
{
    if (!pattern)
        return;
    exit_if_failed(rank_prepare_file(pattern));
    exit_if_failed(output_check(option, pattern));
}

static void check_outputs(const struct recording *recording)
{
    const char *programs_report = getenv("UMX_REPORT");
    protect_command(recording->command);
    if (recording->report.json && recording->timeline)
        protect_output("-");
    if (programs_report && *programs_report)
        protect_output(programs_report);
    check_output("-o", recording->report.path);
    check_output("--timeline", recording->timeline);
}

static umx_status prepare(const char *journal, void *context)
{
    const struct request *request = context;
    UMX_TRY(preload("libumx-trace.so"));
    setenv(JOURNAL_FOR_TRACER, journal, 1);
    if (!getenv("KOKKOS_PROFILE_LIBRARY"))
        setenv("KOKKOS_TOOLS_LIBS", "libumx-trace.so", 0);
    if (request->recording.witnessed && request->recording.checks) {
        UMX_TRY(preload("libumx-check.so"));
        setenv(CHECKER_VARIABLE, umx_text("%u", request->recording.checks).text, 1);
    }
    if (request->recording.witnessed) {
        UMX_TRY(emulation_enter(&request->emulation));
        setenv(JOURNAL_FOR_EMULATOR, journal, 1);
    } else {
        cuda_inject(preload_locate("libumx-trace.so").path);
    }
    if (uses_standard_output(&request->recording))
        dup2(STDERR_FILENO, STDOUT_FILENO);
    return UMX_OK;
}

int command_trace(int argc, char **argv)
{
    struct request request = {
        .recording = {.checks = CHECK_ALL, .suppress = json_array(), .fail_on = json_array()}};
    struct recording *recording = &request.recording;
    const struct option_spec options[] = {
        {"emulate", NULL, parse_flag, &recording->witnessed,
         "run it on the emulator, which also sees what each kernel touches"},
        EMULATION_OPTIONS(&request.emulation),
        EMULATION_STATS_OPTION(&request.emulation),
        {"check", "LIST", parse_checks, &recording->checks,
         "look only for these: races, bounds, uninitialised, traffic; or all (the default), or "
         "none"},
        {"fail-on", "LIST", parse_rules, recording->fail_on,
         "exit with 1 on these findings: ids, or any, confirmed, possible, error, warning, note; "
         "exit with 3 if the trace saw nothing or a kernel failed"},
        {"suppress", "ID[:PATTERN]", parse_rules, recording->suppress,
         "hide the findings with this id, or only those whose kernel or call site contains "
         "PATTERN"},
        {"suppressions", "FILE", parse_rule_file, recording->suppress,
         "read rules for --suppress from FILE, one on each line"},
        {"timeline", "FILE", parse_text, &recording->timeline,
         "write kernels, copies and migrations to FILE, for Perfetto"},
        {"quiet", NULL, parse_flag, &recording->quiet, "print no summary"},
        REPORT_OPTIONS(&recording->report),
        {0},
    };
    const struct command_spec command = {
        "umx trace", " -- PROGRAM [ARGUMENT]...",
        "Runs an unmodified HIP, OpenMP or CUDA program, records its allocations, copies and page "
        "migrations, and reports memory hazards: lost atomics, faults, thrashing, wrong frees and "
        "leaks. With --emulate it also finds races, overruns, reads of unset memory and needless "
        "copies. Build with -g for files and lines. The output and the exit status are the "
        "program's own, and the summary goes to standard error. With --json, the program's output "
        "goes to standard error too.",
        "  umx trace -- ./app\n"
        "  HSA_XNACK=1 umx trace --emulate -o trace.json -- ./app\n"
        "  umx trace --fail-on error --suppress leak:librocblas -- ./app\n"
        "  srun umx trace -o 'out/%h-%r.json' -- ./app\n",
        options};
    int first = parse_options(&command, argc, argv, true);
    if (first == argc)
        exit_with(EXIT_USAGE, "name a program to run; see `umx trace --help`");
    if (!recording->witnessed && emulation_is_customised(&request.emulation))
        exit_with(EXIT_USAGE, "options for the emulator need --emulate");
    recording->command = argv + first;
    request.emulation.warns = !recording->quiet;
    check_outputs(recording);
    supervise(&(struct supervision){recording->command, record, prepare, &request});
}
