#include "base/error.h"
#include "base/json.h"
#include "base/output.h"
#include "base/util.h"
#include "core/choose/rank.h"
#include "tools/advise/answer.h"
#include "tools/advise/files.h"
#include "tools/advise/screen.h"
#include "tools/advise/sites.h"
#include "tools/cli/commands.h"
#include "tools/options/memory.h"
#include "tools/options/options.h"
#include "tools/report/report.h"

#include <math.h>
#include <stdlib.h>

#define ACCESS "none|read|write|readwrite"

/* Printing the advice needs less memory than this for each site. */
enum { SCREEN_BYTES_PER_SITE = 1024 };

/* The command line. An option that was not given is 0 or NULL. */
struct request {
    umx_workload work;
    double steps, scale;
    const char *trace, *xnack, *cpu, *gpu, *atomics;
    struct umx_adviser_detail detail;
    struct report_target report;
};

static umx_status parse_steps(const struct option_spec *option, const char *text)
{
    char *end;
    double steps = *(double *)option->target = strtod(text, &end);
    return parse_expect(!*end && steps >= 1 && steps <= 1e15 && steps == floor(steps),
                        "a whole number from 1 to 1e15");
}

static umx_status parse_passes(const struct option_spec *option, const char *text)
{
    char *end;
    double passes = *(double *)option->target = strtod(text, &end);
    return parse_expect(!*end && passes > 0 && passes <= 1e15, "a number above 0, up to 1e15");
}

static umx_status parse_scale(const struct option_spec *option, const char *text)
{
    char *end;
    double factor = *(double *)option->target = strtod(text, &end);
    return parse_expect(!*end && factor >= 1e-9 && factor <= 1e9,
                        "a factor from 1e-9 to 1e9, such as 64");
}

static umx_status parse_fraction(const struct option_spec *option, const char *text)
{
    char *end;
    double number = strtod(text, &end);
    bool percent = strcmp(end, "%") == 0;
    double fraction = *(double *)option->target = percent ? number / 100 : number;
    return parse_expect((percent || !*end) && fraction > 0 && fraction <= 1,
                        "a share above 0 and up to 1, such as 0.25 or 25%");
}

static umx_status parse_target(const struct option_spec *option, const char *text)
{
    struct umx_gpu_choice choice;
    *(const char **)option->target = text;
    return umx_target_choose(text, &choice);
}

static umx_status parse_access(const struct option_spec *option, const char *text)
{
    struct option_spec choice = {.value = ACCESS, .target = option->target};
    return parse_choice(&choice, text);
}

static umx_status parse_atomics(const struct option_spec *option, const char *text)
{
    struct option_spec choice = {.value = "none|int|int-add|f32|f64", .target = option->target};
    return parse_choice(&choice, text);
}

static umx_status parse_strategy(const struct option_spec *option, const char *text)
{
    struct umx_text names = {""};
    for (size_t i = 0; i < UMX_STRATEGIES; i++) {
        *(const char **)option->target = umx_strategies[i].name;
        if (umx_text_spells(text, umx_strategies[i].name))
            return UMX_OK;
        umx_text_list(&names, ", ", umx_strategies[i].name);
    }
    return umx_fail(UMX_ERR_INVALID, "expected one of: %s", names.text);
}

static void parse(struct request *request, int argc, char **argv)
{
    umx_workload *work = &request->work;
    struct umx_text targets =
        umx_text("%s, or a name or target id for one of them", umx_list_targets(", ", " or ").text);
    const struct option_spec options[] = {
        {"target", "NAME", parse_target, &work->target, targets.text},
        {"profile", "FILE", parse_input, &work->profile,
         "in place of --target, use a survey of your own machine, from `umx survey -o FILE`"},
        {"xnack", "on|off", parse_mode, &request->xnack, "the XNACK mode (default: off)"},
        {"size", "BYTES", parse_size, &work->bytes,
         "the size of the buffer, such as 64MB, 1.5GiB or 1e9"},
        {"steps", "N", parse_steps, &request->steps,
         "the number of steps; in each step the CPU uses the buffer, and then the GPU does "
         "(default: 1)"},
        {"cpu", "ACCESS", parse_access, &request->cpu,
         "what the CPU does to the buffer in each step: none, read, write or readwrite (default: "
         "readwrite)"},
        {"gpu", "ACCESS", parse_access, &request->gpu,
         "the same for what each kernel does to the buffer"},
        {"passes", "N", parse_passes, &work->passes,
         "how many kernels pass over the buffer in each step (default: 1)"},
        {"fraction", "SHARE", parse_fraction, &work->fraction,
         "how much of the buffer a pass touches, such as 0.25 or 25% (default: 1)"},
        {"atomics", "TYPE", parse_atomics, &request->atomics,
         "the atomics that kernels use on the buffer: none; f32 or f64 for hardware floating-point "
         "adds; int for any integer atomic; or int-add for only integer add, exchange and CAS "
         "loops (default: none)"},
        {"shared", NULL, parse_flag, &work->shared,
         "the CPU also uses the buffer while a kernel runs"},
        {"keep-allocator", NULL, parse_flag, &work->keep_allocator,
         "the buffer comes from malloc or new, and that cannot be changed"},
        {"device-memory", "BYTES", parse_size, &work->device_memory,
         "how much GPU memory is free for the buffer (default: all of its memory)"},
        {"trace", "FILE", parse_input, &request->trace,
         "advise for each call site in a trace, or in a folder of the ranks' traces; the options "
         "above override the values from the trace"},
        {"scale", "FACTOR", parse_scale, &request->scale,
         "multiply the sizes of the trace's arrays by FACTOR; blocks under 4 KiB keep their size "
         "(default: 1)"},
        {"strategy", "NAME", parse_strategy, &request->detail.strategy,
         "show the arithmetic and the calls of this strategy, in place of those of the best one"},
        {"all", NULL, parse_flag, &request->detail.all,
         "show the arithmetic of every strategy, and every site of a trace"},
        REPORT_OPTIONS(&request->report),
        {0},
    };
    const struct command_spec command = {
        "umx advise", "",
        "Chooses how to allocate a buffer. It rejects the strategies that would go wrong, ranks "
        "the rest by predicted time, and gives the calls for the best. It needs no GPU and no "
        "ROCm. Exit status: 0 there is a valid strategy, 1 there is none.",
        "  umx advise --target mi250x --xnack on --size 64MB --steps 100 --cpu write --gpu read\n"
        "  umx advise --target mi210 --size 1.5GiB --cpu read --atomics f64 --keep-allocator\n"
        "  umx advise --profile survey.json --size 1e9 --passes 20 --fraction 10%\n"
        "  umx advise --trace trace.json --target mi300a\n"
        "  umx advise --trace traces/ --scale 512\n",
        options};
    parse_options_only(&command, argc, argv);
    if (!request->trace && !work->target && !work->profile)
        exit_with(EXIT_USAGE, "give --target, --profile or --trace; see `umx advise --help`");
    if (request->scale > 0 && (!request->trace || work->bytes))
        exit_with(EXIT_USAGE, "--scale multiplies the sizes in a trace: give it with --trace, and "
                              "without --size");
    if (!request->trace && !work->bytes)
        exit_with(EXIT_USAGE, "give the buffer's --size, such as 64MB");
}

static unsigned stated_in(const struct request *request)
{
    const umx_workload *work = &request->work;
    return (work->bytes ? UMX_STATED_BYTES : 0u) | (request->steps > 0 ? UMX_STATED_STEPS : 0u) |
           (request->cpu ? UMX_STATED_CPU : 0u) | (request->gpu ? UMX_STATED_GPU : 0u) |
           (work->passes > 0 ? UMX_STATED_PASSES : 0u) |
           (work->fraction > 0 ? UMX_STATED_FRACTION : 0u) |
           (request->atomics ? UMX_STATED_ATOMICS : 0u);
}

static umx_workload workload_of(const struct request *request)
{
    umx_workload work = request->work;
    work.steps = request->steps > 0 ? (uint64_t)request->steps : 1;
    work.passes = work.passes > 0 ? work.passes : 1;
    work.fraction = work.fraction > 0 ? work.fraction : 1;
    work.cpu = request->cpu ? (umx_use)umx_use_parse(request->cpu) : UMX_USE_READWRITE;
    work.gpu = request->gpu ? (umx_use)umx_use_parse(request->gpu) : UMX_USE_READWRITE;
    work.atomics = request->atomics ? (unsigned)umx_update_parse(request->atomics) : 0;
    if (request->xnack)
        work.xnack = strcmp(request->xnack, "on") == 0 ? UMX_XNACK_ON : UMX_XNACK_OFF;
    return work;
}

static int advise_buffer(const struct request *request)
{
    json_t *document;
    exit_if_failed(umx_adviser_of_buffer(workload_of(request), &document));
    if (!request->report.json)
        umx_adviser_print_buffer(document, request->detail, stdout);
    exit_if_failed(report_write(&request->report, document));
    int status = json_object_get(document, "conflict") ? EXIT_PROBLEM : EXIT_FINE;
    json_decref(document);
    return status;
}

static int advise_sites(const struct request *request)
{
    struct umx_sites sites;
    struct report_target report = request->report;
    struct umx_given given = {workload_of(request), stated_in(request),
                              request->scale > 0 ? request->scale : 1};
    exit_if_failed(umx_sites_read(&sites, request->trace, given));
    memory_check_room(sites.count * SCREEN_BYTES_PER_SITE);
    if (!report.json)
        umx_adviser_print_sites(&sites, request->detail, stdout);
    report.series = &sites.series;
    exit_if_failed(report_write(&report, sites.document));
    int status = sites.has_conflict ? EXIT_PROBLEM : EXIT_FINE;
    umx_sites_free(&sites);
    return status;
}

/* Refuses to overwrite any survey or trace if the names of the inputs are not known. That is so
 * after `cat trace.json | umx advise --trace -`, and for a folder, which has not been read yet. */
static void protect_unnamed_input(const struct request *request)
{
    char path[PATH_MAX];
    bool unnamed =
        (request->trace && (umx_is_standard(request->trace) || umx_is_folder(request->trace))) ||
        (request->work.profile && umx_is_standard(request->work.profile));
    if (unnamed && request->report.path && !umx_output_name(request->report.path, path) &&
        umx_report_is_input(path))
        exit_with(EXIT_USAGE, "-o %.400s would overwrite a survey, a trace or an input", path);
}

int command_advise(int argc, char **argv)
{
    struct request request = {0};
    parse(&request, argc, argv);
    exit_if_failed(report_check(&request.report));
    protect_unnamed_input(&request);
    return request.trace ? advise_sites(&request) : advise_buffer(&request);
}
