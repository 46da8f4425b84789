#include "tools/cli/commands.h"
#include "tools/launch/child.h"
#include "tools/launch/rank.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"
#include "tools/try/verdict.h"

#include <stdlib.h>

static umx_status add_site(json_t *patterns, const char *text, json_t *strategy)
{
    json_object_set_new_nocheck(patterns, text, strategy);
    return parse_expect(text[strspn(text, " \t\r\n")], "a part of a call site, such as app.hip:12");
}

static umx_status parse_site(const struct option_spec *option, const char *text)
{
    return add_site(option->target, text, json_null());
}

/* Splits at the last "=". The name of a function can contain "=", but the name of a strategy
 * cannot. */
static umx_status parse_setting(const struct option_spec *option, const char *text)
{
    const char *joint = strrchr(text, '=');
    struct name_set named = {trial_strategy_names(), 0};
    UMX_TRY(parse_expect(joint, "a site and its strategy, such as app.hip:12=zero-copy"));
    UMX_TRY(parse_names(&(struct option_spec){.target = &named}, joint + 1));
    UMX_TRY(parse_expect(__builtin_popcount(named.chosen) == 1, "one strategy after the ="));
    return add_site(option->target, umx_text("%.*s", (int)(joint - text), text).text,
                    json_string(named.names[__builtin_ctz(named.chosen)]));
}

/* Takes over the sites and strategies from --set, and releases @p set. */
static void take_settings(struct trial_settings *settings, json_t *set)
{
    settings->combines = json_object_size(set) > 0;
    if (settings->combines && (json_object_size(settings->patterns) || settings->strategies != ~0u))
        exit_with(EXIT_USAGE, "--set names the sites and their strategies, so it cannot go with "
                              "--site or --as");
    json_object_update(settings->patterns, set);
    json_decref(set);
}

static umx_status parse_pattern(const struct option_spec *option, const char *text)
{
    struct pattern *pattern = option->target;
    char problem[128];
    if (pattern->given)
        return umx_fail(UMX_ERR_INVALID, "give this once; | separates alternatives");
    int error = regcomp(&pattern->regex, text, REG_EXTENDED | REG_NOSUB);
    pattern->given = !error;
    if (!error)
        return UMX_OK;
    regerror(error, NULL, problem, sizeof problem);
    return umx_fail(UMX_ERR_INVALID, "not a regular expression: %s", problem);
}

static umx_status parse_tolerance(const struct option_spec *option, const char *text)
{
    char *end;
    double share = *(double *)option->target = strtod(text, &end);
    return parse_expect(end != text && !*end && share >= 0 && share < 1,
                        "a fraction below 1, such as 1e-6");
}

static void parse(struct trial_settings *settings, struct report_target *report, int argc,
                  char **argv)
{
    struct name_set strategies = {trial_strategy_names(), ~0u};
    json_t *set = json_object();
    struct umx_text choices = umx_text("strategies, from %s (default: all that suit the GPU)",
                                       names_listed(strategies.names, ", ").text);
    const struct option_spec options[] = {
        {"site", "PATTERN", parse_site, settings->patterns,
         "replace the allocations whose call stack contains PATTERN, such as solver.hip:120; it "
         "can be repeated (default: all allocations that kernels use)"},
        {"as", "LIST", parse_names, &strategies, choices.text},
        {"set", "PATTERN=STRATEGY", parse_setting, set,
         "in place of --site and --as: give these allocations this strategy; repeat it for "
         "others, and all are tried in one run"},
        {"emulate", NULL, parse_flag, &settings->emulate,
         "run on the emulator, for modelled times"},
        EMULATION_OPTIONS(&settings->emulation),
        {"samples", "N", parse_samples, &settings->samples,
         "how many timed runs each strategy gets, where times vary (default: 3)"},
        {"timeout", "SECONDS", parse_seconds, &settings->seconds,
         "the time limit of each run (default: 100 times the first run, and at least 60)"},
        {"match", "REGEX", parse_pattern, &settings->result.match,
         "compare only the lines of output that match REGEX"},
        {"ignore", "REGEX", parse_pattern, &settings->result.ignore,
         "do not compare the lines that match REGEX, such as times"},
        {"tolerance", "SHARE", parse_tolerance, &settings->result.tolerance,
         "let numbers in the output differ by this fraction, such as 1e-6 (default: 0)"},
        {"result", "FILE", parse_text, &settings->result.file,
         "compare this file, which the program writes, and not its output"},
        {"quiet", NULL, parse_flag, &settings->quiet, "print no progress"},
        REPORT_OPTIONS(report),
        {0},
    };
    const struct command_spec command = {
        "umx try", " -- PROGRAM [ARGUMENT]...",
        "Runs an unmodified HIP program, first as it is. Then it runs the program with each "
        "strategy in place of the allocations of some call sites, and ranks the runs by time. A "
        "run is not valid if it fails, has a finding that is an error, or prints a different "
        "result. Build with -g for files and lines. The exit status is 1 if the first run is not "
        "valid.",
        "  umx try -- ./app\n"
        "  HSA_XNACK=1 umx try --emulate --site solver.hip:120 -- ./app\n"
        "  umx try --site main.cpp --as managed,managed-prefetch --ignore 'time|GB/s' -- ./app "
        "1000\n",
        options};
    int first = parse_options(&command, argc, argv, true);
    if (first == argc)
        exit_with(EXIT_USAGE, "name a program to run; see `umx try --help`");
    if (!settings->emulate && emulation_is_customised(&settings->emulation))
        exit_with(EXIT_USAGE, "options for the emulator need --emulate");
    settings->command = argv + first;
    settings->strategies = strategies.chosen;
    take_settings(settings, set);
}

int command_try(int argc, char **argv)
{
    struct trial_settings settings = {.patterns = json_object(), .samples = 3};
    struct report_target report = {0};
    static struct trial trial;
    parse(&settings, &report, argc, argv);
    protect_command(settings.command);
    if (settings.result.file)
        protect_input(settings.result.file);
    if (report.path)
        exit_if_failed(rank_prepare_file(report.path));
    exit_if_failed(report_check(&report));

    umx_status status = trial_run(&trial, &settings);
    if (status && child_interruption())
        return 128 + child_interruption();
    exit_if_failed(status);
    json_t *document = verdict_json(&trial);
    if (!report.json)
        verdict_print(&trial, stdout);
    exit_if_failed(report_write(&report, document));
    bool has_fault = trial.contenders[0].reason.text[0];
    json_decref(document);
    json_decref(settings.patterns);
    trial_free(&trial);
    return has_fault ? EXIT_PROBLEM : EXIT_FINE;
}
