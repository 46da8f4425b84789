#include "tools/survey/survey.h"

#include "base/text.h"
#include "tools/cli/commands.h"
#include "tools/launch/child.h"
#include "tools/launch/rank.h"
#include "tools/results/conclusions.h"
#include "tools/results/probes.h"
#include "tools/survey/keep.h"

static void parse(struct survey_settings *settings, struct report_target *report, int argc,
                  char **argv)
{
    struct umx_text probes = umx_text("the probes to run, from %s (default: all)",
                                      names_listed(umx_probe_names(), ", ").text);
    const struct option_spec options[] = {
        {"probes", "LIST", parse_names, &settings->probes, probes.text},
        {"kinds", "LIST", parse_kinds, &settings->kinds,
         "kinds of memory, such as system,managed,pinned,device (default: all)"},
        {"builds", "LIST", parse_names, &settings->builds,
         "the builds to run, from xnack-any, xnack+, xnack-, xnack-both, cuda (default: all that "
         "apply)"},
        {"xnack", "off|on|both", parse_mode, &settings->xnack,
         "the XNACK modes to run in (default: both)"},
        {"device", "N", parse_index, &settings->device,
         "the GPU to survey (default: 0; the ranks of a job get one each)"},
        {"bind", NULL, parse_flag, &settings->bind, "run on the cores nearest the GPU"},
        {"numa", NULL, parse_flag, &settings->numa,
         "repeat the host-memory probes under numactl on each NUMA node"},
        {"faults", NULL, parse_flag, &settings->faults,
         "on a real GPU, also make accesses that are known to be fatal"},
        {"oversubscribe", NULL, parse_flag, &settings->oversubscribe,
         "also migrate more memory than the GPU has; not for a shared node"},
        {"size", "BYTES", parse_block_size, &settings->bytes, "the largest block, such as 64MiB"},
        {"samples", "N", parse_samples, &settings->samples,
         "take exactly N samples of each figure in a round (default: until they agree)"},
        {"rounds", "N", parse_samples, &settings->rounds,
         "how often to measure each figure, to see it drift (default: 3; emulated: 1)"},
        {"timeout", "SECONDS", parse_seconds, &settings->seconds,
         "the time limit of each probe run (default: 600)"},
        {"emulate", NULL, parse_flag, &settings->emulate, "emulate even if there is a GPU"},
        {"quiet", NULL, parse_flag, &settings->quiet, "print one line, and no progress or tables"},
        EMULATION_OPTIONS(&settings->emulation),
        REPORT_OPTIONS(report),
        {0},
    };
    const struct command_spec command = {
        "umx survey", "",
        "Runs each probe in each build and XNACK mode, and shows how each kind of memory behaves "
        "beside what is documented. With no usable GPU it emulates an MI250X.",
        "  umx survey\n"
        "  umx survey --probes placement,atomics --kinds managed,managed-coarse\n"
        "  umx survey --emulate --cpu-touch stay\n"
        "  umx survey --emulate --gpus 8 --probes peer\n"
        "  srun -n1 --gpus=1 umx survey --numa -o survey.json\n"
        "  srun umx survey --bind --quiet -o 'out/%h-%r.json'\n",
        options};
    parse_options_only(&command, argc, argv);
}

static size_t count_failed(const struct umx_survey *survey)
{
    return umx_rows_count(WHERE(survey->all, .status = UMX_ROW_FAILED));
}

static void print_summary(const struct umx_survey *survey, FILE *stream)
{
    const struct umx_machine_facts *machine = &survey->machine;
    const json_t *job = json_object_get(survey->document, "job");
    fputs(umx_text_escape(machine->host).text, stream);
    if (job)
        fprintf(stream, ", rank %.0f", umx_json_get_number(job, "rank"));
    if (machine->emulated == UMX_YES)
        fprintf(stream, ", EMULATED (%s)", umx_text_escape(machine->why_emulated).text);
    else
        fprintf(stream, ", GPU %s", machine->gpu.pci);
    fprintf(stream, ": %zu rows, %zu failed%s%s\n", survey->all.count, count_failed(survey),
            umx_survey_lacks_binary(survey) ? "; no build loads" : "",
            child_interruption() ? "; interrupted" : "");
}

int command_survey(int argc, char **argv)
{
    struct survey_settings settings = {
        .probes = {umx_probe_names(), SURVEY_ALL_NAMES},
        .builds = {survey_builds, SURVEY_ALL_NAMES},
        .xnack = "both",
        .device = SURVEY_DEVICE_OF_RANK,
        .seconds = 600,
    };
    struct report_target report = {0};
    parse(&settings, &report, argc, argv);
    if (umx_kind_check(UMX_KIND_SYSTEM) == UMX_ERR_INVALID)
        exit_with(EXIT_USAGE, "%s", umx_last_error());
    if (report.path)
        exit_if_failed(rank_prepare_file(report.path));
    exit_if_failed(report_check(&report));

    FILE *screen = report.json ? stderr : stdout;
    json_t *document;
    umx_status status = survey_run(settings, settings.quiet ? NULL : screen, &document);
    if (status && child_interruption())
        return 128 + child_interruption();
    exit_if_failed(status);
    umx_survey_conclude(document);
    struct umx_survey survey = umx_survey_read(document);
    if (settings.quiet)
        print_summary(&survey, screen);
    else if (!report.json)
        umx_survey_print(&survey, stdout);
    if (report.path)
        report.path = keep_earlier_survey(report.path, &survey);
    exit_if_failed(report_write(&report, document));

    bool problem = count_failed(&survey) || umx_survey_lacks_binary(&survey);
    umx_survey_free(&survey);
    json_decref(document);
    if (child_interruption())
        return 128 + child_interruption();
    return problem ? EXIT_PROBLEM : EXIT_FINE;
}
