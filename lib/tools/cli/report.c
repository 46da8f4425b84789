#include "tools/report/report.h"

#include "base/output.h"
#include "base/text.h"
#include "base/util.h"
#include "tools/cli/commands.h"
#include "tools/options/options.h"
#include "tools/options/protect.h"

#include <stdlib.h>
#include <string.h>

/* The output formats. JSON has no writer here, since report_write() writes it for all commands. */
static const struct format {
    const char *name, *endings[2];
    void (*write)(const json_t *report, FILE *stream);
} formats[] = {
    {"html", {".html", ".htm"}, umx_report_html},
    {"csv", {".csv", ".csv"}, umx_report_csv},
    {"markdown", {".md", ".markdown"}, umx_report_markdown},
    {"text", {".txt", ".txt"}, umx_report_print},
    {"json", {".json", ".json"}, NULL},
};

struct request {
    struct umx_report_options options;
    const char *format, *path;
    bool json;
};

static umx_status parse_percent(const struct option_spec *option, const char *text)
{
    char *end;
    double percent = strtod(text, &end);
    *(double *)option->target = percent / 100;
    return parse_expect(end[*end == '%'] == '\0' && percent >= 1 && percent <= 99, "1 to 99");
}

static int parse(struct request *request, int argc, char **argv)
{
    const struct option_spec options[] = {
        {"output", "FILE", parse_text, &request->path,
         "write the report to FILE, or to standard output for -; the ending of the name chooses "
         "the format (default: HTML)"},
        {"format", "FORMAT", parse_text, &request->format,
         "html, csv, markdown, text or json; with no -o, it goes to standard output"},
        {"json", NULL, parse_flag, &request->json, "write JSON to standard output"},
        {"separate", NULL, parse_flag, &request->options.separate,
         "show up to 8 surveys side by side, even if they are from machines of the same type"},
        {"merge", NULL, parse_flag, &request->options.merge,
         "merge surveys from machines of the same type; without this, up to 3 files that you name "
         "are shown side by side"},
        {"tolerance", "PERCENT", parse_percent, &request->options.tolerance,
         "how much slower than the others a GPU may be before it is flagged (default: 15 for its "
         "own memory, 25 for all else)"},
        {0},
    };
    const struct command_spec command = {
        "umx report", " FILE|FOLDER...",
        "Makes one self-contained page from surveys and traces. A few files are shown side by "
        "side. In a folder, surveys from machines of the same type are merged. A GPU that is "
        "slower than its peers or behaves differently is flagged. With no -o or --format it prints "
        "the conclusions. It exits with 1 if a GPU is flagged, and with 2 if a file could not be "
        "used; the others are still reported.",
        "  umx report survey.json trace.json -o report.html\n"
        "  umx report h200.json mi250x.json -o port.html\n"
        "  umx report out/\n"
        "  umx survey --json | umx report -\n"
        "  umx report out/ --format csv > nodes.csv\n",
        options};
    int first = parse_options(&command, argc, argv, false);
    if (request->options.separate && request->options.merge)
        exit_with(EXIT_USAGE, "--separate and --merge are opposites; choose one");
    if (first == argc)
        exit_with(EXIT_USAGE, "name a survey, a trace or a folder; see `umx report --help`");
    return first;
}

static const struct format *find_format(const char *name, const char *ending)
{
    for (const struct format *format = formats; format < formats + UMX_COUNT(formats); format++)
        if (strcasecmp(name, format->name) == 0 || strcasecmp(ending, format->endings[0]) == 0 ||
            strcasecmp(ending, format->endings[1]) == 0)
            return format;
    return NULL;
}

static const struct format *choose_format(const struct request *request)
{
    const char *ending = request->path ? strrchr(request->path, '.') : NULL;
    const struct format *format =
        request->format ? find_format(request->format, umx_text(".%s", request->format).text)
                        : find_format("", ending ? ending : "");
    if (request->format && !format)
        exit_with(EXIT_USAGE, "--format '%.200s': expected html, csv, markdown, text or json",
                  request->format);
    if (!format)
        format = find_format(request->json ? "json" : request->path ? "html" : "text", "");
    return format;
}

/* Refuses to overwrite a survey or a trace. `umx report -o *.json` is an easy mistake, and a survey
 * can take a whole job to make again. */
static void check_output(const char *pattern)
{
    char path[PATH_MAX];
    if (umx_output_name(pattern, path) == UMX_OK && umx_report_is_input(path))
        exit_with(EXIT_USAGE, "-o %.400s would overwrite a survey, a trace or an input", path);
    exit_if_failed(output_check("-o", pattern));
}

/* The user may still repair a damaged file in a folder, so it is protected from being overwritten
 * too. */
static void name_unusable_files(const json_t *errors)
{
    size_t i;
    const json_t *error;
    json_array_foreach (errors, i, error) {
        warn_that("%s", umx_json_get_text(error, "message"));
        protect_input(umx_json_get_text(error, "file"));
    }
}

static void deliver(const struct request *request, const struct format *format,
                    const json_t *report)
{
    char path[PATH_MAX];
    if (request->path && !umx_output_name(request->path, path) && protected_input(path))
        exit_with(EXIT_USAGE, "-o %.400s would overwrite a survey, a trace or an input", path);
    if (!request->path && format->write)
        format->write(report, stdout);
    if (request->path && !request->json && strcmp(request->path, "/dev/stdout") != 0)
        umx_report_print(report, stdout);
    struct report_target target = {.json = request->json || (!format->write && !request->path),
                                   .path = request->path,
                                   .write = format->write};
    exit_if_failed(report_write(&target, report));
}

static size_t count_of(const json_t *report, const char *key)
{
    return json_array_size(json_object_get(report, key));
}

int command_report(int argc, char **argv)
{
    struct request request = {0};
    int first = parse(&request, argc, argv);
    const struct format *format = choose_format(&request);
    for (int i = first; i < argc; i++)
        exit_if_failed(take_input(argv[i]));
    if (request.path && umx_is_standard(request.path))
        request.path = NULL;
    if (request.json && format->write && !request.path)
        exit_with(EXIT_USAGE, "--json and --format %s both go to standard output; add -o FILE",
                  format->name);
    if (request.path)
        check_output(request.path);

    json_t *report = umx_report_build(argv + first, (size_t)(argc - first), &request.options);
    if (!report)
        exit_with(EXIT_CANNOT_TELL, "%s", umx_last_error());
    name_unusable_files(json_object_get(report, "errors"));

    /* With nothing to report, an earlier page is left as it is. */
    if (count_of(report, "gpus") + count_of(report, "traces") > 0)
        deliver(&request, format, report);
    else
        exit_if_failed(report_write(&(struct report_target){.json = request.json}, report));
    int status = count_of(report, "errors")    ? EXIT_USAGE
                 : count_of(report, "flagged") ? EXIT_PROBLEM
                                               : EXIT_FINE;
    json_decref(report);
    return status;
}
